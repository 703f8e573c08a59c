"""The cache: Evidence by id, and the id that each stage key led to.

Every file is renamed into place when whole and checked when read. That is all the locking there is: two writers of
one name write the same bytes, and whatever a crash leaves behind is either ignored or seen to be damaged.
"""

import os
import re
import tempfile
from pathlib import Path

from reapipe.evidence.document import Evidence, read_evidence
from reapipe.refusal import Refusal

_ID = re.compile(r"ev_[0-9a-f]{64}")
_KEY = re.compile(r"\w[\w.-]{0,199}", re.ASCII)
_UNFINISHED = ".unfinished-"


class DamagedEntry(Refusal):
    """A cache entry that cannot be trusted. Putting or linking it again repairs it."""

    def __init__(self, path: Path) -> None:
        super().__init__("cache", "invalid_request", f"{path} is damaged.", "Building again replaces it.")
        self.args = (path,)


class Store:
    """A cache folder, which is created by the first write."""

    def __init__(self, cache_dir: str | os.PathLike[str]) -> None:
        self.root = Path(cache_dir)

    def path(self, evidence_id: str) -> Path:
        return self.root / "evidence" / f"{_checked(evidence_id, _ID)}.json"

    def key_path(self, key: str) -> Path:
        return self.root / "keys" / _checked(key, _KEY)

    def put(self, evidence: Evidence, key: str | None = None) -> Path:
        """Store Evidence, and link the key to it if there is one."""
        self._write(path := self.path(evidence.id), evidence.bytes)
        if key is not None:
            self.link(key, evidence.id)
        return path

    def get(self, evidence_id: str) -> Evidence | None:
        """The Evidence with this id, or None if there is none. Raises DamagedEntry."""
        path = self.path(evidence_id)
        try:
            evidence = read_evidence(path)
        except Refusal as refusal:
            if isinstance(refusal.__cause__, FileNotFoundError | NotADirectoryError):
                return None
            raise DamagedEntry(path) from refusal
        if evidence.id != evidence_id:
            raise DamagedEntry(path)
        return evidence

    def link(self, key: str, evidence_id: str) -> None:
        """Remember that the stage with this key yields this Evidence."""
        self._write(self.key_path(key), f"{_checked(evidence_id, _ID)}\n".encode())

    def lookup(self, key: str) -> str | None:
        """The id linked to a key, or None if there is none. Raises DamagedEntry, but reads no Evidence."""
        path = self.key_path(key)
        try:
            evidence_id = path.read_bytes().strip().decode("latin-1")
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise DamagedEntry(path) from error
        if not _ID.fullmatch(evidence_id):
            raise DamagedEntry(path)
        return evidence_id

    def ids(self) -> list[str]:
        return sorted(path.stem for path in self.root.glob("evidence/*.json") if _ID.fullmatch(path.stem))

    def keys(self) -> list[str]:
        return sorted(path.name for path in self.root.glob("keys/*") if _KEY.fullmatch(path.name))

    def unfinished(self) -> list[Path]:
        """Files that are being written, or whose writer was killed."""
        return sorted(self.root.glob(f"*/{_UNFINISHED}*"))

    def _write(self, path: Path, data: bytes) -> None:
        if _holds(path, data):
            return
        try:
            _replace(path, data)
        except OSError as error:
            cause = f"Cannot write to the cache at {self.root}: {error.strerror}."
            advice = "Make room or allow writing there, or choose another folder with --cache."
            raise Refusal("cache", "resource_constraint", cause, advice) from error


def _checked(name: str, form: re.Pattern[str]) -> str:
    if not form.fullmatch(name):
        raise Refusal("cache", "invalid_request", f"{name!r} cannot name a cache entry.")
    return name


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.read_bytes() == data
    except OSError:
        return False


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=_UNFINISHED, dir=path.parent)  # created with mode 0600
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        Path(name).replace(path)
    except BaseException:
        Path(name).unlink(missing_ok=True)
        raise
