"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class PostgREST(Dialect, frozen=True):
    pass
