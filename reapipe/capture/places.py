"""Visiting every text in a record, with where it stands and what it is called."""

import base64
import csv
import io
import re
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.capture import credentials, randomness
from reapipe.jsontext import Json
from reapipe.model import files, lexicon
from reapipe.model.exchange import Body, Pairs, Record
from reapipe.model.values import write_pointer

_SMALLEST_PIN = 1000
_STATES = frozenset(("old", "new", "before", "after", "previous", "current"))
_CHANGED = [name for state in _STATES for name in (f"{state}_value", f"{state}Value", f"{state.title()}Value")]
_VALUES = frozenset(("value", "Value", "val", "values", "defaultValue", "ParameterValue", *_CHANGED))
_LABELS = (
    *lexicon.VALUE_LABELS,
    "ParameterKey",
    "field",
    "field_name",
    "fieldName",
    "attribute",
    "setting",
    "variable",
    "header",
    "property",
)
_HEADINGS = ("columns", "cols", "fields")
_SECRECY_FLAGS = ("secret", "is_secret", "isSecret", "sensitive", "masked", "secured")
_SECRET_TYPES = ("secret", "password", "SecureString", "encrypted", "sensitive", "CONCEALED")
_NAME = re.compile(r"[A-Za-z_-]{3,40}")
_TEXT_RUN = re.compile(rb"[\t\n\r -~]{12,}")


class Place(NamedTuple):
    record: Record
    part: str
    """`request` or `response` for a body; else `path`, `query`, `request header` or `response header`."""
    steps: tuple[str | int, ...] = ()
    name: str = ""
    """What the text is called. An item goes by its list or its column, and a `value` by the `key` beside it."""
    holder: Json = None
    """The nearest object around it."""
    among_secrets: bool = False
    """Whether its surroundings are about secrets: it is below `secrets`, or follows `"X-Api-Key"` in a list."""

    @property
    def is_sent(self) -> bool:
        return not self.part.startswith("response")

    def __str__(self) -> str:
        return f"record {self.record.ordinal} {self.part} {write_pointer(*self.steps)}".rstrip()


Change = Callable[[Place, str], str]


def rewritten(record: Record, change: Change, passed_over: Container[tuple[str, str]] = ()) -> Record:
    """The record with each of its texts passed through `change`, in order. Names and long numbers count as texts.

    Answers repeat themselves, so a value whose name and text are in `passed_over` is left as it is, unvisited.
    """
    request, response = record.request, record.response
    segments = request.path.split("/")
    path = "/".join(
        _packed(segment, Place(record, "path", (index,), before), change)
        for index, (before, segment) in enumerate(zip(["", *segments], segments, strict=False), -1)
    )
    request = replace(
        request,
        path=path,
        query=_pairs(request.query, Place(record, "query"), change, passed_over),
        headers=_pairs(request.headers, Place(record, "request header"), change, passed_over),
        body=_body(request.body, Place(record, "request"), change, passed_over),
    )
    response = replace(
        response,
        headers=_pairs(response.headers, Place(record, "response header"), change, passed_over),
        body=_body(response.body, Place(record, "response"), change, passed_over),
    )
    return replace(record, request=request, response=response)


def texts_of(record: Record) -> list[tuple[Place, str]]:
    found: list[tuple[Place, str]] = []

    def note(place: Place, text: str) -> str:
        found.append((place, text))
        return text

    rewritten(record, note)
    return found


def visit_inside(text: str, place: Place, visit: Change) -> bool:
    """Visit the texts of the JSON that a text holds, and say whether it holds any. What `visit` returns is dropped."""
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            _value(jsontext.loads(text.encode()), place, visit)
            return True
    return False


def _pairs(pairs: Pairs, place: Place, change: Change, passed_over: Container[tuple[str, str]]) -> Pairs:
    changed = []
    for name, value in pairs:
        new = name if ("", name) in passed_over else _packed(name, place, change)
        is_passed = (new, value) in passed_over
        changed.append((new, value if is_passed else _packed(value, place._replace(steps=(new,), name=new), change)))
    return tuple(changed)


def _packed(text: str, place: Place, change: Change) -> str:
    """A text is changed as it stands, and then any base64 in it as the text that it stands for."""
    text = change(place, text)
    pieces, at = [], 0
    for start, end, plain in randomness.encoded_in(text):
        if (changed := change(place._replace(name="", among_secrets=False), plain)) != plain:
            pieces += [text[at:start], _in_base64(changed, text[start:end])]
            at = end
    return "".join(pieces) + text[at:] if pieces else text


def _in_base64(text: str, model: str) -> str:
    """With the alphabet and the padding of the model."""
    encode = base64.urlsafe_b64encode if re.search("[-_]", model) else base64.b64encode
    return encode(text.encode()).decode().rstrip("" if len(model) % 4 == 0 else "=")


