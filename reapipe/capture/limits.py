"""How much a capture may hold, and how reading it is refused."""

from msgspec import Struct

from reapipe.refusal import Refusal

MIB = 1 << 20
GIB = 1 << 30

EXPORT_AGAIN = "Export it again as a HAR with content: in a browser, from the Network panel of the developer tools."


class Limits(Struct, frozen=True):
    file_bytes: int = 4 * GIB
    decompressed_bytes: int = 4 * GIB
    entry_bytes: int = 128 * MIB
    entries: int = 1_000_000
    records: int = 200_000
    kept_bytes: int = 512 * MIB
    """All the bodies that are kept, together."""
    body_bytes: int = 64 * MIB
    """One body. Past this and the limits below, the body is unknown and reading goes on."""
    opaque_body_bytes: int = 4 * MIB
    """One uploaded file, or one request body that is neither JSON nor of a type that holds rows."""
    download_bytes: int = 128 * MIB
    """All the large downloads, together."""
    nesting: int = 100


def exceeded(what: str) -> Refusal:
    advice = "Record a shorter session, or filter the export to the API's calls."
    return Refusal("inspect", "resource_constraint", f"{what}.", advice)


def unreadable(what: str, advice: str = EXPORT_AGAIN) -> Refusal:
    return Refusal("inspect", "invalid_request", f"{what}.", advice)
