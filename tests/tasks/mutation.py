"""Change a reference solution in every small way, and tell from the states alone whether that makes a difference.

Nothing here looks at what a task expects, or at which columns the model generates. A clock is known by its value, and a
generated id by differing when the same calls are made later.
"""

from collections import defaultdict

from msgspec.structs import replace

from reapipe.model.clocks import read_clock
from reapipe.model.values import ABSENT, is_list, leaves, pick, steps_of
from reapipe.tasks import arguments_of
from reapipe.tasks.expectations import differences
from reapipe.tasks.solving import Unsolved, put

OTHER_VALUES = 2
LONG_AGO = "1999-01-01T00:00:00Z"


class Mutator:
    def __init__(self, environment, tasks):
        self.environment, self.served = environment, environment.served
        recorded = (self.served.catalog.arguments(record.request) for record in self.served.catalog.api.calls)
        calls = [*filter(None, recorded), *((step.tool, step.arguments) for task in tasks for step in task.solution)]
        self._values = defaultdict(lambda: defaultdict(list))
        for tool, arguments in (call for call in calls if self.served.coverage(call[0]).writes):
            for pointer, value in leaves(arguments, keep_whole=is_list):
                self._values[tool][pointer] += [value] * (value not in self._values[tool][pointer])
        for tool, known in self._values.items():
            for pointer, value in self.served.environment.members(self.served.catalog.operation(tool)).items():
                known[("body", *steps_of(pointer)[pointer.startswith("/body/") :])].append(value)
        self._strangers = [task.solution[-1] for task in tasks if task.expected.changes and not task.solution[-1].takes]

    def mutants(self, task, chance):
        """Each is a name and the steps, in which None stands for one that is left out."""
        steps = list(task.solution)
        for place, step in enumerate(steps):
            if self.served.coverage(step.tool).writes:
                for name, other in (("a step left out", None), *self._changed(step, chance)):
                    yield name, [*steps[:place], other, *steps[place + 1 :]]
                yield "a step twice", [*steps, step]
        for stranger in chance.sample(self._strangers, min(3, len(self._strangers))):
            yield "another task's step", [*steps, stranger]

    def _changed(self, step, chance):
        """Another value aims a call at a neighbouring row, where the argument names the row."""
        for pointer, known in self._values[step.tool].items():
            own, others = pick(step.arguments, pointer), [one for one in known if one != pick(step.arguments, pointer)]
            values = [
                *chance.sample(others, min(OTHER_VALUES, len(others))),
                *_near(known[0] if own is ABSENT else own),
            ]
            takes = tuple(take for take in step.takes if take.into[: len(pointer)] != pointer)
            for value in values + [ABSENT] * (own is not ABSENT):
                name = (
                    "one more member" if own is ABSENT else "a member left out" if value is ABSENT else "another value"
                )
                try:
                    yield (
                        f"{name}: {pointer}",
                        replace(step, arguments=put(step.arguments, pointer, value), takes=takes),
                    )
                except (Unsolved, TypeError):
                    continue

    def play(self, task, steps, later=0):
        episode, bodies = self.environment.start(task=replace(task, max_calls=1000), log=False), []
        episode.engine.state = episode.state._replace(writes=episode.state.writes + later) if later else episode.state
        for step in steps:
            try:
                bodies.append(step and episode.call(step.tool, arguments_of(step, bodies)).body)
            except Unsolved:
                bodies.append(None)
        episode.call("submit_answer", {"answer": task.expected.answer})
        return episode

    def outcome(self, task, steps):
        """The reward, and each cell that differs from the start, less clocks, generated ids and what reading sets."""
        episode, later = self.play(task, steps), self.play(task, steps, later=1000)
        now, then = (self._cells(one) for one in (episode, later))
        read = task.expected.read
        steady = {cell: value for cell, value in now.items() if then.get(cell, ABSENT) == value}
        return episode.score().reward, {
            cell: value for cell, value in steady.items() if cell[2] not in read.get(cell[0], ())
        }

    def _cells(self, episode):
        """A new row goes by its place among the new ones, in its own name and in references to it."""
        start, tables = episode.snapshot().start, self.served.environment.compiler.tables
        found = differences(start, episode.state)
        new = {one.row: f"new {place}" for place, one in enumerate(one for one in found if not one.old)}
        cells = {}
        for table, old, row in found:
            name = new.get((table, (old or row)["#"]), (old or row)["#"])
            if not row:
                cells[table, name, "deleted"] = True
            old, row = (one | one.get("#rest", {}) for one in (old, row))
            for column in (column for column in (old | row if row else ()) if column[0] != "#"):
                target = tables[table].references.get(column)
                was, value = (_plain(one.get(column), target and target.table, new) for one in (old, row))
                if was != value and not self._is_now(row.get(column), start):
                    cells[table, name, column] = value
        return cells

    def _is_now(self, value, start):
        clock = read_clock(value)
        return clock and -clock.resolution <= clock.seconds - self.served.environment.scope(start, {}).now < 2000


def _plain(value, table, new):
    """The manual's equalities: blanks are one, a list has no order, and a number is its text."""
    if isinstance(value, list):
        return sorted(str(_plain(item, table, new)) for item in value) or None
    if isinstance(value, dict):
        return str(sorted((name, str(_plain(member, table, new))) for name, member in value.items())) if value else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value in (None, "") else new.get((table, str(value)), str(value))


def _near(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1]
    if isinstance(value, list):
        return [value[:-1], value[1:]]
    if isinstance(value, str):
        return [LONG_AGO] if read_clock(value) else [str(int(value) + 1)] if value.isdigit() else [f"{value}x"]
    return []
