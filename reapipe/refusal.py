"""The one error that users see."""

from typing import Literal

Code = Literal["invalid_request", "unsupported_target", "resource_constraint", "configuration_invalid", "cancelled"]


class Refusal(Exception):
    """Work that reapipe declined: the stage, the cause and what to do next."""

    def __init__(self, stage: str, code: Code, cause: str, advice: str = "") -> None:
        super().__init__(stage, code, cause, advice)
        self.stage, self.code, self.cause, self.advice = stage, code, cause, advice

    def __str__(self) -> str:
        return f"{self.stage}: {self.code}: {self.cause} {self.advice}".rstrip()
