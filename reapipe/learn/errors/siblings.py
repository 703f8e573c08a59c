"""Carry an error over to the operations that the capture never shows making it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.engine.scope import Scope
from reapipe.learn import conventions
from reapipe.learn.calls import Endpoint, name_of
from reapipe.learn.errors.checks import Check, is_required
from reapipe.learn.errors.diagnosis import Lesson, holds
from reapipe.learn.errors.rewording import respellings, reworded
from reapipe.learn.rows.drafts import Kind
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.effects import Plan
from reapipe.model.expressions import Input, walk
from reapipe.model.program import View
from reapipe.model.values import ABSENT, Pointer, frozen, is_blank, text
from reapipe.model.words import normal

_VARIABLE = re.compile(r"\$(\w+)\s*:\s*([\w\[\]!]+)(\s*=)?")


class Site(NamedTuple):
    """An operation that may borrow errors."""

    endpoint: Endpoint
    checks: Sequence[Check]
    plans: Sequence[Plan]
    successes: Sequence[Scope]

    @property
    def kind(self) -> Kind | None:
        written = (step.assignments.kind for plan in self.plans for step in plan.steps if step.main)
        return (
            next(written, None)
            or next((b.kind for b in reversed(self.endpoint.bindings)), None)
            or next((s.kind for s in self.endpoint.sites), None)
        )

    @property
    def creates(self) -> bool:
        return any(step.main and step.assignments.inserts for plan in self.plans for step in plan.steps)


class Lender:
    def __init__(self, workshop: Workshop, lessons: Sequence[Lesson], sites: Sequence[Site]) -> None:
        self._workshop, self._lessons = workshop, lessons
        self._sites = {site.endpoint: site for site in sites}
        missing = [lesson for lesson in lessons if lesson.check.fault == "missing-row" and lesson.calls[0].failed]
        self._worded_by_method = any(
            one.check.kind is other.check.kind
            and one.check.column == other.check.column
            and _skeleton(one) != _skeleton(other)
            and one.view.status == other.view.status
            for one in missing
            for other in missing
            if one.endpoint.tool.method != other.endpoint.tool.method
        )

    def borrowed(self, site: Site) -> Iterator[tuple[Check, View]]:
        done = [(_topic(lesson.check)) for lesson in self._lessons if lesson.endpoint is site.endpoint]
        for check in sorted(site.checks, key=lambda check: check.doubt):
            if _topic(check) not in done and (lesson := self._lesson_for(site, check)):
                if not any(holds(self._workshop, check, scope) for scope in site.successes):
                    done.append(_topic(check))
                    yield check, self._reworded(lesson, site, check)

    def _lesson_for(self, site: Site, check: Check) -> Lesson | None:
        faults: tuple[str, ...] = (check.fault,)
        if check.fault == "missing-row" or (check.fault == "missing-reference" and self._is_enforced(site, check)):
            faults = (check.fault, "missing-row", "missing-reference")
        lessons = [
            lesson for lesson in self._lessons if lesson.check.fault in faults and self._applies(lesson, site, check)
        ]
        return max(lessons, key=lambda lesson: self._nearness(lesson, site, check), default=None)

    def _is_enforced(self, site: Site, check: Check) -> bool:
        assert check.binding
        dangles = any(link.on_delete == "keep" for kind in self._workshop.kinds for link in kind.links.values())
        return not check.binding.many and not dangles

    def _applies(self, lesson: Lesson, site: Site, check: Check) -> bool:
        theirs, lender = lesson.check, self._sites[lesson.endpoint]
        same_table = lender.kind is site.kind
        same_member = normal(name_of(theirs.pointer)) == normal(name_of(check.pointer))
        match check.fault:
            case "missing-row" | "missing-reference":
                lists = site.endpoint.reads and any(s.listed and not _is_single(site) for s in site.endpoint.sites)
                if check.binding is None:
                    return theirs.binding is None
                if lists and not check.binding.in_path and theirs.fault != "missing-row":
                    return False
                quiet = not lesson.calls[0].failed
                alike = lesson.endpoint.deletes == site.endpoint.deletes and theirs.kind is check.kind
                return theirs.binding is not None and (
                    not quiet or (check.fault == "missing-row" and (alike or bool(site.endpoint.tool.operation)))
                )
            case "missing-member":
                return self._is_required(site, check) or (
                    same_table and same_member and lender.creates == site.creates and _always_sent(site, check.pointer)
                )
            case "empty-member" | "bad-value":
                return same_member and (same_table or theirs.holds == check.holds)
            case "wrong-type":
                return theirs.pointer[0] == check.pointer[0] == "body" and (
                    theirs.column == check.column or theirs.column not in str(lesson.view) or True
                )
            case "duplicate":
                assert check.kind
                addressed = any(
                    b.kind is check.kind and b.column == check.column
                    for e in self._workshop.endpoints
                    for b in e.bindings
                    if b.in_path or e.reads
                )
                return (theirs.kind is check.kind and theirs.column == check.column) or (addressed and check.doubt < 1)
            case "state":
                gone = lesson.view.status in (404, 410) and (
                    lesson.endpoint.reads
                    or not site.endpoint.reads
                    and not any(plan.steps and check.column in plan.steps[0].assignments.values for plan in site.plans)
                )
                return gone and theirs.kind is check.kind and _shape(theirs) == _shape(check)
            case "stale":
                return check.doubt == 0
            case "in-use":
                return False
        return True

    def _is_required(self, site: Site, check: Check) -> bool:
        """Whether a member that no recorded call left out is likely to be needed."""
        if declared := _declared(site.endpoint):
            return check.pointer[:2] == ("body", "variables") and check.pointer[2:] in [
                (name,) for name, (spelt, *_) in declared.items() if spelt.endswith("!")
            ]
        if not _always_sent(site, check.pointer):
            return False
        if any(
            binding.pointer == check.pointer and is_required(binding, site.endpoint)
            for binding in site.endpoint.bindings
        ):
            return True
        for step in (step for plan in site.plans for step in plan.steps if step.main or not site.creates):
            kind = step.assignments.kind
            for column in (c for c, value in step.assignments.values.items() if Input(check.pointer) in walk(value)):
                values = kind.values(column)
                entry = any(isinstance(value, list) for value in values) and normal(name_of(check.pointer)) == "key"
                needed = not any(map(is_blank, values)) and (
                    column in kind.key
                    or normal(column) in conventions.LABELS
                    or len(set(map(frozen, values))) > 0.8 * len(values)
                    and normal(column) not in _OPTIONAL
                )
                whole = step.assignments.inserts or any(
                    o.creates is False and o.kind is kind and lesson.check.fault == "missing-member"
                    for lesson in self._lessons
                    if (o := self._sites[lesson.endpoint]) is site
                )
                if entry or (needed and whole and normal(column) == normal(name_of(check.pointer))):
                    return True
        return False

    def _nearness(self, lesson: Lesson, site: Site, check: Check) -> tuple[float, ...]:
        theirs, ours = lesson.endpoint, site.endpoint
        same_method = (
            theirs.tool.method == ours.tool.method and theirs.reads == ours.reads and theirs.deletes == ours.deletes
        )
        same_table = (lesson.check.kind or self._sites[theirs].kind) is (check.kind or site.kind)
        same_column = (lesson.check.binding and lesson.check.binding.column) == (check.binding and check.binding.column)
        plain = 400 <= lesson.view.status < 500 or lesson.view.status == 200
        shared = sum(a == b for a, b in zip(theirs.tool.segments[:2], ours.tool.segments, strict=False))
        first = (
            (same_method, same_table)
            if self._worded_by_method and check.fault == "missing-row"
            else (same_table, same_method)
        )
        same_type = check.fault == "wrong-type" and lesson.check.column == check.column
        return (
            plain,
            lesson.check.fault == check.fault and lesson.calls[0].failed,
            shared,
            same_type,
            *first,
            same_column,
            -len(text(lesson.calls[0].answer)),
        )

    def _reworded(self, lesson: Lesson, site: Site, check: Check) -> View:
        theirs, lender = lesson.check, self._sites[lesson.endpoint]
        texts: dict[str, str] = {}
        old_kind, new_kind = theirs.kind or lender.kind, check.kind or site.kind
        if old_kind and new_kind and old_kind is not new_kind:
            texts |= respellings(old_kind.noun, new_kind.noun, plurals=True)
        old, new = name_of(theirs.pointer), name_of(check.pointer)
        if old != new and "path" not in (*theirs.pointer[:1], *check.pointer[:1]) and check.fault != "missing-row":
            texts |= respellings(old, new)
        if check.fault == "wrong-type" and theirs.column != check.column:
            texts[theirs.column] = check.column
        numbers = {}
        if (was := _declared(lesson.endpoint).get(old)) and (now := _declared(site.endpoint).get(new)):
            texts[was[0]] = now[0]
            numbers = {("line", was[1]): now[1], ("column", was[2]): now[2]}
        if lesson.endpoint.tool.operation and not lesson.calls[0].failed:
            texts |= dict(zip(_roots(lesson.endpoint), _roots(site.endpoint), strict=False))
        pointers: dict[Pointer, Pointer] = {theirs.pointer: check.pointer}
        for binding in lesson.endpoint.bindings:
            twin = next((b for b in site.endpoint.bindings if b.kind is binding.kind), None)
            pointers.setdefault(binding.pointer, twin.pointer if twin else binding.pointer)
        return reworded(lesson.view, texts, pointers, numbers)


_OPTIONAL = {"description", "note", "body", "summary", "comment", "slug"}


def _topic(check: Check) -> tuple[object, ...]:
    return check.fault, check.pointer, check.binding, check.column if check.fault in ("state", "stale") else ""


def _shape(check: Check) -> str:
    return re.sub(r"Var\(name='\w+'\)", "", repr(check.holds))


def _skeleton(lesson: Lesson) -> str:
    return re.sub(r"Input\(.*?\)\)", "", repr(lesson.view.body))


def _is_single(site: Site) -> bool:
    return all(len([s for s in call.sightings if not s.holder]) == 1 for call in site.endpoint.successes)


def _always_sent(site: Site, pointer: Pointer) -> bool:
    return all(call.sent(pointer) is not ABSENT for call in site.endpoint.successes)


def _roots(endpoint: Endpoint) -> list[str]:
    """The fields that a GraphQL operation answers with."""
    data = (call.answer.get("data") for call in endpoint.successes if isinstance(call.answer, dict))
    return next((list(found) for found in data if isinstance(found, dict)), [])


def _declared(endpoint: Endpoint) -> dict[str, tuple[str, int, int]]:
    """The type, line and column of each variable that a GraphQL document declares without a default."""
    document = endpoint.tool.envelope.get("query")
    found = _VARIABLE.finditer(document.partition("{")[0]) if isinstance(document, str) else ()
    return {
        match[1]: (
            match[2],
            match.string.count("\n", 0, match.start()) + 1,
            match.start() - match.string.rfind("\n", 0, match.start()),
        )
        for match in found
        if not match[3]
    }
