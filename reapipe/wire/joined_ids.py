"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class JoinedIds(Dialect, frozen=True):
    pass
