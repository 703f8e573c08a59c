"""A GraphQL document as a tree of fields, with its variables, fragments and directives worked in.

graphql-core is imported on first use, since that takes as long as learning a small capture.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from reapipe.jsontext import Json
from reapipe.wire.dialect import Untranslatable

if TYPE_CHECKING:
    from graphql import language

_MOST_FIELDS = 20_000
"""Fragments that spread each other can make a short document select without bound."""


class Field(NamedTuple):
    key: str
    """Its alias, or else its name."""
    name: str
    arguments: dict[str, Json]
    variables: dict[str, str]
    """The variable that each argument is, if it is one."""
    fields: tuple[Field, ...]
    types: tuple[str, ...]
    """The type conditions of the fragments around it."""
    location: dict[str, int]


class Variable(NamedTuple):
    name: str
    type: str
    is_required: bool
    location: dict[str, int]


class Document:
    """One operation of a document."""

    def __init__(self, text: str, name: str | None) -> None:
        """Raises Untranslatable."""
        from graphql import GraphQLSyntaxError, language

        try:
            definitions = language.parse(text).definitions
        except GraphQLSyntaxError as error:
            raise Untranslatable(f"The document is not GraphQL. {error.message}") from error
        operations = [each for each in definitions if isinstance(each, language.OperationDefinitionNode)]
        chosen = [each for each in operations if len(operations) == 1 or (each.name and each.name.value == name)]
        if not chosen:
            raise Untranslatable("operationName must name one of the document's operations.")
        self._operation, self.has_several = chosen[0], len(operations) > 1
        self._fragments = {d.name.value: d for d in definitions if isinstance(d, language.FragmentDefinitionNode)}
        self.kind = self._operation.operation.value
        self.variables = tuple(map(_variable, self._operation.variable_definitions or ()))

    @property
    def name(self) -> str:
        """Its own, or else those of its root fields."""
        if self._operation.name:
            return self._operation.name.value
        return "_".join(dict.fromkeys(field.name for field in self.fields({}))) or "query"

    def fields(self, sent: dict[str, Json]) -> tuple[Field, ...]:
        """The root fields, given the variables that were sent."""
        declared = self._operation.variable_definitions or ()
        values = {d.variable.name.value: _value(d.default_value, {}) for d in declared if d.default_value} | sent
        for variable in self.variables:
            if variable.type.strip("[]!") == "ID" and variable.name in values:
                values[variable.name] = as_id(values[variable.name])
        return tuple(self._collect(self._operation.selection_set, values, (), (), count()))

    def _collect(
        self,
        selections: language.SelectionSetNode | None,
        values: dict[str, Json],
        types: tuple[str, ...],
        spread: tuple[str, ...],
        counter: Iterator[int],
    ) -> Iterator[Field]:
        node: Any
        for node in selections.selections if selections else ():
            if next(counter) > _MOST_FIELDS:
                raise Untranslatable(f"The document selects more than {_MOST_FIELDS} fields.")
            if _is_skipped(node, values):
                continue
            if node.kind == "field":
                inner = tuple(self._collect(node.selection_set, values, (), spread, counter))
                key, arguments = (node.alias or node.name).value, _arguments(node.arguments, values)
                variables = {
                    a.name.value: a.value.name.value for a in node.arguments or () if a.value.kind == "variable"
                }
                yield Field(key, node.name.value, arguments, variables, inner, types, _location(node))
                continue
            names = (node.name.value,) if node.kind == "fragment_spread" else ()
            if names and (names[0] in spread or names[0] not in self._fragments):
                raise Untranslatable(f"The fragment {names[0]} is not defined, or spreads itself.")
            fragment = self._fragments[names[0]] if names else node
            condition = (fragment.type_condition.name.value,) if fragment.type_condition else ()
            yield from self._collect(fragment.selection_set, values, types + condition, spread + names, counter)


document = lru_cache(maxsize=512)(Document)


@lru_cache(maxsize=512)
def canonical(text: str) -> str:
    """One spelling for every layout of a document: its tokens, without comments and commas."""
    from graphql import GraphQLSyntaxError, Lexer, Source, TokenKind

    lexer, tokens = Lexer(Source(text)), []
    try:
        while (token := lexer.advance()).kind is not TokenKind.EOF:
            tokens.append(". . ." if token.kind is TokenKind.SPREAD else text[token.start : token.end])
    except GraphQLSyntaxError:
        tokens = text.split()
    return " ".join(tokens)


def as_id(value: Json) -> Json:
    """GraphQL takes a whole number for an ID, and makes it a string."""
    return [as_id(item) for item in value] if isinstance(value, list) else str(value) if type(value) is int else value


def descendants(fields: Iterable[Field]) -> Iterator[Field]:
    """The fields beneath these, at any depth."""
    for field in fields:
        yield from field.fields
        yield from descendants(field.fields)


def _variable(node: language.VariableDefinitionNode) -> Variable:
    from graphql import print_ast

    spelt = print_ast(node.type)
    return Variable(node.variable.name.value, spelt, spelt.endswith("!") and not node.default_value, _location(node))


def _is_skipped(node: language.SelectionNode, values: dict[str, Json]) -> bool:
    flags = {each.name.value: _arguments(each.arguments, values).get("if") for each in node.directives or ()}
    return bool(flags.get("skip")) or flags.get("include") is False


def _arguments(nodes: Iterable[language.ArgumentNode] | None, values: dict[str, Json]) -> dict[str, Json]:
    """In the order in which their variables were sent."""
    arguments = _defined({node.name.value: _value(node.value, values) for node in nodes or ()})
    return {name: arguments[name] for name in (*values, *arguments) if name in arguments}


def _value(node: language.ValueNode, values: dict[str, Json]) -> Json:
    from graphql import value_from_ast_untyped

    return value_from_ast_untyped(node, values)


def _defined(value: Json) -> Json:
    """A variable that was not sent leaves its argument or member out, and is null in a list."""
    from graphql import Undefined

    if isinstance(value, dict):
        return {name: _defined(member) for name, member in value.items() if member is not Undefined}
    return [None if item is Undefined else _defined(item) for item in value] if isinstance(value, list) else value


def _location(node: language.Node) -> dict[str, int]:
    assert node.loc
    return {"line": node.loc.start_token.line, "column": node.loc.start_token.column}
