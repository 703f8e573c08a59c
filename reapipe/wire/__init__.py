"""Dialects: every quirk of a protocol ends here, so that the learner and the engine see plain calls in JSON."""

from reapipe.wire.stack import Wire

__all__ = ["Wire"]
