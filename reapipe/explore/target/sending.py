"""Make a call of the live application, and keep it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from reapipe.episodes.loading import Served
from reapipe.explore.target.access import HEADER_NAME, HEADER_VALUE, Access
from reapipe.explore.target.address import Address
from reapipe.explore.target.caller import caller
from reapipe.explore.target.client import Client, message_of
from reapipe.explore.target.connection import Connection
from reapipe.explore.target.credentials import Credentials
from reapipe.explore.target.csrf import Tokens
from reapipe.explore.target.habits import Habits
from reapipe.explore.target.pace import Pace
from reapipe.explore.target.session import read_session
from reapipe.explore.target.stops import Stopped
from reapipe.explore.target.streaks import Streaks
from reapipe.explore.target.transcript import Transcript, open_transcript
from reapipe.model.exchange import USER, Invention, Record, Request
from reapipe.record.exchange import Exchange, Message
from reapipe.refusal import Refusal

_SOUND = Invention()
_FAILED_TIDYINGS = 3
"""After so many in a row, tidying gives up at once."""


class Target:
    """The live application, spelt as its capture is: requests and records name the recorded origin."""

    def __init__(
        self,
        access: Access,
        served: Served,
        transcript: Transcript,
        stage: str,
        sources: Sequence[Path],
        is_excluded: Callable[[Request], bool],
    ) -> None:
        self.user = caller(served, access.user, stage)
        """Whose calls these are, as each record's `reapipe-user` says."""
        self._transcript, self._streaks = transcript, Streaks()
        self._address, self._habits = Address(access.url, served), Habits(served)
        self._credentials = Credentials(access, self._address, self._habits)
        if access.session:
            _sign_in(self._credentials, access.session, sources, stage)
        self._tokens, self._pace = Tokens(self._habits, self._credentials), Pace(access.calls, access.rate)
        self.interrupted = self._pace.interrupted
        """Once it is set, nothing more is sent but for tidying."""
        self._connection = Connection(self._address.origin, access.timeout)
        self._client = Client(self._address, self._connection, self._pace, self._credentials, self._tokens, is_excluded)
        self._stop: Stopped | None = None
        self._failed_tidyings: list[Stopped] = []

    @property
    def sent(self) -> int:
        """Every HTTP request so far, with retries, tidying and the reads that fetched a CSRF token."""
        return self._pace.sent

    @property
    def left(self) -> int:
        """What remains of the budget."""
        return self._pace.left

    def reaches(self, request: Request) -> bool:
        """Whether a request can be sent: it is for this origin, stays beneath the target, and is fit for HTTP."""
        is_legal = all(HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(value) for name, value in request.headers)
        return is_legal and request.body.kind != "unknown" and self._address.holds(request)

    def send(self, request: Request, invented: Invention = _SOUND, *, tidying: bool = False) -> Record:
        """Make a call that `reaches` accepts. Once that has raised Stopped, only tidying is tried."""
        if not self.reaches(request):
            raise ValueError("The request does not reach the target.")
        if tidying:
            return self._tidy(request)
        if self._stop:
            raise self._stop
        try:
            record, seen = self._call(request, invented, tidying=False)
            self._watch(seen)
        except Stopped as stop:
            self._stop = stop
            raise
        return record

    def discard(self) -> None:
        """Keep none of the calls so far."""
        self._transcript.withdraw(everything=True)

    def har(self) -> Path:
        """A whole HAR of the calls so far."""
        return self._transcript.path

    def conceal(self, text: str) -> str:
        """The text without credentials."""
        return self._transcript.scrubbed(self._credentials.secrets.blanked(text))

    def describe(self, request: Request) -> str:
        """For example `GET http://localhost:3000/api/notes?page=2`."""
        return self.conceal(self._client.describe(request))

    def close(self) -> None:
        self._connection.close()

    def _tidy(self, request: Request) -> Record:
        if len(self._failed_tidyings) >= _FAILED_TIDYINGS:
            raise self._failed_tidyings[-1]
        try:
            record, _ = self._call(request, _SOUND, tidying=True)
        except Stopped as stop:
            self._failed_tidyings.append(stop)
            raise
        self._failed_tidyings.clear()
        self._transcript.confirm()
        return record

    def _call(self, request: Request, invented: Invention, *, tidying: bool) -> tuple[Record, Exchange]:
        settings = (pair for pair in self._credentials.settings.items() if pair[0] not in dict(request.headers))
        request = self._habits.completed(replace(request, headers=(*request.headers, *settings)))
        seen = self._client.call(request, tidying=tidying)
        notes = [echo.header for echo in self._tokens.echoes(request)] + ([(USER, self.user)] if self.user else [])
        request = replace(request, headers=(*request.headers, *notes))
        return self._transcript.add(request, replace(self._as_recorded(request, seen), invented=invented)), seen

    def _watch(self, seen: Exchange) -> None:
        try:
            self._streaks.note(seen)
        except Stopped:
            self._transcript.withdraw()
            raise
        if self._streaks.is_calm:
            self._transcript.confirm()

    def _as_recorded(self, request: Request, seen: Exchange) -> Exchange:
        """The exchange at the recorded origin, with the request as it was before it was given credentials."""
        address, hidden = self._address, self._credentials.secrets.replaced

        def body(data: bytes | None) -> bytes | None:
            return data and hidden(address.incoming(data.decode(errors="surrogateescape"))).encode(
                errors="surrogateescape"
            )

        sent, answer = message_of(request), seen.response
        return replace(
            seen,
            url=hidden(address.recorded_url(request)),
            request=Message(tuple((name, hidden(value)) for name, value in sent.headers), body(sent.body)),
            response=Message(
                tuple((name, hidden(address.incoming_header(value))) for name, value in answer.headers),
                body(answer.body),
            ),
        )


@contextmanager
def open_target(
    access: Access,
    served: Served,
    *,
    stage: str,
    out: Path | None = None,
    force: bool = False,
    sources: Sequence[Path] = (),
    is_excluded: Callable[[Request], bool] = lambda _: False,
) -> Iterator[Target]:
    """Get ready to call the application. Nothing is sent yet.

    `sources` are the files that the copy was made from. None may be `out`, and a HAR among them shows in which header a
    saved session's token travels. `is_excluded` bars the reads that would fetch a CSRF token.
    """
    kept = [*sources, *filter(None, [access.session])]
    with (
        open_transcript(served, out, stage=stage, force=force, sources=kept) as transcript,
        closing(Target(access, served, transcript, stage, sources, is_excluded)) as target,
    ):
        yield target


def _sign_in(credentials: Credentials, session: Path, sources: Sequence[Path], stage: str) -> None:
    try:
        credentials.add_session(read_session(session), sources)
    except OSError as error:
        raise Refusal(stage, "invalid_request", f"Cannot read the session {session}: {error.strerror}.") from None
    except ValueError as error:
        advice = "Sign in at the target and save the session again, or use --header-env."
        raise Refusal(stage, "invalid_request", f"Cannot use the session {session}. {error}", advice) from None
