"""Content-addressed results of the pipeline's stages, and the cache that holds them."""

from reapipe.evidence.document import VERSION, Evidence, is_evidence, read_evidence, seal
from reapipe.evidence.store import DamagedEntry, Store

__all__ = ["VERSION", "DamagedEntry", "Evidence", "Store", "is_evidence", "read_evidence", "seal"]
