"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class JsonApi(Dialect, frozen=True):
    pass
