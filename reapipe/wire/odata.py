"""Not written yet: it never bids."""

from reapipe.wire.dialect import Dialect


class ODataKeys(Dialect, frozen=True):
    pass


class OData(Dialect, frozen=True):
    pass
