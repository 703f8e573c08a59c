"""Expressions for what an answer may say about its page."""

from reapipe.learn import conventions
from reapipe.model import lexicon
from reapipe.model.expressions import Const, Expr, Get, If, Template, Var, apply

PAGE = Var("page")
"""The result of an operation's query."""

ROWS, MATCHED, FOLLOWING = (Get(PAGE, (name,)) for name in ("rows", "matched", "following"))
TOTAL, LIMIT, OFFSET = (Get(PAGE, (name,)) for name in ("total", "limit", "offset"))

_ZERO, _ONE, _NULL = Const(0), Const(1), Const(None)
_SIZE = apply("count", ROWS)
_END = apply("add", OFFSET, _SIZE)
_INDEX = apply("else", apply("floor", apply("divide", OFFSET, LIMIT)), _ZERO)
_NUMBER = apply("add", _INDEX, _ONE)
_NEXT = apply("add", _NUMBER, _ONE)
_PAGES = apply("else", apply("ceil", apply("divide", TOTAL, LIMIT)), _ONE)
_LAST_INDEX = apply("at_least", apply("subtract", _PAGES, _ONE), _ZERO)
_BACK = apply("at_least", apply("subtract", OFFSET, LIMIT), _ZERO)

MORE = apply("lt", _END, TOTAL)
_FULL = apply("eq", _SIZE, LIMIT)
_EARLIER = apply("gt", OFFSET, _ZERO)
_FILLED = apply("gt", _SIZE, _ZERO)
_FOUND = apply("gt", TOTAL, _ZERO)

_GATES = (MORE, _EARLIER, _FULL, _FILLED, _FOUND)

OWN_CURSOR = apply("base64", Template((Const("offset:"), _END)), Const("bare"))
"""What is handed out in place of a cursor that cannot be read."""

FACTS: tuple[tuple[Expr, str], ...] = (
    (TOTAL, "total count total_count total_items size"),
    (_END, "next_offset to end next_start next_skip"),
    (LIMIT, "limit per_page page_size size max_results take rows"),
    (_SIZE, "count size returned number_of_elements"),
    (OFFSET, "offset start skip from"),
    (_NUMBER, "page current_page"),
    (_INDEX, "page_index page number prev_page"),
    (_PAGES, "total_pages page_count"),
    (apply("at_least", _PAGES, _ONE), "pages last_page"),
    (MORE, "has_more has_next truncated"),
    (_EARLIER, "has_prev has_previous"),
    (apply("not", MORE), "is_last done"),
    (apply("not", _EARLIER), "is_first"),
    (apply("not", _FILLED), "empty"),
    (_FULL, "is_full has_more"),
    (If(MORE, _NEXT, _NULL), "next next_page"),
    (If(_EARLIER, _INDEX, _NULL), "prev previous prev_page previous_page"),
    (_NEXT, "next_page"),
    (apply("add", OFFSET, LIMIT), "next_offset"),
    (_BACK, "prev_offset"),
    (apply("subtract", _INDEX, _ONE), "prev_page"),
    (apply("add", OFFSET, _ONE), "from start_index"),
    (apply("subtract", _END, _ONE), "last_index"),
    (_LAST_INDEX, "last_page"),
    (apply("multiply", _LAST_INDEX, LIMIT), "last_offset"),
    (apply("at_least", apply("subtract", TOTAL, _END), _ZERO), "remaining"),
    (If(apply("gt", _INDEX, _ONE), _INDEX, _NULL), "previous_page"),
    (If(_BACK, _BACK, _NULL), "previous_offset"),
)
"""Each fact, the likeliest first, with the names that it often goes by."""


def gates(name: str) -> list[Expr]:
    """The conditions under which a page may show a link or a cursor of this name, the likeliest first."""
    return sorted(_GATES, key=lambda gate: gate != _EARLIER) if conventions.has(name, lexicon.FORMER) else [*_GATES]
