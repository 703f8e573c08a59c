"""Spell a solution as this build takes it, where it was written for a build that read the capture more simply."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Step
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, pick, text
from reapipe.tasks.solving import Unsolved, arguments_of, call
from reapipe.wire.tenants import Tenants


def repaired(served: Served, state: State, steps: Sequence[Step]) -> Sequence[Step]:
    """The steps with listed tools if those can do them, and else with their own. Steps that still fail are kept."""
    if served.wire.dialects:
        for translate in (True, False):
            try:
                return list(_steps_that_succeed(served, state, steps, translate))
            except Unsolved:
                continue
    return steps


def _steps_that_succeed(served: Served, state: State, steps: Sequence[Step], translate: bool) -> Iterator[Step]:
    bodies: list[Json] = []
    for step in steps:
        arguments = arguments_of(step, bodies)
        if translate and (successor := served.catalog.successor(step.tool, arguments)):
            step, arguments = _translated(step, arguments, *successor), successor[1]
        for headers in _headers_to_try(served, arguments):
            try:
                answer, state = call(served, state, step.tool, arguments | headers)
                break
            except Unsolved:
                continue
        else:
            raise Unsolved(f"{step.tool} fails")
        bodies.append(answer.response.body.value)
        takes = tuple(take for take in step.takes if take.into[0] not in headers)
        yield Step(step.tool, step.arguments | headers, takes)


def _translated(step: Step, given: dict[str, Json], tool: str, arguments: dict[str, Json]) -> Step:
    """What a step takes from earlier answers follows its argument, which may have another name."""
    takes = []
    for take in step.takes:
        value = text(pick(given, take.into))
        places = [(name, *take.into[1:]) for name in (take.into[0], *arguments)]
        held = (into for into in places if (found := pick(arguments, into)) is not ABSENT and text(found) == value)
        if (into := next(held, None)) is None:
            raise Unsolved(f"{tool} has no place for a value that {step.tool} takes")
        takes.append(replace(take, into=into))
    return Step(tool, arguments, tuple(takes))


def _headers_to_try(served: Served, arguments: dict[str, Json]) -> Iterator[dict[str, Json]]:
    """The headers to add to a step, in the order to try them: none, each tenant, then those with `If-Match: *`.

    The build that wrote the step may have ignored tenants and entity tags, so it may lack a tenant or hold a stale tag.
    """
    tenants = served.wire.dialects.get("tenants")
    callers: list[dict[str, Json]] = [{}]
    if isinstance(tenants, Tenants) and tenants.header not in arguments:
        callers += [{tenants.header: tenant} for tenant in tenants.values]
    yield from callers
    if "entity-tags" in served.wire.dialects:
        yield from (caller | {"if-match": "*"} for caller in callers)
