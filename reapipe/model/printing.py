"""Spell expressions for a person to read."""

from reapipe.jsontext import dumps
from reapipe.model import expressions as e
from reapipe.model.inputs import dotted

_INFIX = {
    "eq": "==", "ne": "!=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<=", "and": "and", "or": "or",
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "else": "??",
}  # fmt: skip
_LONGEST_CONSTANT = 80


def spell(node: e.Expr) -> str:
    match node:
        case e.Const(value):
            spelt = dumps(value).decode()
            return spelt if len(spelt) <= _LONGEST_CONSTANT else spelt[:_LONGEST_CONSTANT] + "…"
        case e.Absent():
            return "absent"
        case e.Input(pointer):
            return dotted(pointer)
        case e.Var(name):
            return name
        case e.Get(of, pointer):
            return f"{spell(of)}.{dotted(pointer)}"
        case e.Column(_, name, of):
            return f"{spell(of)}.{name}"
        case e.Follow(table, of):
            return f"{table}[{spell(of)}]"
        case e.Rows(table, where):
            return f"{table}({_pairs(where, ' = ')})" if where else table
        case e.Each(of, e.If(condition, e.Var(kept), e.Absent()), name) if kept == name:
            return f"[{name} in {spell(of)} if {spell(condition)}]"
        case e.Each(of, value, name):
            return f"[{spell(value)} for {name} in {spell(of)}]"
        case e.Sorted(of, keys):
            return f"sorted({spell(of)} by {spell_order(keys)})"
        case e.Object(members, rest):
            return "{" + _pairs(members, ": ") + (f", ...{spell(rest)}" if rest else "") + "}"
        case e.Items(items):
            return f"[{', '.join(map(spell, items))}]"
        case e.Apply(function, arguments) if function in _INFIX:
            return "(" + f" {_INFIX[function]} ".join(map(spell, arguments)) + ")"
        case e.Apply(function, arguments):
            return f"{function}({', '.join(map(spell, arguments))})"
        case e.If(condition, then, otherwise):
            return f"({spell(then)} if {spell(condition)} else {spell(otherwise)})"
        case e.Template(parts):
            return '"' + "".join(spell(part)[1:-1] if _is_text(part) else f"{{{spell(part)}}}" for part in parts) + '"'
        case e.Show(shape, of):
            return f"<{shape}>({spell(of)})"
        case e.Before(of):
            return f"before({spell(of)})"
        case e.Now(_, offset):
            return f"now{offset:+.0f}s" if offset else "now"
        case e.Mint(alphabet, length, _):
            return "new uuid" if alphabet == "uuid" else f"new token({length})"
        case e.Next(columns, per):
            return (
                f"next({', '.join(map('.'.join, columns))}{' per ' if per else ''}{', '.join(name for name, _ in per)})"
            )
        case e.Unique(_, _, of):
            return f"unique({spell(of)})"
        case e.Query(_, of):
            return f"query({spell(of)})"


def spell_order(keys: tuple[e.SortKey, ...]) -> str:
    def one(key: e.SortKey) -> str:
        ranks = f" as {dumps(key.ranks).decode()}" if key.ranks else ""
        return (
            spell(key.value)
            + ranks
            + " descending" * key.descending
            + f" ({key.collation})" * (key.collation != "binary")
        )

    return ", ".join(map(one, keys)) or "insertion"


def _pairs(pairs: tuple[tuple[str, e.Expr], ...], between: str) -> str:
    return ", ".join(f"{name}{between}{spell(value)}" for name, value in pairs)


def _is_text(part: e.Expr) -> bool:
    return isinstance(part, e.Const) and isinstance(part.value, str)
