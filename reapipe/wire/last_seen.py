"""Find the row that a path names, in an answer or in a recording so far."""

from collections.abc import Iterator
from urllib.parse import unquote

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.exchange import Record, Request
from reapipe.model.values import Row, is_scalar, text

_DEEPEST_ENVELOPE = 3


class LastSeen:
    """The rows of a recording so far, by the path that would name each."""

    def __init__(self) -> None:
        self._rows: dict[str, Row] = {}

    def at(self, path: str) -> Row | None:
        return self._rows.get(_trimmed(path))

    def see(self, record: Record, edited: Row | None) -> None:
        request, shown, path = record.request, record.response.body.value, _trimmed(record.request.path)
        if record.response.status >= 400:
            return
        if request.method == "DELETE":
            self._rows.pop(path, None)
            return
        sent = request.body.value if edited is None else edited
        sent = sent if isinstance(sent, dict) and request.method != "GET" else {}
        own = row_in(shown, key_in(path))
        if own is None and isinstance(shown, dict) and (path in self._rows or request.method == "GET"):
            own = shown
        if path in self._rows or (own and key_in(path) in _keys(own)) or (own and request.method == "GET"):
            self._keep(path, sent | (own or {}))
        for row in _objects(shown):
            for key in _keys(row):
                self._keep(f"{path}/{key}", sent | row if row is shown else row)

    def _keep(self, path: str, members: Row) -> None:
        self._rows[path] = self._rows.get(path, {}) | members


def read_beside(request: Request, path: str) -> Request:
    """A plain GET by the same caller."""
    return Request("GET", path, headers=tuple(pair for pair in request.headers if not pair[0].startswith("if-")))


def parent_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[0]


def row_in(value: Json, key: str) -> Row | None:
    """The object that has this key, in whatever envelope."""
    return next((row for row in _objects(value) if key in _keys(row)), None)


def _objects(value: Json) -> Iterator[Row]:
    """The outermost objects that have an id."""
    level = [value]
    for _ in range(_DEEPEST_ENVELOPE + 1):
        inner: list[Json] = []
        for part in level:
            if isinstance(part, dict) and _keys(part):
                yield part
            if isinstance(part, dict | list) and not (isinstance(part, dict) and _has_id(part)):
                inner += part.values() if isinstance(part, dict) else part
        level = inner


def _keys(row: Row) -> list[str]:
    names = (*lexicon.KEY_NAMES, *lexicon.NATURAL_KEYS)
    return [text(value) for name, value in row.items() if name.lower().lstrip("_") in names and is_scalar(value)]


def _has_id(row: Row) -> bool:
    return any(name.lower().lstrip("_") in lexicon.KEY_NAMES for name in row)


def _trimmed(path: str) -> str:
    return unquote(path).rstrip("/").removesuffix(".json")


def key_in(path: str) -> str:
    return _trimmed(path).rpartition("/")[2]
