"""From the bytes of a body to its value. The bytes decide; a media type is only a hint."""

import base64
import re
from collections.abc import Callable, Iterable
from urllib.parse import parse_qsl, urlencode

from reapipe import jsontext
from reapipe.capture import multipart
from reapipe.capture.limits import Limits
from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Pairs
from reapipe.model.files import plain_text

FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"

Decoder = Callable[..., Body]
"""`decode` or `skim`."""

_XSSI_GUARD = re.compile(rb"(?:\)\]\}'?,?|while ?\(1\);|for ?\(;;\);|\{\} ?&&)\s*")
_OPENS_AS_JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"\d-]|true|false|null))')
_FORM_TEXT = re.compile(rb"[^\s=&]+=[^\r\n]*\s*")
_UNLABELLED_FORM = re.compile(rb"[\w.%\[\]-]++=[^\s=&]++(?:&[\w.%\[\]-]++=[^\s=&]*+)*+")
_BARE_STAMP = re.compile(r"(?<![^&])1\d{12}(?![^&])")
_DATA_TYPE = re.compile(
    r"(?!image/|.*html).*([/+]xml|csv|tab-separated-values|ndjson|jsonl|jsonlines|json-seq|stream\+json|event-stream)"
)


def decode(data: bytes, media_type: str, limits: Limits, *, whole: bool = True, sent: int | None = None) -> Body:
    """Decode a body.

    `whole` is False when the recorder's sizes say that there was more of it, and `sent` is its length on the wire.
    """
    original, data = data, data.removeprefix(b"\xef\xbb\xbf")
    if not data:
        return Body() if whole else Body("unknown", media_type=media_type)
    guard = found[0] if (found := _XSSI_GUARD.match(data)) else b""
    document = data[len(guard) :]
    opens = _OPENS_AS_JSON.match(document)
    if len(data) > limits.body_bytes:
        return Body("unknown", media_type=media_type)
    if (opens or "json" in media_type) and not _is_stream(media_type):
        try:
            value = jsontext.loads_leniently(document)
        except ValueError:
            whole = whole and not (opens and "json" in media_type and not _is_json(document.partition(b"\n")[0]))
        else:
            if _is_deeper(value, document, limits.nesting):
                return Body("unknown", media_type=media_type)
            return Body("json", value, media_type, guard.decode())
    is_form = whole and (not media_type or media_type.startswith("multipart/form"))
    if is_form and (parts := multipart.read(data, sent, limits.opaque_body_bytes)) is not None:
        return Body("multipart", fields(parts), MULTIPART)
    if not whole or (len(data) > limits.opaque_body_bytes and not is_data_type(media_type)):
        return Body("unknown", media_type=media_type)
    if (_FORM_TEXT if media_type == FORM else _UNLABELLED_FORM).fullmatch(data) and media_type in (FORM, ""):
        return Body("form", fields(split_query(data.decode(errors="replace").rstrip("\r\n"))), FORM)
    if (text := plain_text(data)) is not None:
        return Body("text", text, media_type)
    return Body("binary", base64.b64encode(original).decode(), media_type)


def content_of(body: Body) -> bytes:
    """The bytes that `decode` turns into this body."""
    match body.kind:
        case "multipart":
            return multipart.write(body.value)[0]
        case "json":
            return body.prefix.encode() + jsontext.dumps(body.value)
        case "text":
            return jsontext.well_formed(body.value).encode()
        case "form":
            return urlencode(body.value, doseq=True).encode()
        case "binary":
            return base64.b64decode(body.value)
    return b""


def skim(data: bytes, media_type: str, limits: Limits, *, whole: bool = True, sent: int | None = None) -> Body:
    """As `decode`, but what opens and closes as JSON is taken for JSON, and is given no value."""
    if len(data) <= limits.body_bytes and opens_as_json(data) and data[-64:].rstrip().endswith((b"]", b"}")):
        return Body("json", None, media_type)
    return decode(data, media_type, limits, whole=whole, sent=sent)


def opens_as_json(data: bytes) -> bool:
    guard = _XSSI_GUARD.match(data)
    return _OPENS_AS_JSON.match(data, guard.end() if guard else 0) is not None


def is_data_type(media_type: str) -> bool:
    """Whether a text of this type may hold rows, as JSON does: XML, CSV, JSON lines and event streams."""
    return _DATA_TYPE.fullmatch(media_type) is not None


def split_query(query: str) -> Pairs:
    """A time that stands alone, as in `?1767225600000`, is a value with no name, and not a new name in each call."""
    return tuple(parse_qsl(_BARE_STAMP.sub(r"=\g<0>", query), keep_blank_values=True))


def fields(pairs: Iterable[tuple[str, Json]]) -> dict[str, Json]:
    """The fields of a form, with a list for a repeated one."""
    grouped: dict[str, list[Json]] = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in grouped.items()}


def _is_stream(media_type: str) -> bool:
    return media_type.endswith(("ndjson", "jsonl", "jsonlines", "json-seq", "stream+json", "event-stream"))


def _is_json(data: bytes) -> bool:
    try:
        jsontext.loads(data)
    except ValueError:
        return False
    return True


def _is_deeper(value: Json, source: bytes, limit: int) -> bool:
    if source.count(b"{") + source.count(b"[") <= limit:
        return False
    level = [value]
    for _ in range(limit + 1):
        containers = [item for item in level if type(item) in (dict, list)]
        if not containers:
            return False
        level = [child for item in containers for child in (item.values() if type(item) is dict else item)]
    return True
