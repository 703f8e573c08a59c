"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class Brackets(Dialect, frozen=True):
    pass
