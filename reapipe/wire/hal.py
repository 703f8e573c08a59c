"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class Hal(Dialect, frozen=True):
    pass
