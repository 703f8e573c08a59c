"""Learn the answer to a fault, with the request's values filled in."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from reapipe.jsontext import Json
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.rewording import naming_sent_type
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.operands import binding_operands
from reapipe.learn.search import search
from reapipe.learn.search.problems import Context, Example, Fit, Operand
from reapipe.model import lexicon
from reapipe.model.expressions import Const, Expr, Input, Items, Object, Template, apply, rewrite
from reapipe.model.inputs import name_of
from reapipe.model.program import View
from reapipe.model.values import ABSENT, IDENTITY, Pointer, is_blank, is_scalar, same, text

_MOST_EXAMPLES = 12
_MOST_WITNESSES = 100
_DEEPEST = 10

# What it costs to explain a part of an answer by each sort of value.
_CULPRIT = 0.8
_FACT = 0.85
_URL = 0.9
_KEY = 1.0
_BYSTANDER = 1.2
_FARTHEST = 1.9


class Wording:
    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._failures = [failure for subject in subjects for failure in subject.failures[:_MOST_EXAMPLES]]

    def view(self, subject: Subject, check: Check, failures: Sequence[Failure]) -> View:
        failures = failures[:_MOST_EXAMPLES]
        examples = [Example(failure.scope, failure.call) for failure in failures]
        context = subject.learning.context(examples, self._operands(subject, check, failures[0]))
        response = failures[0].call.record.response
        recorded = [dict(failure.call.record.response.headers) for failure in failures]
        fits = {name: _fit(context, name, [found.get(name, ABSENT) for found in recorded]) for name in recorded[0]}
        headers = tuple((name, fit.expr) for name, fit in fits.items() if not fit.wrong)
        body = _part(context, check, (), [failure.answer for failure in failures])
        body = _with_row_keys(body, subject, failures[0])
        if check.fault == "wrong-type":
            body = naming_sent_type(body, check, failures[0].call.sent(check.pointer), failures[0].said)
        return View(response.status, body, headers, response.body.kind, response.body.media_type, response.body.prefix)

    def _operands(self, subject: Subject, check: Check, failure: Failure) -> Iterator[Operand]:
        endpoint = subject.endpoint
        naming = {pointer for binding in endpoint.bindings for pointer in binding.pointers}
        for pointer in endpoint.arguments:
            value, name = failure.call.sent(pointer), name_of(pointer)
            if pointer == check.pointer:
                yield Operand(Input(pointer), name, _CULPRIT, sent=True, naming=True)
            elif pointer[0] == "path" or pointer in naming:
                yield Operand(Input(pointer), name, _KEY, sent=True, naming=True)
            elif is_scalar(value) and failure.quotes(value) and not self._is_stock_phrase(value):
                yield Operand(Input(pointer), name, _BYSTANDER, sent=len(text(value)) > 2, naming=True)
        yield Operand(Input(("url",)), "path", _URL, sent=True)
        yield from (Operand(fact, check.column, _FACT, sent=True, plain=True) for fact in check.facts)
        if isinstance(failure.call.sent(check.pointer), list):
            yield Operand(apply("first", Input(check.pointer)), "", _URL, sent=True, plain=True)
        yield from (
            operand
            for operand in binding_operands(endpoint.bindings[-2:])
            if operand.naming and operand.cost < _FARTHEST
        )

    def _is_stock_phrase(self, value: Json) -> bool:
        """Whether errors hold a value even when it was not sent, as they do `found`."""
        witnesses = self._failures[:_MOST_WITNESSES]
        return any(text(value) not in other.call.carried and other.quotes(value) for other in witnesses)


def _with_row_keys(body: Expr, subject: Subject, failure: Failure) -> Expr:
    """One error cannot show that a small number varies, but `project_id: 6` says whose key it is."""
    for binding in (each for each in subject.endpoint.bindings if each.table.stable and not each.many):
        if row := failure.scope.variables[binding.name]:
            labelled = re.compile(rf"(?i)(\b{re.escape(binding.table.noun)}[ _]?id\W+){re.escape(row[IDENTITY])}\b")
            body = rewrite(body, partial(_filled_in, labelled, binding.table.handle(binding.variable)))
    return body


def _filled_in(labelled: re.Pattern[str], key: Expr, node: Expr) -> Expr:
    if isinstance(node, Const) and isinstance(node.value, str) and len(parts := labelled.split(node.value, 1)) == 3:
        return Template((Const(parts[0] + parts[1]), key, Const(parts[2])))
    return node


def _part(context: Context, check: Check, pointer: Pointer, values: Sequence[Json]) -> Expr:
    first, name = values[0], name_of(pointer)
    if echo := _echo(context, check, name, values):
        return echo
    if len(pointer) < _DEEPEST and all(isinstance(value, dict) for value in values):
        names = dict.fromkeys(member for value in values for member in value)
        members = [(n, _part(context, check, (*pointer, n), [v.get(n, ABSENT) for v in values])) for n in names]
        return Object(tuple(members))
    if len(pointer) < _DEEPEST and all(isinstance(value, list) and len(value) == len(first) for value in values):
        return Items(tuple(_part(context, check, pointer, items) for items in zip(*values, strict=True)))
    fixed = same(first, context.examples[0].call.status) or first is None or isinstance(first, bool)
    if fixed and all(same(value, first) for value in values):
        return Const(first)
    return _fit(context, name, values).expr


def _echo(context: Context, check: Check, name: str, values: Sequence[Json]) -> Expr | None:
    """The faulty value, or the object that lacks it, sent back as it came or with its defaults."""
    if name not in lexicon.ECHOES and (is_blank(values[0]) or not isinstance(values[0], dict | list)):
        return None
    for depth in range(len(check.pointer), 0, -1):
        sent = [call.sent(check.pointer[:depth]) for _, call in context.examples]
        if all(map(same, sent, values)):
            return Input(check.pointer[:depth])
        if name in lexicon.ECHOES and isinstance(sent[0], dict) and sent[0] and isinstance(values[0], dict):
            defaults = {member: value for member, value in values[0].items() if member not in sent[0]}
            if defaults | sent[0] == values[0]:
                return apply("merge", Const(defaults), Input(check.pointer[:depth]))
    return None


def _fit(context: Context, name: str, values: Sequence[Json]) -> Fit:
    """A long word such as `KS_RELATIONSHIP_ERROR` is a code. An id or a time has digits, or differs each time."""
    is_code = all(value == values[0] for value in values) and not any(map(str.isdigit, text(values[0])))
    return search(context, dict(enumerate(values)), name, generates=not is_code, splits=0)
