"""Read captures and probes. Each is a HAR, or the Evidence from inspecting one."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from reapipe.capture import Capture, attachments, merge, read_capture
from reapipe.evidence import Evidence, is_evidence, read_evidence, seal
from reapipe.jsontext import Json
from reapipe.pipeline.recipe import Recipe
from reapipe.refusal import Refusal


def inspect_recordings(recipe: Recipe) -> tuple[Evidence, dict[str, Json]]:
    """The Evidence of a recipe's captures, merged if there are several, and the facts for its cache entry."""
    if len(recipe.captures) == 1 and is_evidence(recipe.captures[0]):
        evidence = _capture_evidence(recipe.captures[0], recipe)
        if recipe.aliases and recipe.aliases != evidence.parameters.get("aliases"):
            respelt = merged([evidence.result_as(Capture)], recipe)
            evidence = seal("inspect", evidence.parameters | {"aliases": recipe.aliases}, (), respelt)
        if recipe.anonymise and not (capture := evidence.result_as(Capture)).anonymised:
            evidence = seal("inspect", evidence.parameters | {"anonymise": True}, (), _anonymised(capture))
        return evidence, {"input": "evidence"}
    captures = [_read(path, recipe) for path in recipe.captures]
    options = ("keep_secrets", "secret", "not_secret", "anonymise", "aliases")
    parameters = {option: value for option in options if (value := getattr(recipe, option))}
    capture = _anonymised(merged(captures, recipe)) if recipe.anonymise else merged(captures, recipe)
    return seal("inspect", parameters, (), capture), {"input": "har", **attachment_facts(captures)}


def read_recording(path: Path, recipe: Recipe) -> Capture:
    """One capture or probe, with secrets and aliases treated as the recipe says."""
    if not recipe.aliases:
        return _read(path, recipe)
    from reapipe.pipeline.aliasing import respelt

    return respelt(_read(path, recipe), recipe)


def read_probes(paths: Iterable[Path], recipe: Recipe) -> dict[str, Capture]:
    """Each probe under its file's name, or under its path where two have one name."""
    names = {path: path.name for path in paths}
    counts = Counter(names.values())
    probes = {name if counts[name] == 1 else str(path): read_recording(path, recipe) for path, name in names.items()}
    return with_same_people(probes, recipe)


def with_same_people(probes: dict[str, Capture], recipe: Recipe) -> dict[str, Capture]:
    """The probes with the stand-ins that the recipe gives its captures' people.

    Nothing that is stored leads back to a person, so the captures are read again. Where they are not at hand,
    `compare` works out what it can from the rows.
    """
    if not (probes and recipe.anonymise and all(path.is_file() for path in recipe.captures)):
        return probes
    from reapipe.capture import Anonymiser

    capture = merge(read_recording(path, recipe) for path in recipe.captures)
    if capture.anonymised:
        return probes
    anonymiser = Anonymiser()
    anonymiser.anonymised(capture)
    return {name: probe if probe.anonymised else anonymiser.anonymised(probe) for name, probe in probes.items()}


def attachment_names(path: Path) -> list[str]:
    """The other files that a recording points to, from its own folder."""
    if is_evidence(path):
        return []
    return [Path(os.path.relpath(file.resolve(), path.parent.resolve())).as_posix() for file in attachments(path)]


def attachment_facts(captures: Iterable[Capture]) -> dict[str, Json]:
    """A cache fact that makes later runs look again for body files that were missing."""
    missing = any(notice.code == "attachment-missing" for capture in captures for notice in capture.warnings)
    return {"attachments_missing": True} if missing else {}


def _read(path: Path, recipe: Recipe) -> Capture:
    if is_evidence(path):
        return _capture_evidence(path, recipe).result_as(Capture)
    return read_capture(
        path,
        keep_secrets=recipe.keep_secrets,
        secret=recipe.secret,
        not_secret=recipe.not_secret,
        checkpoint=_deadline(path, recipe.capture_timeout_ms),
    )


def merged(captures: list[Capture], recipe: Recipe) -> Capture:
    """One capture of these, without aliases."""
    if len(captures) == 1 and not recipe.aliases:
        return captures[0]
    from reapipe.pipeline.aliasing import advice, unified

    if recipe.aliases:
        captures = unified(captures, (_read(path, recipe) for path in recipe.probes if path.is_file()), recipe)
    capture = merge(captures)
    return replace(capture, warnings=(*capture.warnings, *advice(captures)))


def _anonymised(capture: Capture) -> Capture:
    from reapipe.capture import Anonymiser

    return Anonymiser().anonymised(capture)


def _deadline(path: Path, milliseconds: int | None) -> Callable[[], None]:
    started = time.monotonic()

    def check() -> None:
        if milliseconds is not None and (time.monotonic() - started) * 1000 > milliseconds:
            cause = f"Reading {path} took more than {milliseconds} ms."
            raise Refusal("inspect", "resource_constraint", cause, "Raise the capture time-out, or set none.")

    return check


def _capture_evidence(path: Path, recipe: Recipe) -> Evidence:
    evidence = read_evidence(path)
    if evidence.operation != "inspect":
        cause = f"{path} is {evidence.operation} Evidence, not a capture."
        raise Refusal("inspect", "invalid_request", cause, "Give the HAR. A manifest needs --evidence CAPTURE.")
    if unscrubbed := sorted(set(recipe.secret) - set(evidence.parameters.get("secret", ()))):
        cause = f"{path} is already inspected, without {', '.join(unscrubbed)} as secret."
        raise Refusal("inspect", "invalid_request", cause, "Build from the HAR.")
    return evidence
