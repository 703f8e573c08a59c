"""A file as a JSON value, which is how an upload reaches tools, the learner and the state.

    {"filename": "a.txt", "media_type": "text/plain", "size": 2, "content": "hi"}
    {"filename": "a.png", "media_type": "image/png", "size": 4, "content": "data:;base64,iVBORw=="}

`content` is left out where a recorder dropped the bytes, and `size` too if nothing tells it.
"""

import base64
import re
from collections.abc import Iterator

from reapipe.jsontext import Json, dumps
from reapipe.model.exchange import Body
from reapipe.model.values import as_list, text

BYTES = "data:;base64,"
"""What opens the content of a file that is not text."""
AS_JSON = "application/vnd.reapipe.file+json"
"""The media type of a body that stands for one file."""

_DATA_URL = re.compile(r"data:[^,\s]{0,200};base64,")
_BASE64_DIGITS = re.compile(r"[A-Za-z0-9+/]*")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def file_of(filename: str, media_type: str, data: bytes | None = None, size: int | None = None) -> dict[str, Json]:
    file: dict[str, Json] = {"filename": filename, "media_type": media_type}
    if data is not None:
        return file | {"size": len(data), "content": content_of(data)}
    return file if size is None else file | {"size": size}


def is_file(value: Json) -> bool:
    return isinstance(value, dict) and "filename" in value and "media_type" in value


def is_bytes(content: str) -> bool:
    return content.startswith(BYTES)


def files_in(body: Body) -> Iterator[dict[str, Json]]:
    """The files of a multipart form."""
    if body.kind == "multipart":
        yield from (value for field in body.value.values() for value in as_list(field) if is_file(value))


def content_of(data: bytes) -> str:
    """Text as it is, and other bytes as a data URL. So is a text that could be taken for one."""
    plain = plain_text(data)
    return BYTES + base64.b64encode(data).decode() if plain is None or _DATA_URL.match(plain) else plain


def bytes_of(content: str) -> bytes:
    opening = _DATA_URL.match(content)
    data = from_base64(content[opening.end() :]) if opening else None
    return content.encode(errors="replace") if data is None else data


def from_base64(encoded: str) -> bytes | None:
    """The bytes that a text spells, or None if it is not base64. It may hold white space, and lack its padding."""
    digits = "".join(encoded.split()).rstrip("=")
    is_valid = len(digits) % 4 != 1 and _BASE64_DIGITS.fullmatch(digits)
    return base64.b64decode(digits + "=" * (-len(digits) % 4)) if is_valid else None


def is_well_formed(content: str) -> bool:
    """Whether a file's content is text, or a data URL that spells some bytes."""
    opening = _DATA_URL.match(content)
    return opening is None or from_base64(content[opening.end() :]) is not None


def bytes_in(body: Body) -> bytes:
    if body.kind == "binary":
        return base64.b64decode(body.value)
    return body.value.encode(errors="replace") if body.kind == "text" else dumps(body.value)


def unwrapped(body: Body) -> Body:
    """The file that a body stands for, if it stands for one."""
    if body.media_type != AS_JSON or not isinstance(body.value, dict):
        return body
    data, media_type = bytes_of(text(body.value.get("content") or "")), text(body.value.get("media_type") or "")
    if (plain := plain_text(data)) is None:
        return Body("binary", base64.b64encode(data).decode(), media_type)
    return Body("text", plain, media_type)


def plain_text(data: bytes) -> str | None:
    try:
        return None if _CONTROL.search(data) else data.decode()
    except UnicodeDecodeError:
        return None
