"""How many of its capture's own calls a copy reproduces. The judge counts them, and a build stores the count."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from reapipe.model.coverage import Coverage
from reapipe.model.exchange import Ordinal

POOR_BELOW = 80
"""A copy that reproduces a lower percentage of its calls is a poor one."""


class Count(Struct, frozen=True):
    calls: int = 0
    reproduced: int = 0
    replays: int = 0
    """How many of the reproduced calls were answered with a recording, which shows nothing of what was learned."""

    @property
    def percent(self) -> float:
        return 100 * self.reproduced / max(self.calls, 1)


class Reproduction(Count, frozen=True):
    """The count over all calls, and the count for each tool that has a judged call."""

    tools: dict[str, Count] = {}
    inexact: dict[str, Ordinal] = {}
    """The tools that are at fault in a difference or reproduce no call, each with the first record that shows it."""

    @property
    def is_poor(self) -> bool:
        return self.calls > 0 and self.percent < POOR_BELOW

    @property
    def headline(self) -> str:
        """The sentence that leads every account of a copy."""
        if not self.calls:
            return "None of the capture's calls can be judged, so nothing is known of this copy."
        calls = f"{self.calls:,} API call{'s' * (self.calls != 1)}"
        figure = f"reproduces {self.reproduced:,} of the capture's {calls} ({self.percent:.1f}%)"
        replays = f", {self.replays:,} of them only by replaying a recording" if self.replays else ""
        return f"{'This is a poor copy: it' if self.is_poor else 'The copy'} {figure}{replays}."

    def of(self, tool: str) -> Count:
        return self.tools.get(tool, Count())

    def standing(self, coverage: Iterable[Coverage]) -> dict[str, Coverage]:
        """The coverage by tool, with `inexact` in place of `state` where these calls show it."""
        return {entry.tool: self._standing(entry) for entry in coverage}

    def _standing(self, entry: Coverage) -> Coverage:
        if entry.source not in ("state", "rule") or entry.tool not in self.inexact:
            return entry
        return replace(entry, source="inexact", reason="differs", contradicted_by=self.inexact[entry.tool])
