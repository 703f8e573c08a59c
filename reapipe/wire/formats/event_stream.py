"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class EventStream(Dialect, frozen=True):
    pass
