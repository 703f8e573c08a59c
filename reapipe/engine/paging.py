"""Cut a page from the rows that a request matched."""

from reapipe.engine.formulas import Compile
from reapipe.engine.listings.listing import Listing
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model.comparisons import TESTS
from reapipe.model.expressions import Expr, Paging
from reapipe.model.values import Row, is_blank, number, text


class Pager:
    def __init__(self, compile: Compile, paging: Paging) -> None:
        self._paging, self._limit, self._offset = paging, compile(paging.limit), compile(paging.offset)
        self._after, self._anchor = compile(paging.after), compile.formula(paging.anchor)

    def __call__(self, scope: Scope, rows: list[Row], listing: Listing | None = None) -> Json:
        """With a listing, `rows` are only its witnesses."""
        asked = number(self._limit(scope))
        limit = None if asked is None or asked < 0 else int(asked)
        offset = max(0, int(number(scope.within("limit", limit, self._offset)) or 0))
        offset += self._passed(scope, rows, listing)
        total = listing.total if listing else len(rows)
        end = total if limit is None else offset + limit
        page: dict[str, Json] = {"limit": limit, "offset": offset, "total": total}
        if listing:
            page["following"] = next(iter(listing.between(end, end + 1)), None)
            return _Page(page, listing, {"rows": (offset, end), "matched": (0, total)})
        return page | {"rows": rows[offset:end], "following": rows[end] if end < total else None, "matched": rows}

    def anchor(self, scope: Scope) -> Expr | None:
        """What the request's cursor names a row by, if it has one."""
        return None if is_blank(self._after(scope)) else self._paging.anchor

    def _passed(self, scope: Scope, rows: list[Row], listing: Listing | None) -> int:
        """How many rows a cursor leaves behind, even if the row that it names has gone."""
        if is_blank(after := self._after(scope)):
            return 0
        anchors = self._anchors(scope, rows)
        if listing:
            if (place := listing.place_of(text(after))) is not None:
                return place + (not self._paging.inclusive)
            anchors = self._anchors(scope.having(), listing.between(0, listing.total))
        if text(after) in anchors:
            return anchors.index(text(after)) + (not self._paging.inclusive)
        descending = len(anchors) > 1 and TESTS["gt"](anchors[0], anchors[-1])
        return sum(TESTS["gt" if descending else "lt"](anchor, after) for anchor in anchors)

    def _anchors(self, scope: Scope, rows: list[Row]) -> list[str]:
        return [text(self._anchor(scope, row)) for row in rows]


class _Page(dict[str, Json]):
    """Its lists of rows are made only if the answer uses them, since it may give just a count."""

    def __init__(self, members: dict[str, Json], listing: Listing, ranges: dict[str, tuple[int, int]]) -> None:
        super().__init__(members)
        self._listing, self._ranges = listing, ranges

    def get(self, name: str, default: Json = None, /) -> Json:
        if name in self._ranges and name not in self:
            self[name] = self._listing.between(*self._ranges[name])
        return super().get(name, default)
