"""A recording is a HAR, or the Evidence that inspecting one gave."""

import os
import re
from pathlib import Path

import msgspec

from reapipe.capture import attachments, merge, read_capture
from reapipe.capture.document import Capture
from reapipe.evidence import Evidence, read_evidence, seal
from reapipe.pipeline.faults import time_limit
from reapipe.pipeline.recipe import Recipe
from reapipe.refusal import Refusal

_EVIDENCE_START = re.compile(rb'\{\s*"(id|evidence_id|version|operation|parameters|parents)"')


def is_evidence(path: Path) -> bool:
    """Whether a file starts as Evidence does, in UTF-8 or as a Windows shell saves a command's output."""
    with path.open("rb") as file:
        start = file.read(1024).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return bool(_EVIDENCE_START.match(start)) and b'"operation"' in start


def inspect_recordings(recipe: Recipe) -> Evidence:
    """The Evidence of a recipe's captures, merged if there are several."""
    if len(recipe.captures) == 1 and is_evidence(recipe.captures[0]):
        return _capture_evidence(recipe.captures[0], recipe)
    with time_limit("inspect", recipe.timeout_ms):
        captures = [read_recording(path, recipe) for path in recipe.captures]
    capture = captures[0] if len(captures) == 1 else merge(captures)
    return seal("inspect", _secrecy(recipe), (), msgspec.to_builtins(capture))


def read_recording(path: Path, recipe: Recipe) -> Capture:
    """One capture or probe, with secrets treated as the recipe says."""
    if is_evidence(path):
        return msgspec.convert(_capture_evidence(path, recipe).result, Capture)
    return read_capture(path, keep_secrets=recipe.keep_secrets, secret=recipe.secret, not_secret=recipe.not_secret)


def attachment_names(path: Path) -> list[str]:
    """The other files that a recording points to, from its own folder."""
    if is_evidence(path):
        return []
    return [Path(os.path.relpath(file.resolve(), path.parent.resolve())).as_posix() for file in attachments(path)]


def _secrecy(recipe: Recipe) -> dict[str, object]:
    options = {"keep_secrets": recipe.keep_secrets, "secret": [*recipe.secret], "not_secret": [*recipe.not_secret]}
    return {option: value for option, value in options.items() if value}


def _capture_evidence(path: Path, recipe: Recipe) -> Evidence:
    evidence = read_evidence(path)
    if evidence.operation != "inspect":
        cause = f"{path} is {evidence.operation} Evidence, not a capture."
        raise Refusal("inspect", "invalid_request", cause, "Give the HAR. A manifest needs --evidence CAPTURE.")
    if unscrubbed := sorted(set(recipe.secret) - set(evidence.parameters.get("secret", ()))):
        cause = f"{path} is already inspected, without {', '.join(unscrubbed)} as secret."
        raise Refusal("inspect", "invalid_request", cause, "Build from the HAR.")
    return evidence
