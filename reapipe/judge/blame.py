"""Trace each difference to the expression that wrote or showed the first wrong cell.

One miss spoils later calls. A difference that reads a cell already known to be wrong, or a table that an earlier write
should have changed, is a consequence, and gets the blame of its cause.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.engine.environment import Environment
from reapipe.engine.scope import Unanswerable
from reapipe.engine.state import State
from reapipe.engine.tracing import Read, Tracer
from reapipe.judge.background import said_in
from reapipe.judge.differences import is_refusal
from reapipe.judge.locating import Locator, Place
from reapipe.judge.verdicts import Blame, Difference
from reapipe.model.addresses import Address, part_at
from reapipe.model.answer import Answer
from reapipe.model.exchange import Ordinal, Record, Request
from reapipe.model.expressions import Doubted, Expr, Items, rewrite
from reapipe.model.printing import spell
from reapipe.model.program import Case, Effect, ForEach, Insert, Model, Update
from reapipe.model.values import DOUBTED, IDENTITY, Row, as_list, scalars, text

_MOST_TRACED = 200
"""How many differences of one answer are traced, and how many calls back a cell's history is followed."""
_LONGEST_EXPRESSION = 400
_UNANSWERED = {
    "no-tool": "no tool has this route",
    "not-served": "the tool is not served",
    "refused": "the copy refused the call",
}


class Played(NamedTuple):
    """One call as the copy got it."""

    record: Record
    request: Request
    answer: Answer | None
    before: State
    after: State


class _Cause(NamedTuple):
    blame: Blame
    shown_by: Ordinal
    """The record at which it first made a difference."""


class _Rerun:
    """A call run again, to see which case it took and what it read."""

    def __init__(self, environment: Environment, model: Model, tracer: Tracer, played: Played, tool: str) -> None:
        self.played, self.tool, self._tracer = played, tool, tracer
        operation = next(place for place, each in enumerate(model.operations) if each.tool == tool)
        self._operation, self.locator = model.operations[operation], Locator(model, tracer.plain, operation)
        case, self.scope = environment.rerun(played.before, played.request)
        self.case: Case = case
        self.address: Address = ("operations", operation, "cases", self._operation.cases.index(case))

    def names(self, table: str, identity: str) -> bool:
        row = self.played.before.tables[table].get(identity)
        return any(row is one for value in self.scope.variables.values() for one in as_list(value))

    @cached_property
    def shown(self) -> frozenset[Read]:
        return frozenset(self._tracer.reads(self.case.view.body, self.scope))

    @cached_property
    def decided_by(self) -> list[Read]:
        """What went into choosing its case."""
        scope, cases = self.scope.having(), self._operation.cases
        scope.state = scope.before
        used = [value for _, value in self._operation.bindings] + [c.when for c in cases[: cases.index(self.case) + 1]]
        return self._tracer.reads(Items(tuple(used)), scope)


