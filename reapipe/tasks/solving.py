"""Run a solution's steps."""

from collections.abc import Iterable, Iterator, Sequence

from reapipe.engine.environment import Episode
from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Step
from reapipe.jsontext import Json
from reapipe.model.answer import Answer
from reapipe.model.values import ABSENT, Pointer, pick


class Unsolved(Exception):
    """A step that failed, or that the state did not answer."""


def arguments_of(step: Step, bodies: Sequence[Json]) -> dict[str, Json]:
    """A step's arguments, given the bodies of the answers to the steps before it."""
    arguments = step.arguments
    for take in step.takes:
        if not 0 <= take.step < len(bodies) or (value := pick(bodies[take.step], take.at)) is ABSENT:
            raise Unsolved(f"{step.tool} needs a value that the answer to call {take.step + 1} does not hold")
        arguments = put(arguments, take.into, value)
    return arguments


def call(
    served: Served, state: State, tool: str, arguments: dict[str, Json], *, sure: bool = False
) -> tuple[Answer, State]:
    """The answer to a call that succeeds from the state, with no doubt if it must be `sure`, and the state after it."""
    episode = Episode(served.environment, state)
    result = served.catalog.call(episode, tool, arguments)
    if (answer := result.answer) is None or result.is_error:
        raise Unsolved(f"{tool} was refused: {result.content['message'].rstrip('.')}")
    if answer.response.status >= 400:
        raise Unsolved(f"{tool} failed with status {answer.response.status}")
    if answer.source != "state":
        raise Unsolved(f"{tool} answers from a recording, not from the state")
    if sure and answer.doubts:
        raise Unsolved(f"{tool} is doubted: {answer.doubts[0].note}")
    return answer, episode.state


def run(served: Served, state: State, steps: Iterable[Step], *, sure: bool = False) -> Iterator[tuple[Step, State]]:
    """Each step with the arguments that it was given in the end, and the state after it."""
    bodies: list[Json] = []
    for step in steps:
        arguments = arguments_of(step, bodies)
        answer, state = call(served, state, step.tool, arguments, sure=sure)
        bodies.append(answer.response.body.value)
        yield Step(step.tool, arguments, step.takes), state


def solve(served: Served, state: State, steps: Iterable[Step], *, sure: bool = False) -> State:
    """The state after all the steps."""
    return [state, *(after for _, after in run(served, state, steps, sure=sure))][-1]


def put(whole: Json, pointer: Pointer, value: Json) -> Json:
    """A copy with a value in place, or with the member left out if the value is ABSENT."""
    if not pointer:
        return value
    step, copy = pointer[0], whole.copy() if isinstance(whole, dict | list) else {}
    if isinstance(copy, list) and not (isinstance(step, int) and 0 <= step < len(copy)):
        raise Unsolved(f"a list of its arguments has no item {step}")
    copy[step] = put(pick(copy, (step,)), pointer[1:], value)  # type: ignore[index]
    if copy[step] is ABSENT:  # type: ignore[index]
        del copy[step]  # type: ignore[arg-type]
    return copy
