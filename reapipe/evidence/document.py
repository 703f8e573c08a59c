"""Evidence: a stage's result together with what it was made from, named by its content.

The content is compact JSON with the envelope in a fixed order and the parameters sorted. The result keeps its own
order, because the order of members is part of a captured answer. A file is the content with its id put first.
"""

import builtins
import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from reapipe import jsontext, textfile
from reapipe.jsontext import Json
from reapipe.refusal import Refusal

VERSION = 1
ID = re.compile("ev_[0-9a-f]{64}")

T = TypeVar("T")

_OPENING = re.compile(rb'\s*\{\s*"id"\s*:\s*"ev_[0-9a-f]{64}"')
_NOT_ASCII = bytes([0, *range(128, 256)])
"""Without these, an opening is the same in every encoding of Unicode."""
_REBUILD = "Build it again from the capture."


class Evidence(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    version: int
    operation: str
    parameters: dict[str, Json]
    parents: tuple[str, ...]
    """The ids of the Evidence that it was made from."""
    result: Json

    @cached_property
    def id(self) -> str:
        return "ev_" + hashlib.sha256(self._content).hexdigest()

    @property
    def bytes(self) -> builtins.bytes:
        """The file that `read_evidence` reads."""
        return b'{"id":"%s",%s\n' % (self.id.encode(), self._content[1:])

    def result_as(self, kind: type[T]) -> T:
        """The result as the Struct that its operation yields."""
        try:
            return msgspec.convert(self.result, kind)
        except msgspec.ValidationError as error:
            cause = f"{self.id} does not hold a {kind.__name__.lower()}: {error}."
            raise Refusal("authenticate", "invalid_request", cause, _REBUILD) from error

    @cached_property
    def _content(self) -> builtins.bytes:
        return jsontext.encode(self)


def seal(operation: str, parameters: Mapping[str, Json], parents: Iterable[str], result: Json) -> Evidence:
    """Make Evidence, exactly as it will be read back. The result may be or hold Structs."""
    ordered = msgspec.to_builtins(dict(parameters), order="deterministic")
    draft = Evidence(VERSION, operation, ordered, tuple(parents), result)
    return msgspec.json.Decoder(Evidence, float_hook=jsontext.decimal).decode(jsontext.encode(draft))


def is_evidence(path: str | os.PathLike[str]) -> bool:
    """Whether a file opens as Evidence does. It may still fail `read_evidence`."""
    try:
        with Path(path).open("rb") as file:
            return _OPENING.match(file.read(512).translate(None, _NOT_ASCII)) is not None
    except OSError:
        return False


def read_evidence(path: str | os.PathLike[str]) -> Evidence:
    """Read Evidence and check its id against its content. Indentation, line ends and a BOM do not count."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise Refusal("authenticate", "invalid_request", f"Cannot read {path}: {error.strerror}.") from error
    try:
        return _verified(jsontext.loads_exactly(textfile.decode(data).encode()), path)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Refusal("authenticate", "invalid_request", f"{path} is not Evidence: {error}.", _REBUILD) from error


def _verified(document: Json, path: str | os.PathLike[str]) -> Evidence:
    if not isinstance(document, dict) or "id" not in document:
        raise ValueError("it has no id")
    if (version := document.get("version", VERSION)) != VERSION:
        cause = f"{path} is Evidence of version {version!r}, and this reapipe reads version {VERSION}."
        raise Refusal("authenticate", "unsupported_target", cause, _REBUILD)
    claimed = document.pop("id")
    evidence = msgspec.convert(document, Evidence)
    if evidence.id != claimed:
        cause = f"{path} was changed after it was made: its id does not match its content."
        raise Refusal("authenticate", "invalid_request", cause, _REBUILD)
    return evidence
