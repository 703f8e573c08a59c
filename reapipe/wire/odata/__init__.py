"""OData, versions 2 and 4, in JSON."""

from reapipe.wire.odata.convention import OData
from reapipe.wire.odata.keys import ODataKeys

__all__ = ["OData", "ODataKeys"]
