"""Put what the user says of a tool's members into its operation. The engine drops a read-only one from each call."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.learn.errors.subjects import Store
from reapipe.learn.facts import Fact
from reapipe.learn.outlines import Outline
from reapipe.learn.writes.sent import if_sent, outcomes, sent_parts
from reapipe.model.members import Member
from reapipe.model.usage import Usage
from reapipe.model.values import ABSENT, Pointer, same, write_pointer


def declare_members(outline: Outline) -> None:
    for fact in (fact for fact in outline.facts if fact.name != "unique"):
        pointer, value = write_pointer(*fact.pointer), tuple(fact.value) if fact.name == "choices" else True
        member = outline.declared.get(pointer, Member())
        said = {fact.name: value} if fact.value else {"lifted": (*member.lifted, fact.name)}
        outline.declared[pointer] = replace(member, **said)
        if fact.name == "read_only" and fact.value:
            _ignore(outline, fact)


def _ignore(outline: Outline, fact: Fact) -> None:
    """Make a write do without a member: no check is about it, and each column that took it has another value."""
    subject, depth = outline.subject, len(fact.pointer)
    for store in (store for store in subject.stores if store.pointer[:depth] == fact.pointer):
        assignments = store.step.assignments
        value, fallback = assignments.values[store.column], assignments.fallback(subject.learning, store.column)
        if len(sent_parts(value)) == 1 and all(map(sent_parts, outcomes(value))):
            assignments.values[store.column] = if_sent(value, fallback)
        outline.contradict(fact.place, _recorded_writes(outline, store))
    lifted = [lesson for lesson in outline.lessons if lesson.check.pointer[:depth] == fact.pointer]
    outline.lessons = [lesson for lesson in outline.lessons if lesson.check.pointer[:depth] != fact.pointer]
    refused = (failure.call.record.ordinal for lesson in lifted for failure in lesson.failures)
    outline.contradict(fact.place, (f"the application refused record {record} for this member" for record in refused))
    outline.members.pop(write_pointer(*fact.pointer[1:]), None)


def _recorded_writes(outline: Outline, store: Store) -> Iterator[str]:
    """The calls after which a row was seen to hold what they sent, and would not have otherwise."""
    timeline, tool = outline.subject.learning.timeline, outline.endpoint.tool.name
    for call in (call for call in outline.successes if call.sent(store.pointer) is not ABSENT):
        usual = timeline.usual[store.table][store.column]
        made = (row for row in timeline.born.get(call, []) if row.table is store.table and store.column in row.cells)
        changes = (each for each in timeline.changes.get(call, []) if each.entity.table is store.table)
        is_changed = any(each.column == store.column and each.carried for each in changes)
        if is_changed or any(not same(row.near(store.column, call.time), usual) for row in made):
            yield f"the application stored it in record {call.record.ordinal} ({tool})"


def with_facts(usage: Usage, facts: Sequence[Fact]) -> Usage:
    """A usage by which no call is doubted for doing what the user allows."""
    for fact in facts:
        usage = _allowing(usage, fact.pointer, fact)
    return usage


def _allowing(usage: Usage, pointer: Pointer, fact: Fact) -> Usage:
    if not pointer:
        if usage.items:
            return replace(usage, items=_allowing(usage.items, (), fact))
        if fact.name != "choices" or usage.ignored:
            return usage
        return replace(usage, special=tuple(fact.value)) if fact.value else replace(usage, words=None)
    step, rest = pointer[0], pointer[1:]
    if usage.items and (step == "*" or isinstance(step, int)):
        return replace(usage, items=_allowing(usage.items, rest, fact))
    if not rest and (fact.name, fact.value) in (("required", False), ("read_only", True)):
        usage = replace(usage, required=tuple(name for name in usage.required if name != step))
    if usage.members is None or step not in usage.members:
        return usage
    return replace(usage, members=usage.members | {str(step): _allowing(usage.members[str(step)], rest, fact)})