def _table(text: str, place: Place, change: Change) -> str:
    """Each cell of a CSV goes by its column's name. A table with nothing to change keeps its bytes."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        names, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    except (csv.Error, ValueError):
        return change(place, text)
    holders = [dict(zip(names, row, strict=False)) for row in rows]
    changed = [
        [
            cell and _packed(cell, place._replace(steps=(n, name), name=name, holder=holders[n]), change)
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
    value = _value(body.value, place, change, passed_over, has_files=body.kind == "multipart")
    return replace(body, value=value)


def _value(
    root: Json, place: Place, change: Change, passed_over: Container[tuple[str, str]] = (), *, has_files: bool = False
) -> Json:
    record, part = place.record, place.part

    def visit(value: Json, steps: tuple[str | int, ...], name: str, holder: Json, guarded: bool) -> Json:
        if type(value) is str:
            if has_files and name == "content" and files.is_file(holder) and files.is_bytes(value):
                return files.BYTES + _encoded(value.removeprefix(files.BYTES), Place(record, part, steps), change)
            return value and _packed(value, Place(record, part, steps, name, holder, guarded), change)
        if type(value) is dict:
            members = {}
            guarded = guarded or credentials.holds_secrets(name)
            is_kubernetes_secret = value.get("kind") == "Secret"
            arguments = _arguments(holder or place.holder, record) if name == "variables" else {}
            for key, item in value.items():
                new = key if ("", key) in passed_over else _packed(key, Place(record, part, steps), change)
                called = _label(value, name) if key in _VALUES else key
                if key in _STATES or key in arguments:
                    called = _more_telling(key, arguments.get(key) or [_label(value, name)])
                below = guarded or (is_kubernetes_secret and key in ("data", "stringData"))
                if not item or (type(item) is str and not below and (called, item) in passed_over):
                    members[new] = item
                else:
                    members[new] = visit(item, (*steps, new), called, value, below)
            return members
        if type(value) is list:
            items, below = [], guarded
            columns = _columns(holder, len(value)) if steps and type(steps[-1]) is int else ()
            for index, item in enumerate(value):
                called = columns[index] if columns else name
                is_passed = type(item) in (str, int) and not below and (called, str(item)) in passed_over
                items.append(item if is_passed else visit(item, (*steps, index), called, holder, below))
                below = guarded or (type(item) is str and _announces_secret(item))
            return items
        if type(value) is int and value >= _SMALLEST_PIN:
            changed = change(Place(record, part, steps, name, holder), str(value))
            return int(changed) if changed.isdigit() else changed
        return value

    return visit(root, place.steps, place.name, None, place.among_secrets)


def _columns(table: Json, width: int) -> Sequence[str]:
    """What a row's cells are called in `{"columns": ["user", "password"], "rows": [[…]]}`."""
    for key in _HEADINGS if type(table) is dict else ():
        if type(columns := table.get(key)) is list and len(columns) == width:
            return [str(column.get("name", "") if type(column) is dict else column) for column in columns]
    return ()


def _arguments(call: Json, record: Record) -> dict[str, list[str]]:
    """The arguments that each GraphQL variable is passed as: `{"p": ["password"]}` for `login(password: $p)`."""
    document = (call if type(call) is dict else dict(record.request.query)).get("query")
    arguments: dict[str, list[str]] = {}
    for argument, variable in re.findall(r"\b(\w++)\s*+:[\s\[]*+\$(\w+)", document) if type(document) is str else ():
        arguments.setdefault(variable, []).append(argument)
    return arguments


def _more_telling(name: str, others: Sequence[str]) -> str:
    """A value keeps its own name, unless another that it goes by is a secret's or a cursor's."""
    other = max(others, key=credentials.hint_of)
    is_secret = credentials.hint_of(other) > max(credentials.hint_of(name), credentials.Hint.LIKELY)
    return other if is_secret or (credentials.may_be_for_paging(other) and not credentials.hint_of(name)) else name


def _announces_secret(item: str) -> bool:
    """The first of `["X-Api-Key", …]`, or of `["--password", …]`."""
    return bool(_NAME.fullmatch(item)) and credentials.hint_of(item) >= credentials.Hint.TOKEN


def _encoded(data: str, place: Place, change: Change) -> str:
    """Change the runs of plain text within base64. A search of the other bytes would find secrets by chance."""
    raw = _TEXT_RUN.sub(lambda run: change(place, run[0].decode()).encode(), base64.b64decode(data))
    return base64.b64encode(raw).decode()


def _label(holder: dict[str, Json], outer: str) -> str:
    if "op" in holder and isinstance(path := holder.get("path"), str):  # JSON Patch
        return path.rpartition("/")[2]
    if holder.get("type") in _SECRET_TYPES or any(holder.get(flag) is True for flag in _SECRECY_FLAGS):
        return "secret"
    return next((label for key in _LABELS if isinstance(label := holder.get(key), str)), outer)
