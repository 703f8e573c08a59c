"""An error that a dialect gives by itself, in the words that the application was recorded using."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Record, Response
from reapipe.model.values import text


class Failure(Struct, frozen=True, omit_defaults=True):
    response: Response
    varies: bool = False
    """Whether its words depend on the call."""

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self | None:
        """Words with a number in them, other than the status, are taken to be about one call."""
        if not records:
            return None
        first, *others = (replace(record.response, headers=()) for record in records)
        words = text(first.body.value).replace(str(first.status), "")
        return cls(first, any(other != first for other in others) or any(map(str.isdigit, words)))

    def answer(self, *doubts: Doubt) -> Answer:
        if self.varies:
            doubts += (Doubt("assumed", "the error is worded as it was for another call", ("",)),)
        return Answer(self.response, "state", doubts=doubts)
