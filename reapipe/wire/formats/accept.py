"""What an `Accept` header prefers."""

from reapipe.model.exchange import Request
from reapipe.model.values import number
from reapipe.wire.slots import Slot

ACCEPT = Slot("header", "accept")


def preferences(request: Request) -> list[str]:
    """The media types that a request accepts, the most wanted first. Ranges such as `*/*` choose nothing."""
    weights: dict[str, float] = {}
    for item in (ACCEPT.value(request) or "").lower().split(","):
        media_type, *parameters = map(str.strip, item.split(";"))
        stated = next((number(each[2:]) for each in parameters if each.startswith("q=")), None)
        if media_type and "*" not in media_type and stated != 0:
            weights.setdefault(media_type, stated or 1)
    return sorted(weights, key=lambda media_type: -weights[media_type])
