"""Doubt each value that a write gives on too little evidence."""

from collections.abc import Mapping

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.search.arithmetic import OPERATIONS
from reapipe.learn.search.copies import literal
from reapipe.learn.support.derived import Derivations
from reapipe.learn.support.guesses import with_doubted_digests, with_doubted_misses
from reapipe.learn.support.oddities import when_odd
from reapipe.learn.support.values import choices_among, is_recorded, varies
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.sent import contains, sent_parts
from reapipe.model.expressions import (
    Absent,
    Apply,
    Caveat,
    Column,
    Const,
    Doubted,
    Expr,
    If,
    Input,
    Mint,
    Next,
    Now,
    Rows,
    Template,
    apply,
    walk,
)
from reapipe.model.values import frozen, same

_Examples = Mapping[int, Json]
"""The value that each of some recorded writes gave."""


def doubt_assignments(plan: Plan, derivations: Derivations) -> None:
    """Wrap such values in place."""
    for step in plan.steps:
        assignments = step.assignments
        if assignments.problems:
            assignments.values = {column: _with_doubts(step, column, derivations) for column in assignments.values}
            for column, caveat in (pair for pair in assignments.assumed if pair[0] in assignments.values):
                assignments.values[column] = Doubted(assignments.values[column], caveat)
        elif assignments.inserts:
            note = f"no recorded call made such a row of {step.table.name}"
            step.when = Doubted(step.when, Caveat("assumed", note, step.when))


def _with_doubts(step: Step, column: str, derivations: Derivations) -> Expr:
    assignments = step.assignments
    value, problem = assignments.values[column], assignments.problems.get(column)
    caveat = Caveat("unexplained", f"nothing in the capture explains the new {step.table.name}.{column}")
    if problem and column in assignments.wrong and (fit := problem.judge(value, 0)).wrong:
        wrong = [problem.call(index) for index in problem.wanted if index not in fit.hits]
        right = [call for call in assignments.endpoint.successes if call not in wrong]
        return Doubted(value, replace(caveat, when=when_odd(value, wrong, right)))
    if varies(step.table.values(column)) and not contains(value, Now):
        value = _OutcomeCheck(step, column, derivations, caveat).doubted(value)
    elif problem and problem.wanted and contains(value, Rows) and not varies(list(problem.wanted.values())):
        value = _with_doubted_change(value, next(iter(problem.wanted.values())), caveat)
    return value if column in step.table.key else with_doubted_digests(value)


def _with_doubted_change(value: Expr, only: Json, caveat: Caveat) -> Expr:
    """A column that always held one value may match another table's by chance."""
    return Doubted(value, replace(caveat, when=apply("not", apply("same", value, literal(only)))))


