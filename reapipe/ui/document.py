"""What `ui` Evidence holds, and the files that it names."""

import hashlib
from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple, Self

from msgspec import Meta, Struct

from reapipe.capture.document import Notice
from reapipe.capture.storage import Storage
from reapipe.evidence import Evidence
from reapipe.model.exchange import Pairs
from reapipe.refusal import Refusal

EVIDENCE_FILE, FOLDER = "ui.json", "ui"
LONG_POLL_SECONDS = 10
"""A read that twice took this long was waiting for news."""


class Asset(Struct, frozen=True, omit_defaults=True):
    """A recorded answer that no tool gives."""

    origin: str
    path: str
    query: Pairs = ()
    method: str = "GET"
    status: int = 200
    media_type: str = ""
    location: str = ""
    sha256: Annotated[str, Meta(pattern="^([0-9a-f]{64})?$")] = ""
    """Names the file of its body, if it has one."""
    kind: Literal["file", "page", "shell"] = "file"
    """A page is opened by a window. A shell is a page that shows nothing yet, and so can stand for any other."""


class Ui(Struct, frozen=True, omit_defaults=True):
    origin: str
    """That of the pages."""
    assets: tuple[Asset, ...]
    """Of two at one address, the first answers."""
    storage: Storage
    """What a signed-in browser holds."""
    token: str = ""
    """The stand-in of a credential that the page must have kept, where the recording does not say under which name."""
    told: dict[str, str] = {}
    """What else the sign-in answered, which the page may have kept beside that."""
    origins: dict[str, str] = {}
    """Every origin that leads to the copy, with the one that it stands for: itself, unless it is an alias."""
    api_origins: tuple[str, ...] = ()
    streams: tuple[str, ...] = ()
    """The paths of the event streams that never ended."""
    long_polls: tuple[tuple[str, ...], ...] = ()
    """The path of each, and then the names in its query."""
    waiting: tuple[str, ...] = ()
    """The parameters that only calls which were never answered had, such as the index of a blocking query."""
    warnings: tuple[Notice, ...] = ()


class Interface(NamedTuple):
    """A `Ui` with the bodies of its assets."""

    id: str
    ui: Ui
    bodies: dict[str, bytes]
    """By SHA-256."""

    @classmethod
    def of(cls, evidence: Evidence, read: Callable[[str], bytes]) -> Self:
        """`read` gives a file by its path beside the Evidence."""
        ui = evidence.result_as(Ui)
        bodies = {name: read(file_of(name)) for name in {asset.sha256 for asset in ui.assets} - {""}}
        for name in (name for name, body in bodies.items() if name_of(body) != name):
            cause = f"{file_of(name)} was changed after it was made: its name does not match its content."
            raise Refusal("authenticate", "invalid_request", cause, "Build it again from the capture.")
        return cls(evidence.id, ui, bodies)


def name_of(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest() if body else ""


def file_of(name: str) -> str:
    return f"{FOLDER}/{name}"
