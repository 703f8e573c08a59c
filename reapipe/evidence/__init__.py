"""Content-addressed results of the pipeline's stages."""

from reapipe.evidence.document import ID, VERSION, Evidence, is_evidence, read_evidence, seal

__all__ = ["ID", "VERSION", "Evidence", "is_evidence", "read_evidence", "seal"]
