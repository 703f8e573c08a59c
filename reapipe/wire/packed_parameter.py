"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class PackedParameter(Dialect, frozen=True):
    pass
