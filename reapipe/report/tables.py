"""Tables with their columns, and the shapes in which answers show their rows."""

from collections.abc import Iterable, Iterator, Mapping

from reapipe.episodes.own_start import OwnStart
from reapipe.model import expressions as e
from reapipe.model.printing import spell, spell_name
from reapipe.model.program import Reference, Table
from reapipe.model.values import GUESSED, REST
from reapipe.report.lines import Line, cite, indented
from reapipe.report.programs import members, statement

_ON_DELETE = {"cascade": "deleted with it", "clear": "cleared when that is deleted", "keep": "may dangle"}


def size(table: Table) -> str:
    return f"{len(table.rows):,} row{'s' * (len(table.rows) != 1)}" if table.key else "document"


def start_note(start: OwnStart | None, tables: Iterable[Table]) -> str:
    """What sets the sizes that are shown apart from those that an agent meets, if anything does."""
    if start is None:
        return ""
    sizes = ", ".join(f"{spell_name(one.name)} {start.state.tables[one.name].count():,}" for one in tables if one.key)
    return "Tables are shown as recorded. Episodes begin in start data" + (
        f", with these rows: {sizes}." if sizes else "."
    )


def support(table: Table) -> str:
    """Where the table's first rows come from."""
    records = cite(ordinal for ordinals in table.records.values() for ordinal in ordinals)
    guessed = sum(len(row.get(GUESSED, ())) for row in table.rows)
    return ", ".join(filter(None, (size(table), records, f"guessed cells: {guessed}" * bool(guessed))))


def columns(table: Table) -> Iterator[Line]:
    if table.key:
        yield Line(f"key {', '.join(map(spell_name, table.key))}")
    for name, reference in table.references.items():
        if name not in table.computed:
            on_delete = _ON_DELETE[reference.on_delete] + " (assumed)" * reference.assumed
            yield Line(f"{spell_name(name)} -> {_target(reference)}", on_delete)
    plain = [name for name in table.stored if name not in (*table.key, *table.references, REST)]
    if plain or REST in table.stored:
        yield Line(f"stored {', '.join([*map(spell_name, plain), *['...'] * (REST in table.stored)])}")
    for name, value in table.computed.items():
        target = f" -> {_target(table.references[name])}" if name in table.references else ""
        yield from statement(f"{spell_name(name)} = ", value, target)


def shapes_in(part: object, shapes: Mapping[str, e.Expr]) -> list[str]:
    """The shapes that a part of a model shows, and those that they show."""
    found = list(dict.fromkeys(node.shape for node in e.walk(part) if isinstance(node, e.Show)))
    for name in found:
        inner = dict.fromkeys(node.shape for node in e.walk(shapes[name]) if isinstance(node, e.Show))
        found += [other for other in inner if other not in found]
    return found


def shape_lines(names: Iterable[str], shapes: Mapping[str, e.Expr]) -> dict[str, list[Line]]:
    """Each shape's definition. One that is much like an earlier one is given by its differences."""
    earlier: dict[str, e.Object] = {}
    result = {}
    for name in names:
        head, shape = f"shape <{spell_name(name)}> = ", shapes[name]
        result[name] = list(statement(head, shape))
        if isinstance(shape, e.Object):
            likenesses = (_like(head, shape, other, model) for other, model in earlier.items())
            result[name] = min(result[name], *likenesses, key=_length) if earlier else result[name]
            earlier[name] = shape
    return result


def _like(head: str, shape: e.Object, name: str, model: e.Object) -> list[Line]:
    lines = list(members([member for member in shape.members if member not in model.members]))
    if dropped := [spell_name(member) for member, _ in model.members if member not in dict(shape.members)]:
        lines.append(Line(f"without {', '.join(dropped)}"))
    if shape.rest != model.rest:
        lines.append(Line(f"...{spell(shape.rest)}" if shape.rest else "without ..."))
    return [Line(f"{head}<{spell_name(name)}>{' but' if lines else ' in another order'}"), *indented(lines)]


def _length(lines: list[Line]) -> int:
    return sum(len(line.code) for line in lines)


def _target(reference: Reference) -> str:
    return f"[{spell_name(reference.table)}]" if reference.many else spell_name(reference.table)
