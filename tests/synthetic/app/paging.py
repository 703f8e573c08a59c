"""The ways of cutting a list into pages."""

import base64
import json
import math

from tests.synthetic.app.calls import Page
from tests.synthetic.app.errors import ApiError


class Unpaged:
    size = position = None
    position_type = "String"

    def __init__(self, rng, *, odd):
        self.total = rng.choice(["tally", "overall"] if odd else ["total", "count", "total_count", "total_items"])

    def sized(self, size):
        return {}

    def cut(self, rows, params, present):
        return Page([present(row) for row in rows], {}, len(rows))


class Paged(Unpaged):
    """A subclass says how a position is written, and what the answer tells about it."""

    names = odd_names = ()

    def __init__(self, rng, *, odd):
        super().__init__(rng, odd=odd)
        self.size, self.position = rng.choice(self.odd_names if odd else self.names)
        self.default_size = rng.choice([10, 25, 50])

    def sized(self, size):
        return {self.size: size}

    def cut(self, rows, params, present):
        size = params.get(self.size, self.default_size)
        start = self.start(rows, params[self.position], size) if self.position in params else 0
        following = self.write(rows, start + size, size) if start + size < len(rows) else None
        return Page(
            [present(row) for row in rows[start : start + size]],
            self.facts(len(rows), start, size, following),
            len(rows),
            None if following is None else {**params, self.position: following},
            self.preceding(rows, params, start, size),
        )

    def preceding(self, rows, params, start, size):
        return None


class Offsets(Paged):
    names = (("limit", "offset"), ("take", "skip"), ("max_results", "start_at"), ("rows", "start"))
    odd_names = (("portion", "passing"), ("how_many", "ahead"))
    position_type = "Int"

    def start(self, rows, position, size):
        return position

    def write(self, rows, start, size):
        return start

    def facts(self, total, start, size, following):
        return {self.total: total, self.position: start, self.size: size}

    def preceding(self, rows, params, start, size):
        return {**params, self.position: self.write(rows, max(0, start - size), size)} if start else None


class Pages(Offsets):
    names = (("per_page", "page"), ("page_size", "page"), ("limit", "page"), ("size", "page_number"))
    odd_names = (("helping", "leaf"), ("chunk", "sheet"))
    strict = False

    def __init__(self, rng, *, odd):
        super().__init__(rng, odd=odd)
        self.first = rng.choice([1, 1, 1, 0])
        self.extra = rng.choice(["total_pages", "has_next", "next_page"])

    def start(self, rows, position, size):
        start = (position - self.first) * size
        if self.strict and start >= max(len(rows), 1):
            raise ApiError("no_page", value=position)
        return start

    def write(self, rows, start, size):
        return start // size + self.first

    def facts(self, total, start, size, following):
        extras = {"total_pages": math.ceil(total / size), "has_next": following is not None, "next_page": following}
        page = self.write((), start, size)
        return {self.total: total, self.position: page, self.size: size, self.extra: extras[self.extra]}


class Cursors(Paged):
    names = (("limit", "cursor"), ("page_size", "page_token"), ("max_items", "marker"))
    odd_names = (("portion", "trail"), ("chunk", "onward"))

    def __init__(self, rng, *, odd):
        super().__init__(rng, odd=odd)
        self.before, self.after = rng.choice([('{"offset":', "}"), ('{"v":1,"skip":', "}"), ("o=", "")])

    def start(self, rows, position, size):
        return json.loads(base64.b64decode(position).decode().removeprefix(self.before).removesuffix(self.after))

    def write(self, rows, start, size):
        return base64.b64encode(f"{self.before}{start}{self.after}".encode()).decode()

    def facts(self, total, start, size, following):
        return {f"next_{self.position}": following}


class Keyset(Paged):
    names = (("limit", "starting_after"), ("count", "after_id"))
    odd_names = (("helping", "beyond"), ("how_many", "past"))

    def start(self, rows, position, size):
        return [row.key for row in rows].index(position) + 1

    def write(self, rows, start, size):
        return rows[start - 1].key

    def facts(self, total, start, size, following):
        return {"has_more": following is not None}


class Relay(Cursors):
    names = odd_names = (("first", "after"),)

    def __init__(self, rng, *, odd):
        super().__init__(rng, odd=odd)
        self.before, self.after = "arrayconnection:", ""

    def start(self, rows, position, size):
        return super().start(rows, position, size) + 1

    def write(self, rows, start, size):
        return super().write(rows, start - 1, size)

    def facts(self, total, start, size, following):
        last = self.write((), min(start + size, total), size) if start < total else None
        return {"total_count": total, "page_info": {"has_next_page": following is not None, "end_cursor": last}}


PAGINGS = {"none": Unpaged, "pages": Pages, "offset": Offsets, "cursor": Cursors, "keyset": Keyset, "relay": Relay}
