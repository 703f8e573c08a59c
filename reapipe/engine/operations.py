"""Run one operation: bind its variables, pick its case, carry out the effects and render the view."""

from contextlib import suppress

from reapipe.engine.compiler import Compiler
from reapipe.engine.effects import compile_effects
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.model.exchange import Body, Pairs, Response
from reapipe.model.program import Case, Operation
from reapipe.model.values import ABSENT, is_blank, text


class CompiledOperation:
    def __init__(self, compile: Compiler, operation: Operation) -> None:
        self.operation = operation
        self._bindings = [(name, compile(value)) for name, value in operation.bindings]
        self._cases = [(compile(case.when), _CompiledCase(compile, case)) for case in operation.cases]

    def run(self, scope: Scope) -> tuple[Case, Response]:
        """Answer a call, and leave the state that follows it in `scope`."""
        try:
            for name, evaluate in self._bindings:
                scope.variables[name] = evaluate(scope)
        except Unanswerable:
            if error := self._error(scope):
                return error
            raise
        for holds, compiled in self._cases:
            if holds(scope):
                return compiled.case, compiled.run(scope)
        raise Unanswerable("no-such-row", "No row fits this call, and the capture does not show what happens then.")

    def refuse(self, scope: Scope) -> tuple[Case, Response] | None:
        """The application's own error for a call, if the model knows of one."""
        with suppress(Unanswerable):
            for name, evaluate in self._bindings:
                scope.variables[name] = evaluate(scope)
        return self._error(scope)

    def _error(self, scope: Scope) -> tuple[Case, Response] | None:
        failing = (compiled for holds, compiled in self._cases if compiled.case.fails and holds(scope))
        return next(((compiled.case, compiled.run(scope)) for compiled in failing), None)


class _CompiledCase:
    def __init__(self, compile: Compiler, case: Case) -> None:
        self.case = case
        self._perform, self._body = compile_effects(compile, case.effects), compile(case.view.body)
        self._headers = [(name, compile(value)) for name, value in case.view.headers]

    def run(self, scope: Scope) -> Response:
        if self.case.effects:
            self._perform(scope)
        view, value = self.case.view, self._body(scope)
        body = Body() if value is ABSENT else Body(view.kind, value, view.media_type, view.prefix)
        return Response(view.status, self._header_values(scope) if self._headers else (), body)

    def _header_values(self, scope: Scope) -> Pairs:
        return tuple([(name, text(found)) for name, value in self._headers if not is_blank(found := value(scope))])
