"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class JsonLines(Dialect, frozen=True):
    pass