class Blamer:
    """Follows one recording as it is played."""

    def __init__(self, environment: Environment) -> None:
        self._environment, self._model = environment, environment.model or Model(())
        self._tracer = Tracer(self._model)
        self._history: list[tuple[Played, bool]] = []
        self._reruns: dict[Ordinal, _Rerun | None] = {}
        self._wrong: dict[Read, tuple[_Cause, object]] = {}
        """Each cell known to be wrong, with the value that was."""
        self._astray: dict[Read, _Cause] = {}
        """Each table and row that only one side wrote to, with the first such write."""
        self._shifted: dict[str, Ordinal] = {}
        """For each table, the first record at which a new row had another key than the application's."""

    def blame(self, played: Played, found: Sequence[Difference], ours: Mapping[str, list[str]]) -> list[Difference]:
        """The differences of the next call, each with its blame. `ours` has the way to each in the copy's body."""
        ordinal, blamed = played.record.ordinal, list(found)
        if found and (rerun := self._rerun(played)) and ours:
            causes = list(self._of_values(rerun, found[:_MOST_TRACED], ours))
        else:
            causes = [self._of_outcome(played, found[-1])] * len(found) if found else []
        for place, (blame, shown_by) in enumerate(causes):
            blamed[place] = replace(found[place], blame=blame, follows=None if shown_by == ordinal else shown_by)
        self._history.append((played, not found))
        return blamed[: len(causes)] + [replace(each, follows=blamed[0].follows) for each in found[len(causes) :]]

    def _of_outcome(self, played: Played, difference: Difference) -> _Cause:
        """For a call that took another course than the application's, or that no program answered."""
        ordinal, match = played.record.ordinal, self._environment.router.match(played.request)
        tool, rerun = match.tool.name if match else None, self._rerun(played)
        entry = self._environment.coverage.get(tool or "")
        if rerun:
            fault = f"it took its case {rerun.case.name}"
            blame = Blame(ordinal, tool, fault, _spelt(rerun.case.when), rerun.address)
            cause = self._known_cause(rerun.decided_by, played.before) or self._new_cause(
                blame, rerun.decided_by, ordinal
            )
        elif rules := self._rules_behind(played.answer):
            own = _Cause(Blame(ordinal, tool, f"the answer is that of the rule {rules[0]}"), ordinal)
            cause = self._astray.get(Read(entry.table or ""), own) if entry else own
        else:
            cause = _Cause(Blame(ordinal, tool, _UNANSWERED.get(difference.kind, "it replayed a recording")), ordinal)
        if entry and entry.writes and (played.after is not played.before or not is_refusal(played.record.response)):
            for place in self._written_by(played, entry.table):
                self._astray.setdefault(place, cause)
        return cause

    def _written_by(self, played: Played, table: str | None) -> Iterator[Read]:
        """What our side changed, and the rows of the tool's table that the application may have: those it was sent."""
        for name, rows in played.after.tables.items():
            for old, new in (
                rows.differences(played.before.tables[name]) if rows is not played.before.tables[name] else ()
            ):
                yield from (Read(name), Read(name, (old or new or {})[IDENTITY]))
        if table in played.before.tables:
            said, key = set(map(text, scalars(said_in(played.request)))), self._tracer.tables[table].key
            named = (row for row in played.before.tables[table].where() if not key or text(row.get(key[-1])) in said)
            yield from (Read(table), *(Read(table, row[IDENTITY]) for row in named))

    def _of_values(self, rerun: _Rerun, found: Sequence[Difference], ours: Mapping[str, list[str]]) -> Iterator[_Cause]:
        locator, body = rerun.locator, rerun.locator.at((*rerun.address, "view", "body"), rerun.scope)
        places = [self._header(rerun, each) or locator.locate(body, ours.get(each.pointer, ())) for each in found]
        strangers = {id(place.scope.variables["row"]) for place in places if self._is_key(locator, place)}
        for place, difference in zip(places, found, strict=True):
            is_stranger = place.rows and id(place.scope.variables.get("row")) in strangers
            yield self._of_place(rerun, place.rows if place.rows and is_stranger else place, difference)

    def _header(self, rerun: _Rerun, difference: Difference) -> Place | None:
        names = [f"header:{name}" for name, _ in rerun.case.view.headers]
        if difference.pointer not in names:
            return None
        header = rerun.locator.at((*rerun.address, "view", "headers", names.index(difference.pointer), 1), rerun.scope)
        return rerun.locator.locate(header, ())

    def _is_key(self, locator: Locator, place: Place) -> bool:
        """Whether a place shows the key of a row that this call did not make. If that differs, it is another row."""
        if not (place.rows and (cell := locator.cell(place))):
            return False
        table, identity, column = cell
        return column in self._tracer.tables[table].key and bool(place.scope.before.tables[table].get(identity))

    def _of_place(self, rerun: _Rerun, place: Place, difference: Difference) -> _Cause:
        ordinal, state = rerun.played.record.ordinal, place.scope.state
        reads = self._tracer.reads(place.expr, place.scope)
        if known := self._known_cause(reads, state):
            return known
        cell = None if difference.kind == "order" else rerun.locator.cell(place)
        marked = (read for read in reads if _is_marked(state, read) or (len(reads) == 1 and self._is_new_key(read)))
        suspect = Read(*cell) if cell else next(marked, None)
        blame = self._of_cell(rerun, suspect) if suspect else None
        blame = blame or Blame(ordinal, rerun.tool, "it showed a wrong value", _spelt(place.expr), place.address, cell)
        cause = self._new_cause(blame, reads, ordinal)
        if suspect:
            self._wrong[suspect] = cause, _value(state, suspect)
            if self._is_new_key(suspect):
                self._shifted.setdefault(suspect.table, ordinal)
        return cause

    def _new_cause(self, blame: Blame, reads: Sequence[Read], ordinal: Ordinal) -> _Cause:
        """Once a table's keys are out of step, whatever else is wrong with its rows may follow from that."""
        return _Cause(blame, min([self._shifted.get(read.table, ordinal) for read in reads], default=ordinal))

    def _is_new_key(self, read: Read) -> bool:
        is_new = read.identity is not None and not self._environment.initial.tables[read.table].get(read.identity)
        return is_new and read.column in self._tracer.tables[read.table].key

    def _known_cause(self, reads: Sequence[Read], state: State) -> _Cause | None:
        for read in reads:
            if read in self._wrong and self._wrong[read][1] is _value(state, read):
                return self._wrong[read][0]
        return next(filter(None, (self._astray.get(Read(read.table, read.identity)) for read in reads)), None)

    def _of_cell(self, latest: _Rerun, cell: Read) -> Blame | None:
        """The write that last set a wrong cell. If it was shown right since, a later write of its row left it alone."""
        table, identity, column = cell.table, cell.identity or "", cell.column
        idle: _Rerun | None = None
        for played, agreed in [(latest.played, False), *reversed(self._history[-_MOST_TRACED:])]:
            old, new = _row(played.before, cell), _row(played.after, cell)
            is_written = old is not new and (not old or _differs(old, new or {}, column))
            if is_written and played.answer and (rules := self._rules_behind(played.answer)):
                fault = f"the rule {rules[0]} wrote a wrong {table}.{column}"
                return Blame(played.record.ordinal, played.answer.tool, fault, cell=(table, identity, column))
            if not (rerun := self._rerun(played)):
                continue
            was_right = agreed and cell in rerun.shown
            if was_right and (idle or not rerun.case.effects):
                break
            if (not old or _differs(old, new or {}, column)) and (
                way := _assignment(rerun.case.effects, table, column)
            ):
                address, fault = (*rerun.address, "effects", *way), f"it wrote a wrong {table}.{column}"
                expression = _spelt(part_at(self._model, address))
                return Blame(played.record.ordinal, rerun.tool, fault, expression, address, (table, identity, column))
            if not idle and rerun.case.effects and (old is not new or rerun.names(table, identity)):
                idle = rerun
            if was_right:
                break
        if idle is None:
            return None
        fault = f"it left {table}.{column} as it was"
        return Blame(idle.played.record.ordinal, idle.tool, fault, None, idle.address, (table, identity, column))

    def _rules_behind(self, answer: Answer | None) -> list[str]:
        """The rules of its tool that made or changed an answer. The model cannot say how it came about."""
        ruled = self._environment.ruled.get(answer.tool or "") if answer else None
        return [name for name in answer.rules if name in ruled.names] if answer and ruled else []

    def _rerun(self, played: Played) -> _Rerun | None:
        ordinal, answer = played.record.ordinal, played.answer
        if ordinal not in self._reruns:
            self._reruns[ordinal] = None
            if answer and answer.tool and answer.source == "state" and not self._rules_behind(answer):
                with suppress(Unanswerable):  # A tool call may have been tidied on its way to the engine.
                    self._reruns[ordinal] = _Rerun(self._environment, self._model, self._tracer, played, answer.tool)
        return self._reruns[ordinal]


