"""The file around a HAR: compression, text encoding and attached bodies. Its bytes decide, never its name."""

import gzip
import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, repeat
from pathlib import Path, PurePosixPath
from typing import IO, cast

from reapipe import textfile
from reapipe.capture.limits import MIB, Limits, exceeded, unreadable

_CHUNK = MIB

# RuntimeError is zipfile's word for an encrypted member or an unknown compression method.
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile)


class Container:
    """An open HAR file."""

    def __init__(self, path: Path, limits: Limits, stack: ExitStack) -> None:
        self.path, self._limits = path, limits
        self._digest = hashlib.sha256()
        self._archive: zipfile.ZipFile | None = None
        self._folder = PurePosixPath()
        self._stream: IO[bytes] = stack.enter_context(path.open("rb"))
        if path.stat().st_size > limits.file_bytes:
            raise exceeded(f"{path} is larger than the limit of {limits.file_bytes:,} bytes")
        magic = self._stream.peek(4)
        if magic.startswith(b"\x1f\x8b"):
            self._stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=self._stream)))
        elif magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            self._archive = stack.enter_context(zipfile.ZipFile(self._stream))
            member = self._har_in(self._archive)
            self._folder = PurePosixPath(member).parent
            self._stream = stack.enter_context(self._archive.open(member))

    @property
    def sha256(self) -> str:
        """Of the text read so far, so that packing, encoding and line ends do not count."""
        return self._digest.hexdigest()

    def text(self) -> Iterator[bytes]:
        """The HAR as UTF-8, in pieces, with no BOM and no carriage returns."""
        chunks = self._chunks()
        try:
            for chunk in textfile.as_utf8(next(chunks, b""), chunks):
                plain = chunk.replace(b"\r", b"")
                self._digest.update(plain)
                yield plain
        except UnicodeError as error:
            raise unreadable(f"{self.path} is not a HAR: {error}") from error

    def attachment(self, name: str, size: int) -> bytes | None:
        """The first bytes of a body kept in a file of its own, or None if that is absent."""
        try:
            if self._archive is not None:
                with self._archive.open(str(self._folder / name)) as member:
                    return member.read(size)
            if (path := self.beside(name)) is None:
                return None
            with path.open("rb") as file:
                return file.read(min(size, path.stat().st_size))
        except (KeyError, *_DAMAGE):
            return None

    def beside(self, name: str) -> Path | None:
        """The attached file of this name, if it lies within the HAR's folder once links are followed."""
        try:
            folder = self.path.parent.resolve()
            path = (folder / name).resolve()
            return path if self._archive is None and path.is_relative_to(folder) and path.is_file() else None
        except _DAMAGE:
            return None

    def _chunks(self) -> Iterator[bytes]:
        """The unpacked bytes: first the few that tell their encoding, then the rest in large pieces."""
        room = self._limits.decompressed_bytes
        for size in chain([textfile.OPENING_BYTES], repeat(_CHUNK)):
            with _refusing(self.path):
                chunk = self._stream.read(size)
            if not chunk:
                return
            if (room := room - len(chunk)) < 0:
                raise exceeded(f"{self.path} unpacks to over the limit of {self._limits.decompressed_bytes:,} bytes")
            yield chunk

    def _har_in(self, archive: zipfile.ZipFile) -> str:
        files = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        hars = [name for name in files if name.lower().endswith(".har")]
        if len(hars) > 1:
            raise unreadable(f"{self.path} holds {len(hars)} HAR files", "Unpack it and name the ones you want.")
        if not hars and len(files) != 1:
            raise unreadable(f"{self.path} is a zip archive with no HAR file in it")
        return (hars or files)[0]


@contextmanager
def open_container(path: Path, limits: Limits) -> Iterator[Container]:
    with ExitStack() as stack:
        with _refusing(path):
            container = Container(path, limits, stack)
        yield container


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise unreadable(f"Cannot read {path}: {error.strerror}", "Give the path of a HAR file.") from error
        raise unreadable(f"{path} is an archive that is cut short or cannot be unpacked ({error})") from error
