"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class UpdateOperators(Dialect, frozen=True):
    pass
