"""What a user may not do, where a recording has several: touch another's row, or use a tool at all."""

from collections.abc import Iterator

from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.rows.drafts import TableDraft
from reapipe.model.exchange import USER
from reapipe.model.expressions import Column, Const, Expr, Input, apply
from reapipe.model.values import text

_POINTER = ("header", USER)
_CALLER = Input(_POINTER)
_EXEMPTION = 0.3
"""What it costs to suppose that a user is above a rule, as an administrator is."""
_ROLE = 0.5


def others_rows(subject: Subject) -> Iterator[Check]:
    """A row that names its user, and a caller who is another. Those who were seen to succeed so are exempt."""
    if _POINTER not in subject.endpoint.arguments:
        return
    for binding in (binding for binding in subject.endpoint.bindings if binding.in_path or binding is subject.target):
        for column, owner in _people(binding.table, binding.variable) if not binding.many else ():
            is_another = apply("and", binding.variable, apply("not", apply("eq", owner, _CALLER)))
            verdicts = subject.verdicts(Check("forbidden", is_another), [*subject.successes.values()])
            exempt = sorted(
                {call.sent(_POINTER) for call, found in zip(subject.successes, verdicts, strict=True) if found}
            )
            if any(call.sent(_POINTER) not in exempt for call in subject.successes) or _is_a_user(subject, owner):
                holds = apply("and", is_another, apply("not", _is_among(exempt))) if exempt else is_another
                yield Check("forbidden", holds, table=binding.table, column=column, doubt=_EXEMPTION * len(exempt))


def roles(subject: Subject, failure: Failure) -> Iterator[Check]:
    """A user whom this tool always refused."""
    if failure.call.status == 403 and isinstance(user := failure.call.sent(_POINTER), str):
        yield Check("forbidden", _is_among([user]), doubt=_ROLE)


def _people(table: TableDraft, row: Expr) -> Iterator[tuple[str, Expr]]:
    """Each text of a row, or of a row that it refers to, that could be a user's name."""
    for column in table.columns:
        if link := table.links.get(column):
            names = link.target.identifying
            yield from ((column, Column(link.target.name, name, table.follow(column, row))) for name in names)
        else:
            yield column, Column(table.name, column, row)


def _is_among(users: list[str]) -> Expr:
    return apply("lookup", _CALLER, Const(dict.fromkeys(users, True)), Const(False))


def _is_a_user(subject: Subject, owner: Expr) -> bool:
    """Whether a column holds users' names, though no owner's call shows it."""
    users = {call.sent(_POINTER) for call in subject.learning.timeline.calls}
    evaluate = subject.learning.compile(owner)
    return bool(subject.failed) and all(text(evaluate(scope)) in users for scope in subject.failed.values())
