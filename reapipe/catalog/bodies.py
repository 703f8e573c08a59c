"""Turn an argument into a request body like the recorded ones.

A wrong body is the application's to refuse, in its own words. Only what cannot be sent at all is refused here, such as
a number for a file.
"""

import base64
import re
from collections.abc import Container, Sequence

from reapipe import jsontext
from reapipe.catalog.samples import quoted
from reapipe.jsontext import Json
from reapipe.model import files
from reapipe.model.exchange import Body
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import as_list, read_pointer
from reapipe.model.values import text as as_text

PORTABLE_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_LEVELS = 6
_LARGEST_EXACT_DOUBLE = 2**53
_LONG_INTEGER = re.compile(r"-?[1-9]\d{15,40}")
_LONG_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,40})\.\d{1,80}")


class InvalidBody(ValueError):
    """An argument that stands for no body of the tool's kind."""


def members_of(examples: Sequence[Json]) -> dict[str, list[Json]]:
    members: dict[str, list[Json]] = {}
    for example in examples:
        if isinstance(example, dict):
            for name, value in example.items():
                members.setdefault(name, []).append(value)
    return members


def example_at(pointer: str, value: Json) -> Json:
    """The smallest body that holds `value` at a JSON pointer."""
    for token in reversed(read_pointer(pointer)):
        is_item = token.isdecimal() or token in ("-", "*")
        value = [value] if is_item else {token: value}
    return value


def holds_long_integers(examples: Sequence[Json], levels: int = _LEVELS) -> bool:
    inner = [*items_of(examples), *(value for values in members_of(examples).values() for value in values)]
    return any(map(is_long, examples)) or bool(levels and inner and holds_long_integers(inner, levels - 1))


def with_long_integers(value: Json, examples: Sequence[Json]) -> Json:
    """Digit strings as numbers, wherever the examples hold a number that JavaScript would round."""
    if isinstance(value, dict) and (members := members_of(examples)):
        return {name: with_long_integers(member, members.get(name, ())) for name, member in value.items()}
    if isinstance(value, list) and (items := items_of(examples)):
        return [with_long_integers(item, items) for item in value]
    if isinstance(value, str) and any(map(is_long, examples)):
        if _LONG_INTEGER.fullmatch(value):
            return int(value)
        if _LONG_DECIMAL.fullmatch(value) and any(isinstance(example, float) for example in examples):
            return jsontext.decimal(value)
    return value


def text_fields(recorded: Sequence[Body]) -> set[str]:
    """The fields of forms that held text, and never JSON, a file or parts named in brackets.

    `tags[` stands for every field whose name starts so, if all such fields held text.
    """
    fields = members_of([body.value for body in recorded if body.kind in ("form", "multipart")])
    structures = {name.partition("[")[0] for name in fields if "[" in name}
    for name in [name for name in fields if "[" in name]:
        fields.setdefault(_family(name), []).extend(fields[name])
    return {
        name
        for name, values in fields.items()
        if name not in structures
        and any(values)
        and all(isinstance(item, str) and parsed(item) is item for value in values for item in as_list(value))
    }


def body_like(usual: Body, value: Json, texts: Container[str] = ()) -> Body:
    """An argument as a body of the tool's usual kind, if it can be one. `texts` are the fields that take only text."""
    if usual.media_type == files.AS_JSON:
        return Body("json", _file(value, "body") | {"filename": ""}, usual.media_type)
    if usual.kind == "binary":
        return Body("binary", _strict_base64(as_text(value)), usual.media_type)
    if usual.kind == "text":
        return Body("text", as_text(value), usual.media_type)
    if isinstance(value, str):
        value = parsed(value)
    if isinstance(value, str):
        return Body("text", value, usual.media_type)
    if usual.kind in ("form", "multipart") and isinstance(value, dict):
        fields = {name: _field(field, usual, name, texts) for name, field in value.items()}
        return Body(usual.kind, fields, usual.media_type)
    return Body("json", value, usual.media_type if usual.kind == "json" else "application/json")


def parsed(text: str) -> Json:
    """The object or array that a string spells, or else the string."""
    try:
        return jsontext.loads(text.encode()) if text.lstrip().startswith(("{", "[")) else text
    except (ValueError, RecursionError):
        return text


def carries_json(texts: Sequence[str]) -> bool:
    return any(parsed(text) is not text for text in texts)


def _strict_base64(given: str) -> str:
    """Base64 with its padding and no white space, as every reader of a binary body expects it."""
    if (data := files.from_base64(given)) is None:
        raise InvalidBody("The body is not valid base64.")
    return base64.b64encode(data).decode()


def _field(value: Json, usual: Body, name: str, texts: Container[str]) -> Json:
    """A field's texts or files. A bare text, where a file was recorded, is the content of one."""
    takes_file = any(map(files.is_file, as_list(usual.value.get(name))))
    items: list[Json] = []
    for item in value if isinstance(value, list) else [value]:
        is_file = usual.kind == "multipart" and (takes_file or _names_a_file(item))
        takes_text = name in texts or (_family(name) in texts and not is_file)
        if takes_text and isinstance(item, dict | list):
            raise InvalidBody(f"The field {quoted(name)} takes a string, a number or a boolean.")
        if not is_file:
            items.append(as_text(item))
        elif isinstance(item, str) or _describes_a_file(item):
            items.append(_file(item, name))
        else:
            raise InvalidBody(f"The field {quoted(name)} takes a file: an object with a filename and a content.")
    return items[0] if len(items) == 1 else items


def _family(field: str) -> str:
    """A field's name up to and including its first bracket."""
    return "".join(field.partition("[")[:2])


def _names_a_file(value: Json) -> bool:
    return isinstance(value, dict) and "filename" in value


def _describes_a_file(value: Json) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint(("filename", "content"))


def _file(given: Json, field: str) -> dict[str, Json]:
    """The size is the content's own, unless the content is left out."""
    given = parsed(given) if isinstance(given, str) and _names_a_file(parsed(given)) else given
    members = given if _describes_a_file(given) else {"content": given}
    members = {name: member for name, member in members.items() if member is not None}
    for name, types in (("filename", str), ("media_type", str), ("content", str | dict | list)):
        if not isinstance(members.get(name, ""), types):
            raise InvalidBody(f"The {name} of {quoted(field)} must be a string.")
    if not files.is_well_formed(as_text(members.get("content", ""))):
        raise InvalidBody(f"The content of {quoted(field)} opens as a data URL, and is not valid base64.")
    filename = as_text(members.get("filename", field))
    media_type = members.get("media_type", FUNCTIONS["media_type"](filename) or "application/octet-stream")
    data = files.bytes_of(as_text(members["content"])) if "content" in members else None
    return files.file_of(
        filename, as_text(media_type), data, size if type(size := members.get("size")) is int else None
    )


def items_of(examples: Sequence[Json]) -> list[Json]:
    return [item for example in examples if isinstance(example, list) for item in example]


def is_long(value: Json) -> bool:
    return isinstance(value, jsontext.LongDecimal) or (isinstance(value, int) and abs(value) >= _LARGEST_EXACT_DOUBLE)
