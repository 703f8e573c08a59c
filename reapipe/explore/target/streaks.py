"""Tell an application that refuses everything from one that refuses a bad call."""

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import urlsplit

from reapipe.explore.target.connection import READS
from reapipe.explore.target.stops import Stopped
from reapipe.record.exchange import Exchange

_SIGN_IN = re.compile(
    r"(?<![a-z])(log[_-]?[io]n|sign[_-]?in|sso|saml|o?auth(2|orize|enticate)?|sessions?/new)(?![a-z])"
)
_CREDENTIALS = "Give credentials that are valid now, with --header-env, --param-env or --session."
_RIGHTS = "Check that the credentials are valid now and have the rights of the capture's user."
_HEALTH = "Check that it is running, and look in its log."


class Trouble(NamedTuple):
    limit: int
    """So many with no other kind of answer between end the run."""
    what: str
    advice: str


_UNAUTHORISED = Trouble(3, "401 Unauthorized", _CREDENTIALS)
_TO_SIGN_IN = Trouble(3, "a redirect to a sign-in page", _CREDENTIALS)
_TO_HTTPS = Trouble(3, "a redirect to https", "Give --target as https://.")
_DOWN = Trouble(3, "502, 503 or 504", _HEALTH)
# Some applications answer a bad call with one of these, and bad calls are sent on purpose.
_FORBIDDEN = Trouble(10, "403 Forbidden", _RIGHTS)
_FAILING = Trouble(10, "a server error (5xx)", _HEALTH)
_PAGE = Trouble(10, "a web page", f"Check that --target is the API's address. {_CREDENTIALS}")

_BY_STATUS = {401: _UNAUTHORISED, 403: _FORBIDDEN, 502: _DOWN, 503: _DOWN, 504: _DOWN}
_REFUSED_WRITES = 15


class Streaks:
    def __init__(self) -> None:
        self._troubles = Counter[Trouble]()
        self._refused_writes = 0
        """Counted apart, since reads may succeed between them."""

    @property
    def is_calm(self) -> bool:
        """Whether the last answer was of no kind that could end the run."""
        return not self._troubles

    def note(self, seen: Exchange) -> None:
        """Raises Stopped if this answer is one too many."""
        trouble = _trouble(seen)
        if seen.method not in READS:
            is_refused = trouble in (_UNAUTHORISED, _FORBIDDEN, _TO_SIGN_IN)
            self._refused_writes = self._refused_writes + 1 if is_refused else 0
        if trouble is None:
            self._troubles.clear()
            return
        self._troubles[trouble] += 1
        if self._troubles[trouble] >= trouble.limit:
            raise Stopped(
                f"The application answered {trouble.limit} calls in a row with {trouble.what}.", trouble.advice
            )
        if self._refused_writes >= _REFUSED_WRITES:
            raise Stopped(f"The application refused {_REFUSED_WRITES} writes in a row as not allowed.", _RIGHTS)


def _trouble(seen: Exchange) -> Trouble | None:
    if 300 <= seen.status < 400:
        location, url = seen.response.header("location").partition("?")[0], urlsplit(seen.url)
        secure = rf"https://\[?{re.escape(url.hostname or '')}]?(:\d+)?({re.escape(url.path)}|/)?"
        if url.scheme == "http" and re.fullmatch(secure, location):
            return _TO_HTTPS
        return _TO_SIGN_IN if _SIGN_IN.search(location.lower()) else None
    if seen.status == 200 and re.match(rb"\s*<(!doctype )?html", seen.response.body or b"", re.IGNORECASE):
        return _PAGE
    return _BY_STATUS.get(seen.status, _FAILING if seen.status >= 500 else None)
