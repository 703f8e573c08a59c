"""The cache folder. Every file is checked before it is used, and a build works even if none can be written.

evidence/<id>.json   what the stages made
files/<hash>         the other files of bundles, each once
keys/<key>.json      from a stage's key to its Evidence
built/<hash>.json    what was last written to each bundle folder
checks/<hash>.json   the calls that differed in each corrected copy's latest checks
digests.json         the hashes of files that have not changed, and checked pipeline files
"""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.pipeline.digests import Digests, digest

T = TypeVar("T")

_log = logging.getLogger(__name__)

VERSION = 1
PARTIAL = ".partial"
DIGESTS = "digests.json"
_MOST_DIGESTS = 50_000


class Entry(Struct, frozen=True, omit_defaults=True):
    """What a stage made, with all that a later run needs to know without opening the Evidence."""

    id: str
    digest: str
    facts: dict[str, Json] = {}
    files: dict[str, str] = {}
    """The hash of each file that the stage made beside its Evidence."""
    attachments: tuple[dict[str, str | None], ...] = ()
    """For each recording that the stage read, the hashes of the files that it points to."""

    @property
    def location(self) -> str:
        return evidence_location(self.id)


class _Checked(Struct):
    version: int
    check: str
    content: msgspec.Raw


_decode_checked = msgspec.json.Decoder(_Checked).decode


def evidence_location(evidence_id: str) -> str:
    return f"evidence/{evidence_id}.json"


def key_location(key: str) -> str:
    return f"keys/{key}.json"


def default_cache() -> Path:
    """$REAPIPE_CACHE, else `cache/` beside a dodo.py, else the user's cache folder."""
    if chosen := os.environ.get("REAPIPE_CACHE"):
        return Path(chosen)
    if Path("dodo.py").is_file():
        return Path("cache")
    folder = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    return Path(os.path.expanduser(folder), "reapipe")  # noqa: PTH111 (pathlib raises for a user with no home)


class Cache:
    """Files by their location in the cache. Writers need no lock: each file appears whole, by a rename."""

    def __init__(self, root: Path | None = None, *, read_only: bool = False) -> None:
        self.root = root or default_cache()
        self.read_only = read_only
        self._prefix = f"{self.root}/"
        self._warned: set[str] = set()

    @cached_property
    def digests(self) -> Digests:
        return Digests(self.load(DIGESTS, dict[str, str]) or {})

    @cached_property
    def source(self) -> str:
        return self.digests.of_source()

    def holds(self, location: str, expected: str) -> bool:
        """Whether a file is there with the expected hash."""
        found = self.digests.or_none(self._prefix + location)
        if found not in (None, expected):
            self._damaged(location)
        return found == expected

    def read(self, location: str, expected: str) -> bytes | None:
        """A file's bytes, if they have the expected hash."""
        content = self._read(location)
        if content is not None and digest(content) != expected:
            self._damaged(location)
            return None
        return content

    def write(self, location: str, content: bytes) -> None:
        """Store a file. If that fails the build goes on, and the next one does the work again."""
        if self.read_only:
            return
        path = self.root / location
        partial = path.with_name(f".{os.urandom(8).hex()}{PARTIAL}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(content)
            partial.replace(path)
        except OSError as error:
            self._warn(f"Cannot write to the cache {self.root}: {error.strerror}. The build goes on without it.")
        finally:
            with suppress(OSError):
                partial.unlink()

    def load(self, location: str, kind: type[T]) -> T | None:
        """A document that `store` wrote, or None if it is absent, damaged or of another version."""
        if (content := self._read(location)) is None:
            return None
        with suppress(ValueError, RecursionError):
            checked = _decode_checked(content)
            if checked.version != VERSION:
                return None
            if checked.check == digest(location.encode() + bytes(checked.content)):
                return msgspec.json.decode(checked.content, type=kind)
        self._damaged(location)
        return None

    def store(self, location: str, document: object) -> None:
        content = msgspec.json.encode(document)
        checked = _Checked(VERSION, digest(location.encode() + content), msgspec.Raw(content))
        self.write(location, msgspec.json.encode(checked))

    def parse_once(self, data: bytes, parse: Callable[[bytes], Json]) -> Json:
        """`parse(data)` for a small file. The result is kept in digests.json for later runs."""
        key = f"parsed:{digest(self.source.encode() + data)}"
        self.digests.used[key] = self.digests.known.get(key) or msgspec.json.encode(parse(data)).decode()
        return msgspec.json.decode(self.digests.used[key])

    def remember_digests(self) -> None:
        """Spare the next run from reading the files that this one hashed."""
        known, used = self.digests.known, self.digests.used
        if not used.keys() <= known.keys():
            self.store(DIGESTS, known | used if len(known) < _MOST_DIGESTS else used)

    def _read(self, location: str) -> bytes | None:
        try:
            with open(self._prefix + location, "rb", buffering=0) as file:  # noqa: PTH123
                return file.readall()
        except OSError:
            return None

    def _damaged(self, location: str) -> None:
        self._warn(f"The cache entry {self._prefix}{location} is damaged, and is not used.")

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            _log.warning("%s", message)
