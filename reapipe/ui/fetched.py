"""An asset on its way into the Evidence, with its body."""

import re
from typing import NamedTuple

from reapipe.ui.document import Asset

_DOCUMENT = re.compile(rb"<(!doctype|html|head|body)\b", re.IGNORECASE)
_TEXT_TYPE = re.compile(r"text/|script|json|xml")


class Fetched(NamedTuple):
    asset: Asset
    body: bytes | None
    """None if the recording lacks it."""
    started: float


def is_document(media_type: str, body: bytes | None) -> bool:
    """As opposed to a fragment of HTML that a script puts into one."""
    return "html" in media_type and bool(_DOCUMENT.search(body or b"", 0, 4096))


def is_text(media_type: str) -> bool:
    return bool(_TEXT_TYPE.search(media_type))


def as_text(body: bytes) -> str:
    """A body as a text that `as_bytes` turns back into the same bytes, whatever their encoding."""
    return body.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
