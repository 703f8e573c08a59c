"""Turn the filter of a request into conditions on a row."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.novelty import unrecorded_filters
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.model.comparisons import TESTS, is_plain_pattern
from reapipe.model.expressions import Expr, Query, Rule
from reapipe.model.fields import conventional_rule, needs_every, wanted_values
from reapipe.model.filters import read_filter
from reapipe.model.inputs import dotted, parameters
from reapipe.model.terms import Filter, Group, Joiner, Term, UnreadableFilter, keyword, mentioned
from reapipe.model.values import text


class Condition(NamedTuple):
    passes: Formula
    reads: tuple[Expr, ...]
    form: Hashable = None
    """How it judges the values of those expressions."""
    needs: tuple[tuple[Expr, Json], ...] = ()
    """If given, a row passes only if one of these fields equals the value beside it."""

    @classmethod
    def of(cls, compile: Compile, node: Expr) -> "Condition":
        return cls(compile.formula(node), (node,))

    @property
    def key(self) -> Hashable:
        """Equal for conditions that do the same."""
        return repr(self.reads), self.form


class FilterReader:
    def __init__(self, compile: Compile, query: Query, fields: Mapping[str, Expr]) -> None:
        self._compile, self._query, self._fields = compile, query, fields
        self._defaults = [(Condition.of(compile, default.condition), default.lifted_by) for default in query.defaults]

    def __call__(self, scope: Scope) -> list[Condition]:
        """What a row must pass, in order."""
        asked = self._asked(scope)
        named = mentioned(asked)
        if self._query.recorded is not None:
            scope.doubts += unrecorded_filters(self._query.recorded, asked)
        defaults = [condition for condition, lifted_by in self._defaults if named.isdisjoint(lifted_by)]
        return [*defaults, *map(self._condition, asked.parts)]

    def _asked(self, scope: Scope) -> Group:
        roles = self._query.parameters
        sent = list(parameters(scope.inputs, roles))
        for pointer, _ in () if self._query.open else sent:
            if dotted(pointer) not in roles:
                raise self._unknown(str(pointer[-1]))
        try:
            return read_filter(sent, roles)
        except UnreadableFilter as error:
            raise Unanswerable("unreadable-filter", f"The filter is not understood: {error}.") from error

    def _condition(self, part: Filter) -> Condition:
        if isinstance(part, Group):
            return _joined(part.joiner, [self._condition(child) for child in part.parts])
        rule = self._rule(part)
        tests = [self._test(part, rule, value) for value in wanted_values(rule, part.value)]
        return _joined("and" if needs_every(rule) else "or", tests)

    def _test(self, term: Term, rule: Rule, value: Json) -> Condition:
        if (special := rule.special.get(keyword(value))) is not None:
            return Condition.of(self._compile, special)
        if not rule.fields:
            raise Unanswerable("unknown-filter", f"{term.field} takes one of: {', '.join(rule.special)}.")
        if rule.test == "matches" and not is_plain_pattern(value):
            raise Unanswerable("unreadable-filter", "A pattern may use only ^, $, |, . and .* here.")
        test, fields = TESTS[rule.test], [self._compile.formula(field) for field in rule.fields]
        form = rule.test, len(fields), type(value).__name__, text(value)
        needs = tuple((field, value) for field in rule.fields if rule.test == "eq")

        def passes(scope: Scope, row: Json) -> bool:
            for field in fields:  # noqa: SIM110 (a generator for each row would take as long as the test)
                if test(field(scope, row), value):
                    return True
            return False

        return Condition(passes, rule.fields, form, needs)

    def _rule(self, term: Term) -> Rule:
        rule = self._query.rules.get(term.name) or conventional_rule(self._fields, term)
        if rule is None or not (rule.fields or rule.special):
            raise self._unknown(term.name or "text")
        return rule

    def _unknown(self, name: str) -> Unanswerable:
        known = {parameter.partition(".")[2] for parameter in self._query.parameters}
        known |= {term for term, rule in self._query.rules.items() if term and (rule.fields or rule.special)}
        takes = ", ".join(sorted(known)) or "no parameters"
        return Unanswerable("unknown-filter", f"The capture does not show how to filter by {name}. It takes {takes}.")


def _joined(joiner: Joiner, parts: list[Condition]) -> Condition:
    if joiner != "not" and len(parts) == 1:
        return parts[0]
    tests, combine, wanted = [part.passes for part in parts], all if joiner == "and" else any, joiner != "not"
    needs: tuple[tuple[Expr, Json], ...] = ()
    if joiner == "and":
        needs = next((part.needs for part in parts if part.needs), ())
    elif joiner == "or" and all(part.needs for part in parts):
        needs = tuple(equality for part in parts for equality in part.needs)
    reads, form = tuple(node for part in parts for node in part.reads), (joiner, *[part.form for part in parts])
    return Condition(lambda scope, row: combine(test(scope, row) for test in tests) == wanted, reads, form, needs)
