"""Read what a request filters by: plain parameters, bracketed ones, and expressions in text or JSON."""

import re
from collections.abc import Iterable, Mapping

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.comparisons import conventional_test
from reapipe.model.expressions import Role
from reapipe.model.filter_text import parse_text
from reapipe.model.functions import FUNCTIONS
from reapipe.model.inputs import dotted
from reapipe.model.terms import Filter, Group, Joiner, UnreadableFilter, all_of, check_depth, comparison, plain_term
from reapipe.model.values import Pointer, as_list, text

MAX_LENGTH = 8192

_JOINERS: dict[str, Joiner] = {
    "and": "and", "must": "and", "or": "or", "should": "or", "not": "not", "must_not": "not", "nor": "not",
}  # fmt: skip


def read_filter(sent: Iterable[tuple[Pointer, Json]], roles: Mapping[str, Role]) -> Group:
    """The filter that some parameters spell together. One with no role is taken for a term."""
    parts: list[Filter] = []
    nested: dict[str, Json] = {}
    for pointer, value in sent:
        role, steps = roles.get(dotted(pointer), "term"), _steps(pointer)
        if role == "expression" or (role == "term" and steps in (["and"], ["or"])):
            parts.append(_joined(steps[-1], parse_filter(value)))
        elif role == "term" and len(steps) == 1:
            parts.append(plain_term(steps[0], value))
        elif role == "term":
            _place(nested, steps, value)
    return all_of([*parts, _from_json(nested, "", 0)] if nested else parts)


def parse_filter(source: Json) -> Filter:
    """The filter inside one parameter."""
    if len(text(source)) > MAX_LENGTH:
        raise UnreadableFilter(f"a filter may be {MAX_LENGTH} characters long at most")
    if isinstance(source, str) and source.lstrip().startswith(("{", "[")):
        parsed = FUNCTIONS["parse"](source)
        if not isinstance(parsed, dict | list):
            raise UnreadableFilter("the filter is not valid JSON")
        source = parsed
    return _from_json(source, "", 0)


def _joined(parameter: str, part: Filter) -> Filter:
    """In `and=(a,b)` the parameter's name says what the commas mean."""
    if parameter != "and" or not isinstance(part, Group):
        return part
    return all_of(_joined(parameter, child) for child in part.parts)


def _steps(pointer: Pointer) -> list[str]:
    """The names in `filter[author][name]` or `variables.where.name`, less those that only wrap a filter."""
    steps = [name for step in pointer[1:] for name in re.findall(r"[^\[\]]+", str(step))] or [str(pointer[-1])]
    while len(steps) > 1 and steps[0] in lexicon.FILTER_WRAPPERS:
        del steps[0]
    check_depth(len(steps))
    return steps


def _place(tree: dict[str, Json], steps: list[str], value: Json) -> None:
    for step in steps[:-1]:
        tree = tree.setdefault(step, {})
        if not isinstance(tree, dict):
            raise UnreadableFilter(f"{step} is given both a value and members")
    tree[steps[-1]] = value


def _plain(source: Json) -> Json:
    """The list that `[0]` and `[1]` spell in a query string, or the value in an object that only gives it a type."""
    if isinstance(source, list):
        return [_untagged(item) for item in source]
    numbered = isinstance(source, dict) and source and all(name.isdigit() for name in source)
    return list(source.values()) if numbered else _untagged(source)


def _untagged(source: Json) -> Json:
    """The value in `{"$date": ...}`, or in `{"__type": "Date", "iso": ...}`."""
    if not isinstance(source, dict) or source.keys().isdisjoint(lexicon.TYPE_TAGS):
        return source
    values = [value for name, value in source.items() if not name.lower().endswith(("type", "classname"))]
    return values[0] if len(values) == 1 else source


def _from_json(source: Json, field: str, depth: int) -> Filter:
    check_depth(depth)
    source = _plain(source)
    if isinstance(source, dict):
        return _from_record(source, depth) or all_of(
            _from_member(name, _plain(value), field, depth + 1) for name, value in source.items()
        )
    if field:
        return plain_term(field, source)
    if not isinstance(source, list):
        return parse_text(text(source))
    if len(source) == 3 and all(isinstance(item, str) for item in source[:2]) and conventional_test(source[1]):
        return comparison(*source)
    alternatives = depth > 0 and bool(source) and all(isinstance(item, str) for item in source)
    return Group("or" if alternatives else "and", tuple(_from_json(item, "", depth + 1) for item in source))


def _from_record(source: Mapping[str, Json], depth: int) -> Filter | None:
    """A comparison spelt out in members, as `{"field": "n", "op": "gt", "value": 2}` is."""
    if not (field := _first_text(source, lexicon.FIELD_MEMBERS)):
        return None
    if "value" in source:
        return comparison(field, _first_text(source, lexicon.OPERATOR_MEMBERS) or "=", source["value"])
    tests = [source[name] for name in lexicon.TEST_HOLDERS if isinstance(source.get(name), dict)]
    return _from_json(tests[0], field, depth + 1) if tests else None


def _from_member(name: str, value: Json, field: str, depth: int) -> Filter:
    joiner = _JOINERS.get(name.strip("$_").lower())
    if joiner and isinstance(value, list | dict):
        items = [{n: v} for n, v in value.items()] if joiner == "or" and isinstance(value, dict) else as_list(value)
        return Group(joiner, tuple(_from_json(item, field, depth) for item in items)) if items else all_of(())
    if field and not isinstance(value, dict) and (conventional_test(name) or name.startswith(("$", "_"))):
        return comparison(field, name, value)
    if name in lexicon.EXPRESSION_MEMBERS and not field:
        return _from_json(value, "", depth) if value else all_of(())
    if value is None and not field:
        return all_of(())
    return _from_json(value, f"{field}.{name}" if field else name or "?", depth)


def _first_text(source: Mapping[str, Json], names: Iterable[str]) -> str:
    return next((source[name] for name in names if isinstance(source.get(name), str)), "")
