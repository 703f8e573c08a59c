"""What the learned program knows of a tool's requests that an agent could not guess from an example."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.expressions import Apply, Const, Each, If, Input, Query, walk
from reapipe.model.program import Case, Operation
from reapipe.model.usage import Usage
from reapipe.model.values import Pointer, write_pointer
from reapipe.model.words import words

_ANY_TYPE = ("string", "number", "boolean", "array", "object")


class Findings(Struct, frozen=True):
    """Parts of a request are named as declarations name them: `/query/state`, `/body/labels/*/name`."""

    required: frozenset[str] = frozenset()
    """Those without which the copy fails a call."""
    choices: dict[str, tuple[Json, ...]] = {}
    """The values of those that take no others."""
    vocabularies: dict[str, tuple[str, ...]] = {}
    """The words that are known to work, where there may be more."""
    types: dict[str, tuple[str, ...]] = {}
    """The JSON types that a write can store, which the rows may show more of than its own calls do."""
    paging: frozenset[str] = frozenset()
    lifting: frozenset[str] = frozenset()
    """The filters without which a list leaves some rows out."""


def findings_of(operation: Operation, *, is_documented: bool = False) -> Findings:
    """An OpenAPI document knows better than a convention does, so beside one only a recorded error counts."""
    cases = [case for case in operation.cases if not (is_documented and case.borrowed)]
    queries = [node for node in walk(operation.bindings) if isinstance(node, Query)]
    vocabularies = {_spelt(at): usage.words for at, usage in _parts(operation.usage) if usage.words}
    vocabularies |= {at: known for query in queries for at, known in _filter_vocabularies(query)}
    stages = {at: known for at, known in vocabularies.items() if len(known) > 1 and _names_a_stage(at)}
    lifting = (name for query in queries for default in query.defaults for name in default.lifted_by)
    return Findings(
        required=frozenset(_required(cases)),
        choices=({} if is_documented else stages) | dict(_checked_choices(cases)),
        vocabularies=vocabularies,
        types=dict(_stored_types(operation)),
        paging=frozenset(at for query in queries for at in _read_by(query.paging)),
        lifting=frozenset(write_pointer("query", name) for name in lifting),
    )


def _required(cases: Sequence[Case]) -> Iterator[str]:
    for case in (case for case in cases if case.name == "missing-member"):
        for node in walk(case.when):
            match node:
                case Apply("not", (Apply("sent", (Input(at),)),)) | Apply("lt", (Apply("count", (Input(at),)), _)):
                    yield _spelt(at)


def _checked_choices(cases: Sequence[Case]) -> Iterator[tuple[str, tuple[Json, ...]]]:
    """The values of each part for which the copy fails any other, as the application was seen to."""
    for case in (case for case in cases if case.name == "bad-value"):
        for node in walk(case.when):
            match node:
                case Each(Input(at), If(Apply("not", (Apply("in", (_, Const(allowed))),)))):
                    yield _spelt(at), tuple(allowed)


def _stored_types(operation: Operation) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A member that is stored, and for which the model insists on no type, takes any."""
    if not any(case.effects for case in operation.cases):
        return
    parts = dict(_parts(operation.usage))
    for at, usage in parts.items():
        if (
            at[:1] == ("body",)
            and at[1:]
            and not (usage.ignored or parts[at[:-1]].open or usage.members or usage.items)
        ):
            yield _spelt(at), tuple(type for type in usage.types or _ANY_TYPE if type != "null")


def _filter_vocabularies(query: Query) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Those of the filters that are a parameter each. They include what only the rows hold."""
    recorded: Mapping[str, Usage] = query.recorded or {}
    for dotted, role in query.parameters.items():
        place, _, name = dotted.partition(".")
        if role == "term" and name in recorded and (known := recorded[name].words):
            yield write_pointer(place, name), known


def _names_a_stage(at: str) -> bool:
    """A few values that recur prove nothing of a `type` or a `language`, which the next row may add to."""
    return not lexicon.STAGES.isdisjoint(words(at.removesuffix("/*").rpartition("/")[2])[-1:])


def _parts(usage: Usage | None, at: Pointer = ()) -> Iterator[tuple[Pointer, Usage]]:
    if usage:
        yield at, usage
        yield from _parts(usage.items, (*at, "*"))
        for name, member in (usage.members or {}).items():
            yield from _parts(member, (*at, name))


def _read_by(part: object) -> Iterator[str]:
    return (_spelt(node.pointer) for node in walk(part) if isinstance(node, Input))


def _spelt(at: Pointer) -> str:
    return write_pointer(*("*" if isinstance(step, int) else step for step in at))
