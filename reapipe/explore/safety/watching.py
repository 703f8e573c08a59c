"""Notice a read that changes the row which it shows, as opening a message marks it as read."""

from collections import Counter

from reapipe.explore.mirror import Outcome
from reapipe.tasks.expectations import RowId


class Watch:
    """A read is blamed if a row is not as it was last listed, and nothing but that read has touched it since."""

    def __init__(self) -> None:
        self.changing: set[str] = set()
        self.cleared: set[str] = set()
        """The reads that were tried on a new row, and left it as it was."""
        self._opened = Counter[str]()
        self._listed: dict[RowId, set[str]] = {}
        """Each row that no write has touched since a list showed it, with the tools that have opened it."""

    def is_due(self, tool: str) -> bool:
        """Whether to list a row again after this tool has opened it. That grows rarer as nothing is found."""
        self._opened[tool] += 1
        return tool not in self.cleared and self._opened[tool].bit_count() == 1

    def begin_again(self) -> None:
        """Rows may have changed for other reasons."""
        self._listed.clear()

    def note(self, tool: str, outcome: Outcome, *, writes: bool, lists: bool) -> dict[RowId, str]:
        """Gives each row that this call shows to have been changed, with the read to blame."""
        if writes:
            self.begin_again()
            return {}
        for row in outcome.shown if not lists else ():
            self._listed.get(row, set()).add(tool)
        blamed = {(row, opener) for row in outcome.corrected for opener in self._listed.get(row, ())}
        self.changing.update(opener for _, opener in blamed)
        if lists:
            self._listed |= {row: set() for row in outcome.shown}
        return dict(sorted(blamed))
