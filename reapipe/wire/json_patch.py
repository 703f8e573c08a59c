"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class JsonPatch(Dialect, frozen=True):
    pass
