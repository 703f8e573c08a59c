"""An application that answers 200 to everything, and tells failure by a code: `{"code": 40401, "data": null}`."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.values import is_scalar, text
from reapipe.model.words import normal
from reapipe.wire.dialect import Dialect, members_of
from reapipe.wire.sightings import id_of

_FAILED = 400
"""The status that the model gives these failures."""


class StatusInBody(Dialect, frozen=True):
    member: str
    success: tuple[str, ...]
    """The commonest code, and those that mean success by convention."""
    plain: tuple[str, ...] = ()
    """The codes that came with a status of 400 of their own."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        """Nearly every answer must have the code, and each with an unusual one must be a complaint."""
        answers = [
            members_of(r.response) for r in records if r.response.status == 200 and r.response.body.kind == "json"
        ]
        counts = Counter(name for body in answers if id_of(body) is None for name in body if is_scalar(body[name]))
        for member in (name for name in counts if normal(name) in lexicon.RESULT_CODES):
            codes = Counter(text(body[member]) for body in answers if member in body)
            usual = codes.most_common(1)[0][0]
            good = {code for code in codes if code == usual or code in lexicon.SUCCESS_CODES}
            failures = [body for body in answers if member in body and text(body[member]) not in good]
            if counts[member] >= 0.9 * len(answers) and failures and all(map(_is_complaint, failures)):
                plain = {text(members_of(r.response).get(member)) for r in records if r.response.status == _FAILED}
                return cls(member, tuple(sorted(good)), tuple(sorted(plain)))
        return None

    def results(self, request: Request, response: Response) -> list[Response]:
        return [
            replace(response, status=_FAILED) if response.status == 200 and self._has_failed(response) else response
        ]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        (result,) = results
        return replace(result, status=200) if result.status == _FAILED and self._has_failed(result) else result

    def _has_failed(self, response: Response) -> bool:
        code = members_of(response).get(self.member)
        return is_scalar(code) and text(code) not in (*self.success, *self.plain)


def _is_complaint(body: dict[str, Json]) -> bool:
    """Whether an answer has no row, and has a message or a null where its data would be."""
    is_sentence = any(normal(name) in lexicon.RESULT_CODES and " " in text(code) for name, code in body.items())
    has_message = None in body.values() or any(normal(name).endswith(lexicon.MESSAGES) for name in body)
    has_row = any(isinstance(part, dict) and id_of(part) is not None for part in body.values())
    return is_sentence or (has_message and not has_row)
