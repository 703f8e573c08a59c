"""Make a call of the live application, and keep it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
from msgspec.structs import replace

from reapipe.capture.places import rewritten
from reapipe.episodes.http import content_of, media_type_of
from reapipe.episodes.loading import Served
from reapipe.explore.target.access import HEADER_NAME, HEADER_VALUE, Access
from reapipe.explore.target.address import FORWARDED_HOST, Address
from reapipe.explore.target.caller import caller
from reapipe.explore.target.connection import READS, Connection, NoAnswer
from reapipe.explore.target.pace import Pace, retry_after
from reapipe.explore.target.secrets import Secrets
from reapipe.explore.target.stops import Stopped, Unanswered
from reapipe.explore.target.streaks import Streaks
from reapipe.explore.target.transcript import Transcript, open_transcript
from reapipe.model.exchange import USER, Record, Request, Response
from reapipe.record.exchange import Exchange, Message


class Target:
    def __init__(self, access: Access, served: Served, transcript: Transcript, user: str | None) -> None:
        self.user, self._access, self._transcript = user, access, transcript
        self._address, self._pace = Address(access.url, served), Pace(access.calls, access.rate)
        self.interrupted = self._pace.interrupted
        self._connection = Connection(self._address.origin, httpx.Cookies(), access.timeout)
        self._streaks, self._secrets = Streaks(), Secrets()
        for secret in access.headers.values():
            self._secrets.add_header(secret.value)

    @property
    def sent(self) -> int:
        return self._pace.sent

    @property
    def left(self) -> int:
        return self._pace.left

    def reaches(self, request: Request) -> bool:
        is_legal = all(HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(value) for name, value in request.headers)
        return is_legal and request.body.kind != "unknown" and self._address.holds(request)

    def send(self, request: Request, *, tidying: bool = False) -> Record:
        if not self.reaches(request):
            raise ValueError("The request does not reach the target.")
        request = replace(request, headers=tuple(p for p in request.headers if p[0] not in (USER, FORWARDED_HOST)))
        moved = rewritten(Record(0, "", request, Response(0)), lambda _, text: self._address.outgoing(text)).request
        given = tuple((name, secret.value) for name, secret in self._access.headers.items())
        message = _message(replace(moved, headers=moved.headers + given))
        for attempt in range(4):
            self._pace.take_turn(tidying=tidying)
            try:
                seen = self._connection.exchange(request.method, self._address.url(moved), message)
            except NoAnswer as error:
                kind = Unanswered if error.was_sent else Stopped
                raise kind(f"{self.describe(request)} got no answer: {error.reason}.") from None
            if seen.status != 429 and not (seen.status == 503 and request.method in READS):
                break
            self._pace.hold_off(retry_after(seen.response) or 2**attempt)
        request = replace(request, headers=request.headers + (((USER, self.user),) if self.user else ()))
        headers = tuple((n, self._secrets.replaced(self._address.incoming_header(v))) for n, v in seen.response.headers)
        text = (seen.response.body or b"").decode(errors="surrogateescape")
        body = seen.response.body and self._secrets.replaced(self._address.incoming(text)).encode(
            errors="surrogateescape"
        )
        kept: Exchange = replace(
            seen, url=self._address.recorded_url(request), request=_message(request), response=Message(headers, body)
        )
        record = self._transcript.add(request, kept)
        if not tidying:
            self._streaks.note(seen)
        return record

    def har(self) -> Path:
        return self._transcript.path

    def conceal(self, text: str) -> str:
        return self._transcript.scrubbed(self._secrets.blanked(text))

    def describe(self, request: Request) -> str:
        return self.conceal(f"{request.method} {self._address.url(request)}")

    def close(self) -> None:
        self._connection.close()


@contextmanager
def open_target(
    access: Access,
    served: Served,
    *,
    stage: str,
    out: Path | None = None,
    force: bool = False,
    sources: Sequence[Path] = (),
) -> Iterator[Target]:
    user = caller(served, access.user, stage)
    with (
        open_transcript(served, out, stage=stage, force=force, sources=sources) as transcript,
        closing(Target(access, served, transcript, user)) as target,
    ):
        yield target


def _message(request: Request) -> Message:
    typed = () if request.body.kind == "empty" else (("content-type", media_type_of(request.body)),)
    return Message(request.headers + typed, content_of(request.body))
