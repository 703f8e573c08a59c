"""Find the recorded asset that answers a request, or the shell that stands for a page."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from posixpath import commonpath, dirname
from urllib.parse import unquote, urlencode

from reapipe.model.exchange import Pairs
from reapipe.ui.document import Asset, Ui
from reapipe.ui.pages import is_sign_in


class Assets:
    def __init__(self, ui: Ui) -> None:
        self._at: dict[tuple[str, str], list[Asset]] = defaultdict(list)
        for asset in ui.assets:
            self._at[asset.method, unquote(asset.path)].append(asset)
        self._origin = ui.origin
        pages = [asset for asset in ui.assets if asset.kind != "file" and asset.origin == ui.origin]
        self._pages = sorted(pages, key=lambda page: is_sign_in(page.path))
        self._scripts = [a.path for a in ui.assets if a.origin == ui.origin and "script" in a.media_type]

    def find(self, method: str, origin: str, path: str, query: Pairs) -> Asset | None:
        """The one with most of this query. A page that shows data answers only for its own."""
        there = self._all_at(method, path)
        fitting = [a for a in there if a.origin == origin and (a.kind != "page" or set(a.query) == set(query))]
        return _nearest(fitting, query)

    def elsewhere(self, method: str, path: str, query: Pairs) -> Asset | None:
        """A style of another host may name a font as `/font.woff2`, which a browser then asks of the pages' origin."""
        there = self._all_at(method, path)
        return _nearest((a for a in there if a.origin != self._origin and a.kind == "file"), query)

    def shell(self, path: str) -> Asset | None:
        """Some applications have one for each route, so `/posts/7` gets that of `/posts/3` before that of `/posts`."""

        def likeness(shell: Asset) -> tuple[int, bool, int]:
            steps = list(zip(_steps(path), _steps(shell.path), strict=False))
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], steps)))
            is_as_long = len(_steps(path)) == len(_steps(shell.path))
            return min(shared, 1), is_as_long, sum(ours == theirs for ours, theirs in steps)

        return max((page for page in self._pages if page.kind == "shell"), key=likeness, default=None)

    def home(self) -> str | None:
        """Where an unrecorded `/` leads: to the folder that a shell lives in, or with no shell to the first page."""
        if not self.shell("/"):
            first = self._pages[0]
            return first.path + f"?{urlencode(first.query)}" * bool(first.query)
        folder = commonpath([*(page.path for page in self._pages), *map(dirname, self._scripts or ["/"])])
        return None if folder == "/" else f"{folder}/"

    def _all_at(self, method: str, path: str) -> list[Asset]:
        return self._at.get(("GET" if method == "HEAD" else method, unquote(path)), [])


def _nearest(assets: Iterable[Asset], query: Pairs) -> Asset | None:
    return min(assets, key=lambda asset: (len(set(asset.query) ^ set(query)), asset.status >= 300), default=None)


def _steps(path: str) -> list[str]:
    return list(filter(None, path.split("/")))
