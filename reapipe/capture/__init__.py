"""Reading recordings. Every quirk of a format ends here, and so does every secret."""

from reapipe.capture.document import Capture, Notice
from reapipe.capture.har import attachments, read_capture
from reapipe.capture.limits import Limits
from reapipe.capture.merging import merge

__all__ = ["Capture", "Limits", "Notice", "attachments", "merge", "read_capture"]
