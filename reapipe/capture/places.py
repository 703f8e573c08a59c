"""Visiting every text in a record, with where it stands and what it is called."""

import base64
import csv
import io
import re
from collections.abc import Callable, Container
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model import files, lexicon
from reapipe.model.exchange import Body, Pairs, Record
from reapipe.model.values import write_pointer

_SMALLEST_PIN = 1000
_PACKED_JSON = re.compile(r"(?:eyJ|W3si)[A-Za-z0-9+/_-]+={0,2}")
_TEXT_RUN = re.compile(rb"[\t\n\r -~]{12,}")


class Place(NamedTuple):
    record: Record
    part: str
    """`request` or `response` for a body; else `path`, `query`, `request header` or `response header`."""
    steps: tuple[str | int, ...] = ()
    name: str = ""
    """What the text is called. An item of a list goes by the list's name, and a `value` by the `key` beside it."""
    holder: Json = None
    """The nearest object around it."""

    @property
    def is_sent(self) -> bool:
        return not self.part.startswith("response")

    def __str__(self) -> str:
        return f"record {self.record.ordinal} {self.part} {write_pointer(*self.steps)}".rstrip()


Change = Callable[[Place, str], str]


def rewritten(record: Record, change: Change, passed_over: Container[tuple[str, str]] = ()) -> Record:
    """The record with each of its texts passed through `change`, in order. Names and long numbers count as texts.

    Answers repeat themselves, so a member whose name and text are in `passed_over` is left as it is, unvisited.
    """
    request, response = record.request, record.response
    segments = request.path.split("/")
    path = "/".join(
        change(Place(record, "path", (index,), before), segment)
        for index, (before, segment) in enumerate(zip(["", *segments], segments, strict=False), -1)
    )
    request = replace(
        request,
        path=path,
        query=_pairs(request.query, Place(record, "query"), change),
        headers=_pairs(request.headers, Place(record, "request header"), change),
        body=_body(request.body, Place(record, "request"), change, passed_over),
    )
    response = replace(
        response,
        headers=_pairs(response.headers, Place(record, "response header"), change),
        body=_body(response.body, Place(record, "response"), change, passed_over),
    )
    return replace(record, request=request, response=response)


def _pairs(pairs: Pairs, place: Place, change: Change) -> Pairs:
    renamed = ((change(place, name), value) for name, value in pairs)
    return tuple((name, _packed(value, place._replace(steps=(name,), name=name), change)) for name, value in renamed)


def _packed(text: str, place: Place, change: Change) -> str:
    """A parameter may be JSON in base64, which is searched as the text that it stands for."""
    if _PACKED_JSON.fullmatch(text) and len(text.rstrip("=")) % 4 != 1:
        plain = base64.urlsafe_b64decode(text.rstrip("=") + "==").decode(errors="replace")
        if (changed := change(place._replace(name=""), plain)) != plain:
            encode = base64.urlsafe_b64encode if re.search("[-_]", text) else base64.b64encode
            text = encode(changed.encode()).decode().rstrip("" if len(text) % 4 == 0 else "=")
    return change(place, text)


def _table(text: str, place: Place, change: Change) -> str:
    """Each cell of a CSV goes by its column's name. A table with nothing to change keeps its bytes."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        names, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    except (csv.Error, ValueError):
        return change(place, text)
    changed = [
        [
            cell and change(place._replace(steps=(n, name), name=name), cell)
            for name, cell in zip_longest(names, row, fillvalue="")
        ][: len(row)]
        for n, row in enumerate(rows)
    ]
    if changed != rows:
        ending = "\r\n" if "\r\n" in text else "\n"
        csv.writer(written := io.StringIO(), delimiter=delimiter, lineterminator=ending).writerows([names, *changed])
        text = written.getvalue()
    return change(place, text)


def _body(body: Body, place: Place, change: Change, passed_over: Container[tuple[str, str]]) -> Body:
    if body.kind == "binary":
        return replace(body, value=_encoded(body.value, place, change))
    if body.kind == "text" and body.media_type.endswith(("csv", "tab-separated-values")):
        return replace(body, value=_table(body.value, place, change))
    if isinstance(body.value, str):  # a bare answer is named by its route, as in `/token`
        place = place._replace(name=place.record.request.path.rstrip("/").rpartition("/")[2])
    record, part = place.record, place.part

    def visit(value: Json, steps: tuple[str | int, ...], name: str, holder: Json) -> Json:
        if type(value) is str:
            if body.kind == "multipart" and name == "content" and files.is_file(holder) and files.is_bytes(value):
                return files.BYTES + _encoded(value.removeprefix(files.BYTES), Place(record, part, steps), change)
            return value and change(Place(record, part, steps, name, holder), value)
        if type(value) is dict:
            members = {}
            for key, item in value.items():
                new = key if ("", key) in passed_over else change(Place(record, part, steps), key)
                called = _label(value, name) if key in ("value", "Value") else key
                if not item or (type(item) is str and (called, item) in passed_over):
                    members[new] = item
                else:
                    members[new] = visit(item, (*steps, new), called, value)
            return members
        if type(value) is list:
            return [visit(item, (*steps, index), name, holder) for index, item in enumerate(value)]
        if type(value) is int and value >= _SMALLEST_PIN:
            changed = change(Place(record, part, steps, name, holder), str(value))
            return int(changed) if changed.isdigit() else changed
        return value

    return replace(body, value=visit(body.value, (), place.name, None))


def _encoded(data: str, place: Place, change: Change) -> str:
    """Change the runs of plain text within base64. A search of the other bytes would find secrets by chance."""
    raw = _TEXT_RUN.sub(lambda run: change(place, run[0].decode()).encode(), base64.b64decode(data))
    return base64.b64encode(raw).decode()


def _label(holder: dict[str, Json], outer: str) -> str:
    if "op" in holder and isinstance(path := holder.get("path"), str):  # JSON Patch
        return path.rpartition("/")[2]
    return next((label for key in lexicon.VALUE_LABELS if isinstance(label := holder.get(key), str)), outer)
