"""Spell expressions for a person to read. The notation is for reading only: nothing parses it."""

import re
from collections.abc import Iterable

from reapipe.jsontext import dumps
from reapipe.model import expressions as e
from reapipe.model.values import IDENTITY, Pointer

_CHOICE, _OR, _AND, _NOT, _TEST, _FALLBACK, _SUM, _PRODUCT, _ATOM = range(9)
"""How tightly each kind of expression binds."""

_INFIX = {
    "or": ("or", _OR), "and": ("and", _AND),
    "eq": ("==", _TEST), "ne": ("!=", _TEST), "gt": (">", _TEST), "gte": (">=", _TEST), "lt": ("<", _TEST),
    "lte": ("<=", _TEST), "else": ("??", _FALLBACK), "filled": ("?:", _FALLBACK),
    "add": ("+", _SUM), "subtract": ("-", _SUM), "multiply": ("*", _PRODUCT), "divide": ("/", _PRODUCT),
}  # fmt: skip
_PLAIN_NAME = re.compile(r"[\w@#$~*.-]+")
_LONGEST_CONSTANT = 120


def spell(node: e.Expr) -> str:
    return _spell(node)[0]


def spell_name(name: str) -> str:
    """A captured name, in quotes if it could be taken for anything else."""
    return name if _PLAIN_NAME.fullmatch(name) else dumps(name).decode()


def spell_member(name: str, value: e.Expr) -> str:
    return shorthand(name, value) or f"{spell_name(name)}: {spell(value)}"


def shorthand(name: str, value: e.Expr) -> str | None:
    """A member that just shows the column of its name is only that name, with `?` if it is left out when empty."""
    column = _unless_blank(value)
    if isinstance(column, e.Column) and column.of == e.ROW and column.name.rpartition(".")[2] == name:
        return spell_name(name) + "?" * (column is not value)
    return None


def spell_order(keys: Iterable[e.SortKey]) -> str:
    def one(key: e.SortKey) -> str:
        manner = [key.collation] * (key.collation != "binary") + [f"nulls {key.nulls}"] * (key.nulls != "low")
        ranks = f" as {spell(e.Const(key.ranks))}" if key.ranks else ""
        return spell(key.value) + ranks + " descending" * key.descending + f" ({', '.join(manner)})" * bool(manner)

    return ", ".join(map(one, keys)) or "insertion"


def _spell(node: e.Expr) -> tuple[str, int]:
    """An expression's text, and how tightly it binds."""
    match node:
        case e.Doubted(of, e.Caveat(reason)):
            return f"{reason}({spell(of)})", _ATOM
        case e.If(e.Apply("sent", (value,)), then, otherwise) if then == value:
            return _spell(e.apply("else", value, otherwise))
        case e.Apply("not", (e.Apply("sent", (value,)),)):
            return f"{_operand(value, _FALLBACK)} is absent", _TEST
        case e.Apply("sent", (value,)):
            return f"{_operand(value, _FALLBACK)} is sent", _TEST
        case e.Apply("not", (value,)):
            return f"not {_operand(value, _ATOM)}", _NOT
        case e.Apply(function, arguments) if function in _INFIX and arguments:
            symbol, strength = _INFIX[function]
            least = strength if strength in (_OR, _AND, _FALLBACK) else strength + 1
            return f" {symbol} ".join(_operand(argument, least) for argument in arguments), strength
        case e.If(condition, then, otherwise):
            alternative = "" if otherwise == e.Absent() else f" else {spell(otherwise)}"
            return f"{_operand(then, _OR)} if {_operand(condition, _OR)}{alternative}", _CHOICE
    return _atom(node), _ATOM


def _operand(node: e.Expr, least: int = _ATOM) -> str:
    text, strength = _spell(node)
    return text if strength >= least else f"({text})"


def _atom(node: e.Expr) -> str:
    match node:
        case e.Const(value):
            text = dumps(value).decode()
            return text if len(text) <= _LONGEST_CONSTANT else f"{text[:_LONGEST_CONSTANT]}…{text[-1]}"
        case e.Input(pointer):
            return _path(pointer)
        case e.Var(name):
            return spell_name(name)
        case e.Get(of, pointer):
            return f"{_operand(of)}.{_path(pointer)}"
        case e.Follow(table, e.Column(own, name, of)) if (own, name) == (table, IDENTITY):
            return _operand(of)  # The same row, as it is now.
        case e.Column(_, name, of):
            return f"{_operand(of)}.{spell_name(name)}"
        case e.Follow(table, of):
            return f"{spell_name(table)}[{spell(of)}]"
        case e.Rows(table, where):
            cells = ", ".join(f"{spell_name(name)} = {spell(_unless_blank(value))}" for name, value in where)
            return spell_name(table) + f"({cells})" * bool(where)
        case e.Each(of, e.If(condition, e.Var(kept), e.Absent()), name) if kept == name:
            return f"[{name} in {_operand(of, _OR)} if {spell(condition)}]"
        case e.Each(of, value, name):
            return f"[{spell(_unless_blank(value))} for {name} in {_operand(of, _OR)}]"
        case e.Sorted(of, keys):
            return f"sorted({spell(of)} by {spell_order(keys)})"
        case e.Object(members, rest):
            more = [f"...{_operand(rest)}"] if rest else []
            return "{" + ", ".join([*(spell_member(*member) for member in members), *more]) + "}"
        case e.Items(items):
            return f"[{', '.join(map(spell, items))}]"
        case e.Apply(function, arguments):
            return f"{function}({', '.join(map(spell, arguments))})"
        case e.Template(parts):
            return f'"{"".join(map(_template_part, parts))}"'
        case e.Show(shape, of):
            return f"<{spell_name(shape)}>({spell(of)})"
        case e.Before(of):
            return f"before({spell(of)})"
        case e.Now(_, offset):
            return f"now({offset:+.0f}s)" if round(offset) else "now"
        case e.Mint(alphabet, length):
            return "new_uuid()" if alphabet == "uuid" else f"new_token({length})"
        case e.Next(columns, per):
            shared = ", ".join(map(_path, columns))
            return f"next({shared}{_per(per)})"
        case e.Unique():
            return f"unique({spell(node.of)}{_per(node.per)})"
        case e.Supplied(name):
            return f"rule({name})"
        case e.Query():
            return f"query({spell(node.of)})"
    return type(node).__name__.lower()


def _unless_blank(node: e.Expr) -> e.Expr:
    match node:
        case e.Apply("filled", (value, e.Absent())):
            return value
    return node


def _path(pointer: Pointer) -> str:
    return ".".join(spell_name(str(step)) for step in pointer)


def _per(per: tuple[tuple[str, e.Expr], ...]) -> str:
    return f" per {', '.join(spell_name(name) for name, _ in per)}" if per else ""


def _template_part(part: e.Expr) -> str:
    return spell(part)[1:-1] if isinstance(part, e.Const) and isinstance(part.value, str) else f"{{{spell(part)}}}"
