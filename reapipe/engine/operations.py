"""Run one operation: bind its variables, pick its case, carry out the effects and render the view."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from reapipe.engine.caveats import compile_caveat
from reapipe.engine.compiler import Compiler
from reapipe.engine.doubts import Write, causes_in, sum_up
from reapipe.engine.effects import compile_effects
from reapipe.engine.novelty import is_path_alone, takes_path_alone, unrecorded_parts
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.model.answer import Doubt
from reapipe.model.exchange import Body, Pairs, Response
from reapipe.model.expressions import Caveat
from reapipe.model.inputs import name_of
from reapipe.model.program import Case, Operation, View
from reapipe.model.usage import Usage
from reapipe.model.values import ABSENT, is_blank, read_pointer, text

_BORROWED = "no recorded call of this tool failed so, and the error is worded as on other tools"


class Outcome(Struct, frozen=True):
    case: Case
    response: Response
    doubts: tuple[Doubt, ...] = ()
    guessed: tuple[str, ...] = ()


class CompiledOperation:
    def __init__(self, compile: Compiler, operation: Operation) -> None:
        self.operation = operation
        self._bindings = [(name, compile.formula(value)) for name, value in operation.bindings]
        self._ignored = [read_pointer(pointer) for pointer, member in operation.declared.items() if member.read_only]
        self._cases = [
            (compile.formula(case.when), _CompiledCase(compile, case, operation.usage)) for case in operation.cases
        ]

    def run(self, scope: Scope) -> Outcome:
        """Answer a call, and leave the state that follows it in `scope`."""
        try:
            row = self._bind(scope)
        except Unanswerable:
            if error := self._error(scope):
                return error
            raise
        for holds, compiled in self._cases:
            if holds(scope, row):
                return compiled.run(scope)
        raise Unanswerable("no-such-row", "No row fits this call, and the capture does not show what happens then.")

    def refuse(self, scope: Scope) -> Outcome | None:
        """The application's own error for a call, if the model knows of one."""
        with suppress(Unanswerable):
            self._bind(scope)
        return self._error(scope)

    def _bind(self, scope: Scope) -> Json:
        """Set the variables, and give `row`, which one of them may be called."""
        for pointer in self._ignored:
            scope.inputs = _without(scope.inputs, pointer)
        variables = scope.variables
        for name, formula in self._bindings:
            variables[name] = formula(scope, variables.get("row"))
        return variables.get("row")

    def _error(self, scope: Scope) -> Outcome | None:
        row = scope.variables.get("row")
        failing = (compiled for holds, compiled in self._cases if compiled.case.fails and holds(scope, row))
        return next((compiled.run(scope) for compiled in failing), None)


class _CompiledCase:
    def __init__(self, compile: Compiler, case: Case, usage: Usage | None) -> None:
        self.case, self._usage = case, None if case.fails else usage
        self._takes_path_alone = usage is not None and takes_path_alone(usage)
        caveats = (*case.caveats, *[Caveat("assumed", _BORROWED)] * case.borrowed)
        self._caveats = [(compile_caveat(compile, caveat), caveat) for caveat in caveats]
        self._perform, self._body = (
            compile_effects(compile, (*case.effects, *case.side_effects)),
            compile.formula(case.view.body),
        )
        self._headers = [(name, compile(value)) for name, value in case.view.headers]

    def run(self, scope: Scope) -> Outcome:
        traces, view = scope.doubts, self.case.view
        usage = None if self._takes_path_alone and is_path_alone(scope.inputs) else self._usage
        if unrecorded := unrecorded_parts(usage, scope.inputs) if usage else ():
            traces += [caveat for _, caveat in unrecorded]
        if self._caveats:
            traces += [caveat for applies, caveat in self._caveats if applies(scope, scope.variables.get("row"))]
        if self.case.effects or self.case.side_effects:
            scope.write = Write(list(causes_in(traces)), [name_of(pointer) for pointer, _ in unrecorded])
            self._perform(scope)
        scope.selection = None if self.case.fails else scope.inputs.get("selection")
        chosen, value = len(traces), self._body(scope, scope.variables.get("row"))
        scope.selection = None
        body = Body() if value is ABSENT else _body_of(view, value)
        response = Response(view.status, self._header_values(scope) if self._headers else (), body)
        if not (traces or scope.write.stored or scope.write.unshown):
            return Outcome(self.case, response)
        return Outcome(self.case, response, *sum_up(traces[:chosen], traces[chosen:], value, scope.write))

    def _header_values(self, scope: Scope) -> Pairs:
        return tuple([(name, text(found)) for name, value in self._headers if not is_blank(found := value(scope))])


def _without(value: Json, pointer: Sequence[str]) -> Json:
    """A request, or a part of one, without a member. `*` stands for every item of a list."""
    step, *rest = pointer
    if isinstance(value, dict) and step in value:
        return value | {step: _without(value[step], rest)} if rest else {n: v for n, v in value.items() if n != step}
    if isinstance(value, list) and rest:
        return [_without(item, rest) if step in ("*", str(place)) else item for place, item in enumerate(value)]
    return value


def _body_of(view: View, value: Json) -> Body:
    """A tool may answer with a text for some rows and with JSON for others."""
    if view.kind in ("text", "binary") and not isinstance(value, str):
        return Body("json", value, "application/json")
    return Body(view.kind, value, view.media_type, view.prefix)
