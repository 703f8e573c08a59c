"""Get an answer as a good client does: signed in, with fresh tokens, in turn, and trying again if that is safe."""

from collections.abc import Callable
from itertools import count, filterfalse

from msgspec.structs import replace

from reapipe.capture.bodies import content_of
from reapipe.capture.echoes import Echo
from reapipe.capture.places import rewritten
from reapipe.episodes.http import media_type_of
from reapipe.explore.target.address import Address
from reapipe.explore.target.connection import READS, Connection, NoAnswer
from reapipe.explore.target.credentials import Credentials
from reapipe.explore.target.csrf import Tokens, blames_token
from reapipe.explore.target.pace import Pace, retry_after
from reapipe.explore.target.stops import Stopped, Unanswered
from reapipe.model.exchange import Record, Request, Response
from reapipe.record.exchange import Exchange, Message
from reapipe.version import installed_version

_PASSING = (408, 502, 503, 504)
_RETRIES = 3
_SECONDS_TO_RECONNECT = 0.5


class Client:
    def __init__(
        self,
        address: Address,
        connection: Connection,
        pace: Pace,
        credentials: Credentials,
        tokens: Tokens,
        is_excluded: Callable[[Request], bool],
    ) -> None:
        self._address, self._connection, self._pace = address, connection, pace
        self._credentials, self._tokens, self._is_excluded = credentials, tokens, is_excluded
        self._sought: set[Echo] = set()
        self._defaults = {
            "accept": "*/*",
            "accept-encoding": "identity",
            "user-agent": f"reapipe/{installed_version()}",
        }

    def call(self, request: Request, *, tidying: bool) -> Exchange:
        """The exchange as it travelled, credentials and all. A call that is refused for a stale token is made again."""
        echoes = self._tokens.echoes(request)
        for echo in echoes if self._sought else (*echoes, *self._tokens.hidden):
            if not self._tokens.value(echo) and echo not in self._sought:
                self._fetch(echo, tidying)
        before = list(map(self._tokens.value, echoes))
        seen = self._persist(request, tidying)
        may_be_stale = seen.status == 403 or blames_token(seen)
        for echo, sent in zip(echoes, before, strict=True):
            if may_be_stale and self._tokens.value(echo) == sent:
                self._fetch(echo, tidying)
        # Transmission refuses with a 409 that brings the new token.
        if (may_be_stale or seen.status == 409) and list(map(self._tokens.value, echoes)) != before:
            seen = self._persist(request, tidying)
        if blames_token(seen) and (echoes or request.method not in READS):
            advice = "Save the session again, or give the token with --header-env or --param-env."
            raise Stopped(f"The application refused {self.describe(request)} for want of a valid CSRF token.", advice)
        return seen

    def describe(self, request: Request) -> str:
        return self._credentials.secrets.blanked(f"{request.method} {self._address.url(self._respelt(request))}")

    def _fetch(self, echo: Echo, tidying: bool) -> None:
        """Read the token's sources until one gives it. The first page may redirect to the one that does."""
        self._sought.add(echo)
        for source in filterfalse(self._is_excluded, filter(self._address.holds, self._tokens.sources(echo))):
            seen = self._persist(source, tidying)
            location = seen.response.header("location")
            if location and (onward := self._address.redirected(source, location)) and not self._is_excluded(onward):
                seen = self._persist(onward, tidying)
            if seen.status < 300 and self._tokens.value(echo):
                return

    def _persist(self, request: Request, tidying: bool) -> Exchange:
        """A write is sent again only if it never left, or was turned away by a rate limit."""
        is_read, may_reconnect = request.method in READS, True
        for retries in count():
            self._pace.take_turn(tidying=tidying)
            try:
                seen = self._exchange(request)
            except NoAnswer as error:
                if not may_reconnect or (error.was_sent and not is_read):
                    raise self._stop_for(request, error) from None
                may_reconnect = False
                self._pace.hold_off(_SECONDS_TO_RECONNECT)
                continue
            if seen.status != 429 and seen.status not in _PASSING:
                break
            asked = retry_after(seen.response)
            self._pace.hold_off(2**retries if asked is None else asked)
            if seen.status == 429 and retries >= _RETRIES:
                cause = f"The application answered one call {retries + 1} times with 429 Too Many Requests."
                raise Stopped(cause, "Run again later, with a lower --rate.")
            if seen.status != 429 and (retries >= _RETRIES or not is_read):
                break
        return seen

    def _exchange(self, request: Request) -> Exchange:
        whole = self._credentials.signed(self._tokens.filled(self._respelt(request)))
        defaults = self._defaults | self._as_from_a_page(request)
        headers = (*(pair for pair in defaults.items() if pair[0] not in dict(whole.headers)), *whole.headers)
        seen = self._connection.exchange(
            whole.method, self._address.url(whole), message_of(replace(whole, headers=headers))
        )
        self._credentials.hear(seen.url, seen.response.headers)
        self._tokens.hear(request, seen)
        return seen

    def _as_from_a_page(self, request: Request) -> dict[str, str]:
        """What a browser adds, and what an application that goes by cookies may check."""
        if not (self._tokens.are_used or self._credentials.has_session):
            return {}
        return {"referer": self._address.home} | ({} if request.method in READS else {"origin": self._address.origin})

    def _respelt(self, request: Request) -> Request:
        return rewritten(Record(0, "", request, Response(0)), lambda _, text: self._address.outgoing(text)).request

    def _stop_for(self, request: Request, error: NoAnswer) -> Stopped:
        if not error.was_sent:
            advice = "Check that it is running there."
            if "CERTIFICATE" in error.reason:
                advice = "For a private certificate authority, set SSL_CERT_FILE."
            return Stopped(f"Cannot connect to {self._address.origin}: {error.reason}.", advice)
        cause = f"{self.describe(request)} got no answer: {error.reason}."
        if request.method in READS:
            return Stopped(cause, "Check that the application is running, or raise --timeout.")
        return Unanswered(cause, "It may have been carried out, so it was not sent again. Look for what it wrote.")


def message_of(request: Request) -> Message:
    typed = () if request.body.kind == "empty" else (("content-type", media_type_of(request.body)),)
    return Message(request.headers + typed, content_of(request.body))
