"""Fast hashes of bytes, files and reapipe's own source."""

import errno
import os
import stat
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_128, xxh3_128_hexdigest

digest = xxh3_128_hexdigest

_SETTLED_NS = 2_000_000_000
"""The coarsest tick of a file system's clock. A younger file could change again and keep its times."""
_CHUNK = 1 << 20


class Digests:
    """Hashes files, and skips those whose inode, size and times are as they were.

    That includes the time of the last status change, which no program can set back.
    """

    def __init__(self, known: dict[str, str]) -> None:
        self.known = known
        self.used: dict[str, str] = {}

    def of(self, path: str | Path) -> str:
        """The hash of a regular file's bytes, or OSError."""
        status = os.stat(path)  # noqa: PTH116 (a rebuild of many captures would spend most of its time making Paths)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "It is not a regular file")
        stamp = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        found = self.used.get(stamp) or self.known.get(stamp)
        if found is None:
            settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
            found = _read(path)
            if not settled or os.name == "nt":  # There, st_ctime is the time of creation.
                return found
        self.used[stamp] = found
        return found

    def or_none(self, path: str | Path) -> str | None:
        try:
            return self.of(path)
        except OSError:
            return None

    def of_source(self) -> str:
        """One hash of the installed reapipe and its rules for secrets, so that upgrading either rebuilds everything."""
        files = sorted(_files(str(Path(__file__).parent.parent), ""))
        hashed = [f"{name}:{self.or_none(path)}" for name, path in files]
        return digest("\n".join([*hashed, *_secret_rules()]).encode())


def _secret_rules() -> list[str]:
    """The name of the rule set's record of installation, which holds its version.

    To import the package, or `importlib.metadata`, would slow a build that has nothing to do.
    """
    package = find_spec("kingfisher_sdk")
    beside = os.listdir(Path(package.origin).parents[1]) if package and package.origin else []  # noqa: PTH208
    return sorted(name for name in beside if name.startswith("kingfisher_secret_scanner-"))


def _read(path: str | Path) -> str:
    hasher = xxh3_128()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while chunk := file.read(_CHUNK):
            hasher.update(chunk)
    return hasher.hexdigest()


def _files(folder: str, prefix: str) -> Iterator[tuple[str, str]]:
    for entry in os.scandir(folder):
        if entry.name.startswith((".", "__pycache__")):
            continue
        if entry.is_dir():
            yield from _files(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry.path
