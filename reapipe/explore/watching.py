"""Notice a read that changes the row which it shows, as opening a message marks it as read."""

from reapipe.explore.mirror import News
from reapipe.tasks.expectations import RowId


class Watch:
    """A read is blamed if a row is not as it was last listed, and nothing but that read has touched it since."""

    def __init__(self) -> None:
        self.changing: set[str] = set()
        self._listed: dict[RowId, set[str]] = {}
        """Each row that no write has touched since a list showed it, with the tools that have opened it."""

    def note(self, tool: str, news: News, *, writes: bool, lists: bool) -> None:
        if writes:
            self._listed.clear()
        elif lists:
            self.changing.update(tool for row in news.corrected for tool in self._listed.get(row, ()))
            self._listed |= {row: set() for row in news.shown}
        else:
            for row in news.shown:
                self._listed.get(row, set()).add(tool)
