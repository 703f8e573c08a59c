"""Give each list the paging, sorting and filters that the capture shows only on its siblings."""

from collections.abc import Sequence

from msgspec.structs import replace

from reapipe.learn.context import LearningContext
from reapipe.learn.outlines import DraftModel
from reapipe.learn.priors.named_filters import is_search, search_by_label
from reapipe.learn.priors.siblings import with_siblings
from reapipe.learn.reads.controls import Controls, inputs_in, term_of
from reapipe.learn.reads.paging import default_limit, paged_limit
from reapipe.learn.reads.queries import Draft, choose_paging
from reapipe.model.expressions import (
    Absent,
    Column,
    Const,
    Expr,
    Input,
    Items,
    Paging,
    Rule,
    Sorting,
    apply,
    substitute,
)
from reapipe.model.inputs import dotted


def sibling_sorting(model: DraftModel) -> None:
    for draft, siblings in with_siblings(model.lists):
        for other in siblings:
            _borrow_sorting(draft, other)


def sibling_filters(model: DraftModel) -> None:
    for draft, siblings in with_siblings(model.lists):
        for other in siblings:
            _borrow_filters(draft, other)


def sibling_paging(model: DraftModel) -> None:
    for draft, siblings in with_siblings(model.lists):
        _borrow_paging(model.learning, draft, siblings)


def _is_free(draft: Draft, part: object) -> bool:
    """Whether a list has no use of its own for the parameters that another's expression reads."""
    return all(p[0] != "path" and dotted(p) not in draft.query.parameters for p in inputs_in(part))


def _borrow_sorting(draft: Draft, other: Draft) -> None:
    ours, theirs = draft.query.sorting, other.query.sorting
    if isinstance(ours.by, Absent) and _is_free(draft, theirs.by):
        ours = replace(ours, by=theirs.by, style=replace(ours.style, descending=theirs.style.descending))
    elif more := [key for key in _keys_in(theirs.by) if not isinstance(key, Absent) and _is_free(draft, key)]:
        ours = replace(ours, by=Items((*_keys_in(ours.by), *more)))
    if isinstance(ours.direction, Absent) and _is_free(draft, theirs.direction):
        ours = replace(ours, direction=theirs.direction)
    if other.table is draft.table:
        ours = replace(ours, named=theirs.named | ours.named)
    draft.query = replace(draft.query, sorting=_in_style(ours, theirs))
    draft.take({dotted(pointer): "other" for pointer in inputs_in((ours.by, ours.direction))})


def _keys_in(by: Expr) -> tuple[Expr, ...]:
    return by.items if isinstance(by, Items) else (by,)


def _in_style(ours: Sorting, theirs: Sorting) -> Sorting:
    """One application compares texts and places nulls in one way."""
    style = ours.style
    if style.collation == "binary":
        style = replace(style, collation=theirs.style.collation)
    if style.nulls == "low":
        style = replace(style, nulls=theirs.style.nulls)
    return replace(ours, style=style)


def _borrow_filters(draft: Draft, other: Draft) -> None:
    if draft.filters is None or other.filters is None:
        return
    sieve, rules = draft.filters.sieve, dict[str, Rule]()
    for name, theirs in other.filters.meanings.items():
        if name not in other.filters.unexplained and (ours := sieve.adopted(theirs)):
            rules[name] = sieve.rule(ours)
        elif theirs.fields and is_search(name) and (rule := search_by_label(draft.table)):
            rules[name] = rule
    fields = {name.partition(" ")[0] for name in rules}
    roles = {
        name: role
        for name, role in other.query.parameters.items()
        if not name.startswith("path.") and (role == "expression" or (role == "term" and term_of(name).field in fields))
    }
    aliases = other.query.fields if other.table is draft.table else {}
    draft.query = replace(draft.query, rules=rules | draft.query.rules, fields=aliases | draft.query.fields)
    draft.take(roles)


def _borrow_paging(learning: LearningContext, draft: Draft, siblings: Sequence[Draft]) -> None:
    """The sibling that shows most of paging comes first, and its way stands unless this list's own pages refute it."""
    limit = next(filter(None, (default_limit(other.query.paging) for other in (draft, *siblings))), None)
    fitting = [other for other in siblings if _extends(other.controls, draft)]
    lender = max(fitting, key=lambda other: (sum(map(bool, other.controls)), other.later_pages), default=None)
    if lender and (lender.controls != draft.controls or lender.later_pages > draft.later_pages):
        draft.controls = lender.controls
        draft.take({dotted(pointer): "other" for pointer in lender.controls if pointer})
        choose_paging(learning, draft, _sized(_ported(lender, draft, limit), siblings), limit)
    elif limit != default_limit(draft.query.paging):
        choose_paging(learning, draft, (), limit)
    elif len(sized := _sized([draft.query.paging], siblings)) > 1:
        choose_paging(learning, draft, sized, limit)


def _sized(pagings: list[Paging], siblings: Sequence[Draft]) -> list[Paging]:
    """Some pagings, led by one with the size that a sibling's pages have when only their number is sent."""
    first, size = pagings[0], next(filter(None, (paged_limit(other.query.paging) for other in siblings)), None)
    if size is None or paged_limit(first) or default_limit(first):
        return pagings
    return [replace(first, limit=apply("else", first.limit, size)), *pagings]


def _extends(theirs: Controls, draft: Draft) -> bool:
    """Whether another list's controls are this one's, and perhaps more."""
    ours, offered = set(filter(None, draft.controls)), set(filter(None, theirs))
    alike = ours <= offered and draft.controls.limit in (None, theirs.limit)
    return bool(offered) and alike and all(_is_free(draft, Input(pointer)) for pointer in offered - ours)


def _ported(lender: Draft, draft: Draft, limit: int | None) -> list[Paging]:
    """A sibling's paging over this list's table, with this list's default limit."""
    paging = lender.query.paging
    if isinstance(paging.anchor, Column):
        name = paging.anchor.name if paging.anchor.name in draft.table.columns else draft.table.key[-1]
        paging = replace(paging, anchor=Column(draft.table.name, name))
    if (theirs := default_limit(paging)) != limit:
        size = (
            substitute(paging.limit, Const(theirs), Const(limit))
            if theirs
            else apply("else", paging.limit, Const(limit))
        )
        return [replace(paging, limit=size), paging]
    return [paging]
