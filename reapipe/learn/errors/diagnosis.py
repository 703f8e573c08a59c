"""Find what was wrong with each failed call, and learn the answer to it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.engine.scope import Scope, Unanswerable
from reapipe.learn.calls import Call, Endpoint, name_of
from reapipe.learn.errors.checks import Check, Fault
from reapipe.learn.offers import binding_offers, request_offers
from reapipe.learn.search import search
from reapipe.learn.search.goals import Example, Offer
from reapipe.learn.workshop import Workshop
from reapipe.model import expressions as e
from reapipe.model.expressions import Column, Input, Var, apply, walk, where
from reapipe.model.program import View
from reapipe.model.values import as_list, is_scalar, text
from reapipe.model.words import normal, words

_CUES: dict[Fault, tuple[str, tuple[int, ...]]] = {
    "missing-member": (r"requir|missing|must (?:be|have)|not provided|mandatory", ()),
    "empty-member": (r"empty|blank|requir|no \w+|invalid", ()),
    "wrong-type": (r"type|unmarshal|expected|must be|invalid|not a", ()),
    "bad-value": (
        r"invalid|valid|format|one of|must be|too (?:long|short)|between|at (?:most|least)|unknown|not allowed",
        (),
    ),
    "missing-row": (r"not ?_?found|not exist|no such|unknown|could not|no \w+ with", (404, 410)),
    "missing-reference": (r"not ?_?found|not exist|no such|unknown|invalid|foreign", (404,)),
    "state": (r"already|cannot|not allowed|must be|archived|locked|closed|deleted", (403, 404, 409, 410, 423)),
    "stale": (r"stale|version|conflict|collision|modified|precondition", (409, 412)),
    "duplicate": (r"already|exists|unique|duplicate|taken|in use", (409,)),
    "in-use": (r"in use|referenc|depend|not empty|still|has \w+|cannot (?:be )?delete", (409,)),
    "out-of-range": (r"page|range", (404, 416)),
}


class Lesson(NamedTuple):
    """An error that the capture shows: when it happens, and what is answered."""

    endpoint: Endpoint
    check: Check
    view: View
    calls: tuple[Call, ...]


def diagnose(
    workshop: Workshop,
    endpoint: Endpoint,
    candidates: Sequence[Check],
    scopes: dict[Call, Scope],
    failures: Sequence[Call],
) -> list[Lesson]:
    """Give each failure the likeliest check that it fails and that every success passes."""
    successes = [scope for call, scope in scopes.items() if call not in failures]
    groups: dict[int, list[Call]] = defaultdict(list)
    for call in failures:
        fitting = [place for place, check in enumerate(candidates) if holds(workshop, check, scopes[call])]
        fitting.sort(key=lambda place: -_merit(candidates[place], call) - 0.5 * (place in groups))
        place = next(
            (p for p in fitting if not any(holds(workshop, candidates[p], scope) for scope in successes)), None
        )
        if place is None:
            workshop.unexplained[endpoint].append(f"the {call.status} of record {call.record.ordinal}")
        else:
            groups[place].append(call)
    return [
        Lesson(
            endpoint,
            candidates[place],
            _view(workshop, endpoint, candidates[place], [Example(scopes[c], c) for c in calls]),
            tuple(calls),
        )
        for place, calls in groups.items()
    ]


def holds(workshop: Workshop, check: Check, scope: Scope) -> bool:
    try:
        return bool(workshop.compile(check.holds)(scope))
    except Unanswerable:
        return False


def _merit(check: Check, call: Call) -> float:
    said = text(call.answer)
    pattern, statuses = _CUES[check.fault]
    names = [
        name
        for name in (
            name_of(check.pointer) if check.pointer[:1] != ("path",) else "",
            check.column if check.fault != "wrong-type" else "",
        )
        if name
    ]
    spoken = "".join(words(said))
    mentioned = any(normal(name) in spoken or "".join(words(name)) in spoken for name in names)
    quoted = (
        any(
            is_scalar(value) and len(text(value)) > 1 and text(value) in said
            for value in as_list(call.sent(check.pointer))
        )
        if check.pointer
        else False
    )
    about = check.kind is not None and check.fault.startswith("missing-r") and normal(check.kind.noun) in spoken
    certain = 2 if check.fault == "missing-row" else 1 if check.fault in ("wrong-type", "missing-member") else 0
    outermost = 0.3 * (
        check.binding is not None and check.binding.under is None and check.fault == "missing-row" and not about
    )
    return (
        1.5 * bool(re.search(pattern, said, re.I))
        + (call.status in statuses)
        + 1.5 * mentioned
        + quoted
        + 0.6 * about
        + certain
        + outermost
        - check.doubt
    )


def _view(workshop: Workshop, endpoint: Endpoint, check: Check, examples: Sequence[Example]) -> View:
    examples = [example for example in examples if example.call.status == examples[0].call.status]
    context = workshop.context(examples, _offers(endpoint, check))
    wanted = {index: call.answer for index, (_, call) in enumerate(examples)}
    body = examples[0].call.record.response.body
    fit = search(context, wanted, "", generates=True, splits=0, nesting=8)
    return View(examples[0].call.status, fit.expr, (), body.kind, body.media_type, body.prefix)


def _offers(endpoint: Endpoint, check: Check) -> Iterator[Offer]:
    for offer in request_offers(endpoint):
        assert isinstance(offer.expr, Input)
        pointer = offer.expr.pointer
        involved = (
            pointer == check.pointer
            or pointer[0] == "path"
            or any(pointer == binding.pointer for binding in endpoint.bindings)
            or pointer == ("body", "id")
        )
        yield offer._replace(cost=0.8 if pointer == check.pointer else 1, sent=involved, naming=True)
    yield Offer(Input(("url",)), "path", 0.9, sent=True)
    if check.pointer:
        yield Offer(apply("first", Input(check.pointer)), "", 0.9, sent=True, plain=True)
    if check.binding and check.binding.many:
        unknown = where(Input(check.pointer), apply("not", check.binding.lookup(Var("one"))), "one")
        yield Offer(apply("first", unknown), "", 0.7, sent=True, plain=True)
    for node in walk(check.holds):
        if isinstance(node, e.Apply) and (
            node.function == "entry" or (node.function == "count" and check.fault == "in-use")
        ):
            yield Offer(node, "", 1, sent=True, plain=True)
        elif isinstance(node, Column) and check.fault in ("stale", "state"):
            yield Offer(node, node.name, 0.9, sent=check.fault == "stale", naming=True)
    yield from (offer for offer in binding_offers(endpoint.bindings[-2:]) if offer.naming and offer.cost < 1.9)
