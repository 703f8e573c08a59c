"""Content-addressed results of the pipeline's stages."""

from reapipe.evidence.document import VERSION, Evidence, is_evidence, read_evidence, seal

__all__ = ["VERSION", "Evidence", "is_evidence", "read_evidence", "seal"]
