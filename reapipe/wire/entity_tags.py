"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class EntityTags(Dialect, frozen=True):
    pass
