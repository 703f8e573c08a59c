"""Reading recordings. Every quirk of a format ends here, and so does every secret."""

from reapipe.capture.document import Capture, Notice
from reapipe.capture.har import attachments, read_capture
from reapipe.capture.limits import Limits
from reapipe.capture.merging import merge
from reapipe.capture.standins import is_stand_in, mask_stand_ins

__all__ = ["Capture", "Limits", "Notice", "attachments", "is_stand_in", "mask_stand_ins", "merge", "read_capture"]
