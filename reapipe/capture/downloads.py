"""Tell the files that an API hands out from the assets of its web interface.

A client learns of a download from an earlier answer, so a file is judged by the JSON calls that came before it.
"""

from collections.abc import Mapping

from reapipe.capture.limits import Limits

_LARGE_JSON = 256 << 10


class Downloads:
    def __init__(self, limits: Limits) -> None:
        self._room = limits.download_bytes
        self._paths: set[tuple[str, ...]] = set()
        self._static: set[tuple[str, str]] = set()
        self._roots: set[tuple[str, ...]] = set()

    def note_json(self, origin: str, path: str) -> None:
        steps = _steps(origin, path)
        self._paths.add(steps)
        self._roots |= {steps[:1], steps[:2]}

    def has_api(self, origin: str) -> bool:
        return (origin,) in self._roots

    def is_among_routes(self, origin: str, path: str) -> bool:
        """Whether a path starts as that of some JSON call does, as `/api/export` does beside `/api/notes`."""
        return _steps(origin, path)[:2] in self._roots

    def is_beneath_rows(self, origin: str, path: str) -> bool:
        """Whether a path goes on from one that answered JSON, as `/api/files/3/content` does from `/api/files`."""
        steps = _steps(origin, path)
        return any(steps[:length] in self._paths for length in range(2, len(steps)))

    def is_static(self, origin: str, path: str, headers: Mapping[str, str], size: float) -> bool:
        """Whether JSON is one of the interface's files, as a catalogue of node types is: large, sent by a file server,
        and away from the API's routes."""
        is_from_disk = "last-modified" in headers and headers.get("accept-ranges") == "bytes"
        is_apart = self.has_api(origin) and not self.is_among_routes(origin, path)
        if path.endswith(".json") and size > _LARGE_JSON and is_from_disk and is_apart:
            self._static.add((origin, path))
        return (origin, path) in self._static

    def admit(self, size: int) -> bool:
        """Take room for a large file, if there is enough."""
        fits = size <= self._room
        self._room -= size * fits
        return fits


def _steps(origin: str, path: str) -> tuple[str, ...]:
    return (origin, *filter(None, path.split("/")))
