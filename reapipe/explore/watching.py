"""Notice a read that changes the row which it shows, as opening a message marks it as read."""

from collections import Counter

from reapipe.explore.mirror import News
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

    def note(self, tool: str, news: News, *, writes: bool, lists: bool) -> None:
        if writes:
            self._listed.clear()
            return
        for row in news.shown if not lists else ():
            self._listed.get(row, set()).add(tool)
        self.changing.update(opener for row in news.corrected for opener in self._listed.get(row, ()))
        if lists:
            self._listed |= {row: set() for row in news.shown}
