"""Compile the conditions under which a part of the model is doubted."""

from reapipe.engine.calculations import compile_loop
from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.values import ABSENT


def compile_caveat(compile: Compile, caveat: e.Caveat) -> Formula:
    """Whether a caveat applies to a call. What its condition reads is no part of the answer, and adds no doubt."""
    when, after_writes = _truth(compile, caveat.when), caveat.after_writes

    def applies(scope: Scope, row: Json) -> bool:
        if after_writes and scope.is_at_start:
            return False
        start, was_quiet, scope.is_quiet = len(scope.doubts), scope.is_quiet, True
        try:
            return bool(when(scope, row))
        finally:
            scope.is_quiet = was_quiet
            del scope.doubts[start:]

    return applies


def compile_doubted(compile: Compile, node: e.Doubted) -> Formula:
    of, caveat, applies = compile.formula(node.of), node.caveat, compile_caveat(compile, node.caveat)

    def doubted(scope: Scope, row: Json) -> Json:
        if applies(scope, row):
            scope.doubts.append(caveat)
        return of(scope, row)

    return doubted


def _truth(compile: Compile, node: e.Expr) -> Formula:
    """For a value of which only the truth counts, stop at the first part that settles it."""
    match node:
        case e.Apply("and" | "or" as function, parts):
            tests, settle = [_truth(compile, part) for part in parts], all if function == "and" else any
            return lambda scope, row: settle(test(scope, row) for test in tests)
        case e.Apply("count", (e.Each() as each,)):
            of, values = compile.formula(each.of), compile_loop(compile, each)
            return lambda scope, row: any(value is not ABSENT for value in values(scope, row, of(scope, row)))
    return compile.formula(node)
