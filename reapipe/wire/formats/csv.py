"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class Csv(Dialect, frozen=True):
    pass
