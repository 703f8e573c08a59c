"""What browsers asked for and the copy could not give."""

import logging
from collections import Counter
from contextlib import suppress
from typing import Literal, NamedTuple

from reapipe import jsontext
from reapipe.jsontext import Json

MOST = 1000
_LONGEST = 300

_log = logging.getLogger(__name__)


class Gap(NamedTuple):
    kind: Literal["page", "asset", "call", "answer", "blocked"]
    method: str
    url: str
    """At its recorded origin, and without a query, which may hold what somebody typed."""
    reason: str
    tool: str | None = None


class Missing:
    def __init__(self, environment: str) -> None:
        self._environment = environment
        self._counts = Counter[Gap]()

    def note(self, gap: Gap) -> None:
        """Count it, and log it the first time."""
        gap = gap._replace(url=gap.url.partition("?")[0][:_LONGEST])
        if gap not in self._counts:
            if len(self._counts) >= MOST:
                return
            _log.warning("Missing from the copy", extra={"facts": {"name": self._environment, **gap._asdict()}})
        self._counts[gap] += 1

    def note_report(self, report: bytes) -> None:
        """A browser's report of an address that the page was kept from."""
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            self.note(Gap("blocked", "GET", str(jsontext.loads(report)["csp-report"]["blocked-uri"]), "other-host"))

    def listed(self) -> list[dict[str, Json]]:
        return [{"environment": self._environment, **gap._asdict(), "count": n} for gap, n in self._counts.items()]
