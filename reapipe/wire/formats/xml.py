"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class Xml(Dialect, frozen=True):
    pass
