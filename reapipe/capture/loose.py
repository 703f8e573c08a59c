"""Reading the members of a HAR entry, which recorders omit, null or give the wrong type."""

from urllib.parse import urljoin

from reapipe.jsontext import Json, well_formed
from reapipe.model.exchange import Pairs

_LARGEST = 1e15


def members(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def text(value: Json) -> str:
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, list):  # Polly.JS lists the values of a header
        return ", ".join(well_formed(item) for item in value if isinstance(item, str))
    return str(value) if type(value) in (int, float) else ""


def url(base: str, reference: str) -> str:
    """Where a reference leads, or nothing if it is no URL, as `//[host]/app.js` is not."""
    try:
        return urljoin(base, reference)
    except ValueError:
        return ""


def number(value: Json) -> float:
    """A size, status or duration; 0 when it is absent or absurd."""
    try:
        parsed = float(value)
    except (TypeError, ValueError, OverflowError):
        return 0.0
    return parsed if abs(parsed) < _LARGEST else 0.0


def named(value: Json) -> list[dict[str, Json]]:
    """A list of objects that have a name, also when given as one such object or as a map."""
    if isinstance(value, dict):
        return [value] if "name" in value else [{"name": name, "value": item} for name, item in value.items()]
    return [item for item in value if isinstance(item, dict) and "name" in item] if isinstance(value, list) else []


def pairs(value: Json) -> Pairs:
    return tuple((text(item["name"]), text(item.get("value"))) for item in named(value))


def headers(value: Json) -> Pairs:
    """Lower-case names, without the pseudo-headers of HTTP/2."""
    return tuple((name.lower(), item) for name, item in pairs(value) if not name.startswith(":"))
