"""Reading recordings. Every quirk of a format ends here, and so does every secret."""

from importlib import import_module
from typing import TYPE_CHECKING

from reapipe.capture.document import Capture, Notice
from reapipe.capture.limits import Limits

__all__ = [
    "Anonymiser",
    "Capture",
    "Limits",
    "Notice",
    "attachments",
    "is_stand_in",
    "mask_stand_ins",
    "merge",
    "read_capture",
]

if TYPE_CHECKING:
    from reapipe.capture.anonymising import Anonymiser
    from reapipe.capture.har import attachments, read_capture
    from reapipe.capture.merging import merge
    from reapipe.capture.standins import is_stand_in, mask_stand_ins
else:
    _HOMES = {
        "Anonymiser": "anonymising",
        "attachments": "har",
        "read_capture": "har",
        "merge": "merging",
        "is_stand_in": "standins",
        "mask_stand_ins": "standins",
    }

    def __getattr__(name: str) -> object:
        """Import on first use: a server that loads a bundle needs the document, but not the reader."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