class _OutcomeCheck:
    """Doubts each outcome of a written value that would fit its few examples whatever the application does."""

    def __init__(self, step: Step, column: str, derivations: Derivations, caveat: Caveat) -> None:
        table, written = step.table, step.assignments.values
        self._step, self._caveat, self._problem = step, caveat, step.assignments.problems.get(column)
        self._kept = Column(table.name, column)
        self._is_choice = bool(choices_among(table.values(column), ()))
        self._is_worked_out = derivations.is_worked_out(table, column)
        inputs = derivations.inputs(table) if self._is_worked_out else ()
        self._inputs = [other for other in inputs if not choices_among(table.values(other), ())]
        sent = {other for other in inputs if other in written and is_recorded(step, written[other])}
        self._is_recomputed = bool(step.rows and sent) and derivations.may_be_formula(table, column)
        """Whether this is an update of inputs that the column may be a formula of. A constant then fits by chance."""
        self._followed = {other for other in derivations.followed(table, column) if step.rows or other in sent}
        self._followed_members = {part for other in self._followed & sent for part in sent_parts(written[other])}

    def doubted(self, value: Expr) -> Expr:
        if self._is_choice and not self._is_worked_out:
            return value
        return with_doubted_misses(self._outcome(value, self._problem.wanted if self._problem else {}))

    def _outcome(self, part: Expr, examples: _Examples, enough: int = 2) -> Expr:
        """Each outcome rests only on the examples that reach it. One is enough for the default of a sent member."""
        match part:
            case If(Apply("sent" | "or") as test, then, otherwise) if sent_parts(test):
                given, rest = self._split(test, examples)
                return If(test, self._outcome(then, given), self._default(otherwise, test, rest, enough))
            case Apply("else" | "filled" as function, (sent, default)):
                return apply(function, self._outcome(sent, examples), self._default(default, sent, examples, enough))
            case _ if self._followed and not self._may_follow(part, examples):
                is_sure = False
            case Const() if self._is_recomputed:
                is_sure = False
            case Const(constant):
                is_sure = (
                    self._is_choice or conventions.is_trivial(constant) or self._recurs(constant, examples, enough)
                )
            case Apply("add" | "subtract", (Column(), size) | (size, Column())) if _is_nontrivial_constant(size):
                is_sure = False  # Equal changes of a price move its tax by equal steps, however often.
            case If() if self._is_worked_out and self._has_branch_seen_once(part, examples):
                is_sure = False
            case _:
                is_sure = self._is_choice or _choices(part) < max(1, len(set(map(frozen, examples.values()))))
        return part if is_sure else Doubted(part, self._caveat)

    def _default(self, default: Expr, sent: Expr, examples: _Examples, enough: int) -> Expr:
        is_default = is_recorded(self._step, sent) and not self._is_worked_out
        return self._outcome(default, examples, 1 if is_default else enough)

    def _may_follow(self, part: Expr, examples: _Examples) -> bool:
        """Whether an outcome leaves the cell alone, or gives differing values from what its column follows."""
        if part in (self._kept, Absent()) or (isinstance(part, Input) and not is_recorded(self._step, part)):
            return True
        read = {node.name for node in walk(part) if isinstance(node, Column)}
        reads_them = bool(read & self._followed or self._followed_members.intersection(sent_parts(part)))
        return reads_them and not isinstance(part, If) and varies(list(examples.values()))

    def _split(self, test: Expr, examples: _Examples) -> tuple[_Examples, _Examples]:
        """The examples in which a condition holds, and the others."""
        holds = self._problem.context.evaluate(test, examples) if self._problem else []
        true = {index: value for index, value in examples.items() if holds[index]}
        return true, {index: value for index, value in examples.items() if index not in true}

    def _has_branch_seen_once(self, part: Expr, examples: _Examples) -> bool:
        """Whether just one example takes some branch. That shows nothing, as some condition singles out any example."""
        if not isinstance(part, If) or (isinstance(part.condition, Apply) and part.condition.function == "sent"):
            return False
        sides = zip((part.then, part.otherwise), self._split(part.condition, examples), strict=True)
        return any(len(side) == 1 or self._has_branch_seen_once(branch, side) for branch, side in sides)

    def _recurs(self, constant: Json, examples: _Examples, enough: int) -> bool:
        """Whether enough examples have a value, and not just because their rows share what it is worked out from."""
        having = [index for index, value in examples.items() if same(constant, value)]
        if not self._problem or len(having) < enough:
            return False
        rows = [self._problem.context.examples[index].scope.variables["new"] for index in having]
        held = ([row.get(column) for row in rows] for column in self._inputs)
        return enough == 1 or all(varies(values) or conventions.is_trivial(values[0]) for values in held)


def _choices(formula: Expr) -> int:
    """How many things were picked to make a formula fit: its branches, its constants and the pieces of its texts."""
    picked: list[object] = []
    for node in walk(formula):
        match node:
            case If(condition, then, otherwise) if not (isinstance(condition, Apply) and condition.function == "sent"):
                picked += (condition, *filter(_is_nontrivial_constant, (then, otherwise)))
            case Apply(function, arguments) if function in OPERATIONS:
                picked += (argument for argument in arguments if _is_nontrivial_constant(argument))
            case Template(parts):
                picked += (part for part in parts if not isinstance(part, Const) and not contains(part, Mint, Next))
    return len(set(map(repr, picked)))


def _is_nontrivial_constant(part: Expr) -> bool:
    return isinstance(part, Const) and not conventions.is_trivial(part.value)
