"""A multipart form as its fields, and back. Recorders drop or garble the bytes of files, and seldom say so."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model import files
from reapipe.model.values import as_list, text

_BOUNDARY = re.compile(rb"\s*(--[^\r\n]+)(\r?\n)(?=(?i:content-))")
_BLANK_LINE = re.compile(rb"\r?\n\r?\n|\r?\n$")
_NAME = re.compile(r'[; ](name|filename)=(?:"([^"]*)"|([^;\s]*))', re.IGNORECASE)
_TYPE = re.compile(r"^content-type:\s*([^;\s]+)", re.IGNORECASE | re.MULTILINE)
_ESCAPES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A"})
_REPLACEMENT = "\ufffd".encode()


class _Part(NamedTuple):
    name: str
    filename: str | None
    media_type: str
    data: bytes


def read(data: bytes, sent: int | None, largest: int) -> list[tuple[str, Json]] | None:
    """The fields, or None if this is no multipart form. `sent` is the body's length on the wire, if that is known.

    The boundary is read from the body, since recorders lose the header's. Where the bytes of one file are lost, what
    the body lacks of its length gives that file's size.
    """
    if not (boundary := _BOUNDARY.match(data)):
        return None
    parts = list(_parts(data, boundary[1], boundary[2]))
    is_closed = data.rstrip().endswith(boundary[1] + b"--")
    lost = [] if sent == len(data) else [part for part in parts if _is_lost(part, sent, is_closed or part != parts[-1])]
    fields: list[tuple[str, Json]] = []
    for part in parts:
        is_kept = len(part.data) <= largest and part not in lost
        if part.filename is None and is_kept and (value := files.plain_text(part.data)) is not None:
            fields.append((part.name, value))
            continue
        size: int | None = len(part.data)
        if part in lost:
            tells = sent and len(lost) == 1 and is_closed and boundary[2] == b"\r\n"
            size = max((sent or 0) - len(data) + len(part.data), 0) or None if tells else None
        file = files.file_of(part.filename or "", part.media_type, part.data if is_kept else None, size)
        fields.append((part.name, file))
    return fields


def write(fields: dict[str, Json]) -> tuple[bytes, str]:
    """The bytes of a form, and their boundary."""
    parts = [_written(name, value) for name, field in fields.items() for value in as_list(field)]
    boundary = hashlib.sha256(b"".join(parts)).hexdigest()[:32]
    line = b"--" + boundary.encode()
    return b"".join(b"%b\r\n%b\r\n" % (line, part) for part in parts) + line + b"--\r\n", boundary


def _parts(data: bytes, boundary: bytes, line_end: bytes) -> Iterator[_Part]:
    for part in data.split(boundary)[1:]:
        head, *rest = _BLANK_LINE.split(part, maxsplit=1)
        headers = head.decode(errors="replace")
        names = {key.lower(): quoted or bare for key, quoted, bare in _NAME.findall(headers)}
        if "name" in names:
            media_type = declared[1].lower() if (declared := _TYPE.search(headers)) else ""
            yield _Part(names["name"], names.get("filename"), media_type, b"".join(rest).removesuffix(line_end))


def _is_lost(part: _Part, sent: int | None, is_closed: bool) -> bool:
    """Whether a file cannot be trusted, in a body whose length is wrong or unknown."""
    if not part.filename:
        return False
    is_garbled = _REPLACEMENT in part.data or (sent is not None and files.plain_text(part.data) is None)
    return is_garbled or not (part.data and is_closed)


def _written(name: str, value: Json) -> bytes:
    head = f'Content-Disposition: form-data; name="{name.translate(_ESCAPES)}"'
    if not files.is_file(value):
        return f"{head}\r\n\r\n{text(value)}".encode(errors="replace")
    head += f'; filename="{text(value["filename"]).translate(_ESCAPES)}"'
    if media_type := text(value["media_type"]).translate(_ESCAPES):
        head += f"\r\nContent-Type: {media_type}"
    return f"{head}\r\n\r\n".encode(errors="replace") + files.bytes_of(text(value.get("content", "")))