def _assignment(effects: Sequence[Effect], table: str, column: str) -> Address | None:
    """The way from some effects to the last expression that they give a column."""
    for place, effect in reversed(list(enumerate(effects))):
        if isinstance(effect, ForEach) and (inner := _assignment(effect.effects, table, column)):
            return place, "effects", *inner
        if isinstance(effect, Insert | Update) and effect.table == table and column in dict(effect.values):
            return place, "values", list(dict(effect.values)).index(column), 1
    return None


def _row(state: State, cell: Read) -> Row | None:
    return state.tables[cell.table].get(cell.identity) if cell.identity is not None else None


def _value(state: State, cell: Read) -> object:
    return (_row(state, cell) or {}).get(cell.column)


def _is_marked(state: State, cell: Read) -> bool:
    return cell.column != IDENTITY and cell.column in (_row(state, cell) or {}).get(DOUBTED, ())


def _differs(old: Row, new: Row, column: str) -> bool:
    return old.get(column) != new.get(column) or old.get(DOUBTED, {}).get(column) != new.get(DOUBTED, {}).get(column)


def _spelt(expr: Expr) -> str:
    text = spell(rewrite(expr, lambda node: node.of if isinstance(node, Doubted) else node))
    return text if len(text) <= _LONGEST_EXPRESSION else text[: _LONGEST_EXPRESSION - 1] + "…"
