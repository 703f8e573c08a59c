"""The one error that users see."""

import errno
from typing import Literal

Code = Literal["invalid_request", "unsupported_target", "resource_constraint", "configuration_invalid", "cancelled"]

_NO_ROOM = "Make room, or write to another disk."
_SHORTAGES = dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _NO_ROOM)
_SHORTAGES |= dict.fromkeys((errno.EMFILE, errno.ENFILE, errno.ENOMEM), "Close other programs, or raise the limit.")


class Refusal(Exception):
    """Work that reapipe declined: the stage, the cause and what to do next."""

    def __init__(self, stage: str, code: Code, cause: str, advice: str = "") -> None:
        super().__init__(stage, code, cause, advice)
        self.stage, self.code, self.cause, self.advice = stage, code, cause, advice

    def __str__(self) -> str:
        return f"{self.stage}: {self.code}: {self.cause} {self.advice}".rstrip()


def file_refusal(stage: str, what: str, error: OSError, advice: str = "", aftermath: str = "") -> Refusal:
    """For a failed write, such as "Cannot write a.har". A full disk is no fault of the request.

    `aftermath` says what was saved.
    """
    code: Code = "invalid_request"
    if error.errno in _SHORTAGES:
        code, advice = "resource_constraint", _SHORTAGES[error.errno]
    return Refusal(stage, code, f"{what}: {error.strerror or error}.", f"{advice} {aftermath}".strip())
