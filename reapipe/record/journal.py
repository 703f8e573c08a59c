"""A HAR file that is whole at every moment, however the process that writes it ends."""

import shutil
from collections.abc import Callable
from pathlib import Path

from reapipe import jsontext
from reapipe.jsontext import Json

HEAD = b'{"log":{"version":"1.2","creator":{"name":"reapipe","version":"1"},"entries":['
TAIL = b"\n]}}\n"


class Journal:
    """Appends entries to a HAR, one a line. A file that was there before stays until there is an entry to replace it.

    A kill can cut a write short, so the file is never written in place. A hidden spare copy takes each entry, and
    the two change places by a rename. The spare is then one entry behind, and catches up with the next.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries = 0
        self._spare = path.with_name(f".{path.name}.spare")
        self._retired = path.with_name(f".{path.name}.retired")
        self._behind = b""
        self._is_ours = not path.exists()
        self._remove_spares()
        if self._is_ours:
            try:
                self._publish(b"")
            except OSError:
                self.close()
                raise

    def append(self, entry: Json) -> None:
        line = (b",\n" if self.entries else b"\n") + jsontext.dumps(entry)
        if self.entries:
            self._extend(line)
        else:
            self._publish(line)
        self.entries += 1

    def rewrite(self, change: Callable[[Json], Json]) -> None:
        """Pass every entry so far through `change`."""
        self._replace(list(map(change, self._read())))

    def amend(self, members: dict[str, Json]) -> None:
        """Add members to the last entry."""
        if self.entries:
            *earlier, last = self._read()
            self._replace([*earlier, last | members])

    def truncate(self, entries: int) -> None:
        """Keep only so many of the first entries."""
        self._replace(self._read()[:entries])

    def close(self) -> None:
        """Tidy up. A recording of nothing leaves no file."""
        self._remove_spares()
        if self._is_ours and not self.entries:
            self.path.unlink(missing_ok=True)

    def _read(self) -> Json:
        return jsontext.loads(self.path.read_bytes())["log"]["entries"]

    def _replace(self, entries: list[Json]) -> None:
        self._publish(b",".join(b"\n" + jsontext.dumps(entry) for entry in entries))
        self.entries = len(entries)

    def _publish(self, lines: bytes) -> None:
        for copy in (self._retired, self._spare):
            copy.touch(mode=0o600)
            copy.write_bytes(HEAD + lines + TAIL)
        self._retired.replace(self.path)
        self._behind = b""

    def _extend(self, line: bytes) -> None:
        with self._spare.open("r+b") as spare:  # a write that found no room may have left a part of its entry
            spare.seek(self.path.stat().st_size - len(self._behind + TAIL))
            spare.write(self._behind + line + TAIL)
            spare.truncate()
        try:
            self._retired.hardlink_to(self.path)
        except OSError:  # a file system without hard links
            shutil.copy(self.path, self._retired)
        self._spare.replace(self.path)
        self._retired.replace(self._spare)
        self._behind = line

    def _remove_spares(self) -> None:
        self._spare.unlink(missing_ok=True)
        self._retired.unlink(missing_ok=True)
