"""Widen what a few calls showed to the calls that were never made, as far as the examples allow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import name_of
from reapipe.learn.offers import choices
from reapipe.learn.rows.drafts import HIDDEN, VARIANT, Kind
from reapipe.learn.rows.trees import PARENT, parent_named_by
from reapipe.learn.search.copies import literal
from reapipe.learn.search.generated import clock, kept_unique
from reapipe.learn.search.goals import Goal
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.effects import Plan, Step
from reapipe.learn.writes.sent import ITEM, core, if_sent, sent_parts
from reapipe.model import expressions as e
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import NEW, ROW, Column, Const, Expr, If, Input, apply, rewrite, substitute, walk
from reapipe.model.values import ABSENT, REST, Pointer, is_blank, text
from reapipe.model.words import normal

_GENERATORS = (e.Now, e.Mint, e.Next)


def widen(workshop: Workshop, plans: Sequence[Plan]) -> dict[Plan, dict[str, Json]]:
    """Change the plans' values in place. Gives the further body members that each plan now takes."""
    steps = [(plan, step) for plan in plans for step in plan.steps]
    envelopes = {step: _envelope(step) for _, step in steps if step.main}
    spellings = {step: dict(_spellings(step, envelope)) for step, envelope in envelopes.items() if envelope}
    members: dict[Plan, dict[str, Json]] = {plan: {} for plan in plans}
    for kind in workshop.kinds:
        kind.open = _is_open(
            kind, [step for step, envelope in envelopes.items() if envelope and step.assignments.kind is kind]
        )
    for plan, step in steps:
        kin = [other for _, other in steps if other.assignments.kind is step.assignments.kind]
        step.replaces = _replaces(step)
        _borrow(step, kin)
        _guard(workshop, step)
        if envelope := envelopes.get(step):
            known = {column: expr for other in (*kin, step) for column, expr in spellings.get(other, {}).items()}
            members[plan] |= _accept_others(workshop, step, envelope, known, kin)
        _copy_the_rest(step)
        _move_with_name(step)
        _touch(step)
        _follow_states(step)
        _keep_unique(step)
        _keep_sorted(step)
    return members


def _envelope(step: Step) -> Expr | None:
    """The object whose members a write stores under their own names."""
    found = Counter[Pointer]()
    for column, expr in step.assignments.values.items():
        for part in (
            sent_parts(expr) if ROW not in walk(core(expr)) or column not in step.assignments.kind.links else ()
        ):
            pointer = part.pointer if isinstance(part, Input) else ("item", *part.pointer)  # type: ignore[union-attr]
            names = [name for name in pointer if name != "*"]
            for depth in range(1, len(pointer)):
                if (
                    normal("_".join(map(str, pointer[depth:]))) == normal(column)
                    and "*" not in pointer[:depth]
                    and names
                ):
                    found[pointer[:depth]] += 1
    if not found:
        return _usual_envelope(step)
    pointer = found.most_common(1)[0][0]
    return Input(pointer) if pointer[0] != "item" else e.Get(ITEM, pointer[1:])


def _usual_envelope(step: Step) -> Expr | None:
    """For a write that changed nothing visible, the object in which it sent a column's name."""
    columns = set(map(normal, step.assignments.kind.stored)) - set(map(normal, step.assignments.kind.key))
    bound = [binding.pointer for binding in step.assignments.endpoint.bindings]
    sent = (
        p
        for p in step.assignments.endpoint.arguments
        if p[0] == "body" and "*" not in p and p not in bound and normal(name_of(p)) in columns
    )
    return next((Input(pointer[:-1]) for pointer in sent if len(pointer) > 1), None)


def _inside(envelope: Expr, pointer: Pointer) -> Expr:
    assert isinstance(envelope, Input | e.Get)
    whole = envelope.pointer + pointer
    return Input(whole) if isinstance(envelope, Input) else e.Get(ITEM, whole)


def _spellings(step: Step, envelope: Expr) -> Iterator[tuple[str, tuple[Expr, Expr]]]:
    """How a write takes each column from its envelope, where that could serve another write as well."""
    for column, expr in step.assignments.values.items() if not step.assignments.kind.tree_name else ():
        inner = core(expr)
        variables = {node.name for node in walk(inner) if isinstance(node, e.Var)}
        if len(sent_parts(inner)) == 1 and not variables & {"row", "new"} and not isinstance(inner, If):
            if not any(isinstance(node, e.Apply) and node.function == "slug" for node in walk(inner)):
                yield column, (inner, envelope)


def _moved(expr: Expr, old: Expr, new: Expr) -> Expr:
    assert isinstance(old, Input | e.Get)

    def move(node: Json) -> Json:
        within = (
            type(node) is type(old)
            and node.pointer[: len(old.pointer)] == old.pointer
            and getattr(node, "of", ITEM) == ITEM
        )
        return _inside(new, node.pointer[len(old.pointer) :]) if within else node

    return rewrite(expr, move)


def _replaces(step: Step) -> bool:
    """Whether an update resets what it is not sent."""
    assignments = step.assignments

    def resets(column: str, goal: Goal) -> bool:
        sent = [goal.context.evaluate(part) for part in sent_parts(assignments.values[column])]
        unsent = [index for index in goal.wanted if all(values[index] is ABSENT for values in sent)]
        cleared = [index for index in unsent if goal.old and goal.old.values[index] != goal.wanted[index]]
        return bool(cleared) and (bool(sent) or all(is_blank(goal.wanted[index]) for index in cleared))

    whole = assignments.endpoint.tool.method == "PUT" or assignments.endpoint.says(frozenset({"put", "save", "write"}))
    return (
        step.main and whole and any(resets(c, goal) for c, goal in assignments.goals.items() if c in assignments.values)
    )


def _unsent(workshop: Workshop, step: Step, column: str) -> Expr:
    assignments = step.assignments
    resets = not assignments.inserts and step.replaces
    return (
        literal(workshop.timeline.usual[assignments.kind][column]) if resets else assignments.fallback(workshop, column)
    )


def _borrow(step: Step, kin: Sequence[Step]) -> None:
    """Where an insert's few examples left a value constant, take what a sibling shows it to depend on."""
    assignments = step.assignments
    for column in [column for column, value in assignments.values.items() if isinstance(value, Const) and value.value]:
        for other in (other.assignments for other in kin if other.assignments.inserts and assignments.inserts):
            expr = other.values.get(column, e.Absent())
            inputs = [node.pointer for node in walk(expr) if isinstance(node, Input)]
            portable = not any(isinstance(node, e.Var) for node in walk(expr)) and column in assignments.goals
            if inputs and portable and set(inputs) <= set(assignments.endpoint.arguments):
                assignments.adopt(column, expr)


def _guard(workshop: Workshop, step: Step) -> None:
    """A member that every recorded call sent may be left out."""
    assignments = step.assignments
    required = [Input(b.pointer) for b in assignments.endpoint.bindings if not b.many and b.name == b.kind.noun]
    guarded = {
        column: if_sent(expr, _unsent(workshop, step, column))
        for column, expr in assignments.values.items()
        if core(expr) is expr and any(part not in required for part in sent_parts(expr))
    }
    for column, expr in guarded.items():
        if not any(isinstance(node, _GENERATORS) for node in walk(expr)):
            assignments.adopt(column, expr)


def _accept_others(
    workshop: Workshop, step: Step, envelope: Expr, known: dict[str, tuple[Expr, Expr]], kin: Sequence[Step]
) -> dict[str, Json]:
    """A write that stores some members by name stores the row's other plain columns too."""
    assignments, kind = step.assignments, step.assignments.kind
    generated = {
        c
        for other in kin
        for c, expr in other.assignments.values.items()
        if isinstance(expr, _GENERATORS) or any(isinstance(n, e.Mint | e.Next) for n in walk(expr))
    }
    variables = {binding.name for binding in assignments.endpoint.bindings} | {"one", "item"}
    members = {}
    for column in kind.stored:
        plain = not (column in kind.links or column in generated or column.startswith(HIDDEN) or VARIANT in column)
        stamp = kind.is_clock(column) and conventions.has(column, conventions.CREATED | conventions.MODIFIED)
        if column in known:
            taken = _moved(*known[column], envelope)
        elif plain and not stamp:
            taken = _inside(envelope, tuple(column.split(".")))
        else:
            continue
        present = assignments.values.get(column)
        parts = sent_parts(taken)
        addresses = any(Input(b.under[0].pointer) in parts for b in assignments.endpoint.bindings if b.under)
        if (
            ((column in kind.key or addresses) and not assignments.inserts)
            or not parts
            or (present and parts[0] in sent_parts(present))
        ):
            continue
        if {node.name for node in walk(taken) if isinstance(node, e.Var)} <= variables:
            fallback = present or (
                _unsent(workshop, step, column) if column in known else assignments.fallback(workshop, column)
            )
            if assignments.adopt(column, if_sent(taken, fallback)) and isinstance(parts[0], Input):
                example = next((value for value in kind.values(column) if not is_blank(value)), "")
                pointer = parts[0].pointer
                if pointer[0] == "body" and pointer not in assignments.endpoint.arguments and "*" not in pointer:
                    members["".join(f"/{name}" for name in pointer[1:])] = example
    if kind.open:
        others = apply("without", envelope, Const([column.split(".")[0] for column in kind.columns]))
        assignments.values[REST] = (
            others if assignments.inserts or step.replaces else apply("merge", Column(kind.name, REST), others)
        )
    if members:
        workshop.assumed[assignments.endpoint].append(f"it also stores {len(members)} members that no call sent")
    return members


def _is_open(kind: Kind, steps: Sequence[Step]) -> bool:
    """Whether rows hold whatever they are sent: several sent columns are missing from some rows altogether."""
    sent = {column for step in steps for column, expr in step.assignments.values.items() if sent_parts(expr)}
    sparse = [column for column in sent if ABSENT in kind.values(column)]
    return len(sparse) >= 2 and len(sparse) >= len(sent) / 2


def _copy_the_rest(step: Step) -> None:
    """An insert that copies a row also copies the columns that happened to be constant."""
    assignments, kind = step.assignments, step.assignments.kind
    for binding in (b for b in assignments.endpoint.bindings if b.kind is kind and assignments.inserts and not b.many):
        copies = {column: Column(kind.name, column, binding.variable) for column in assignments.values}
        if any(copy in walk(assignments.values[column]) for column, copy in copies.items() if column not in kind.links):
            for column in (
                column
                for column, value in list(assignments.values.items())
                if isinstance(value, Const | e.Absent) or column in assignments.wrong
            ):
                assignments.adopt(column, copies[column])


def _move_with_name(step: Step) -> None:
    """A path that renames a row also says which parent it has from then on."""
    assignments, kind = step.assignments, step.assignments.kind
    match core(assignments.values.get(kind.tree_name, e.Absent())):
        case e.Apply("tail", (path, _)) if not assignments.inserts and sent_parts(path):
            parent = kind.handle(parent_named_by(kind, path))
            assignments.adopt(PARENT, if_sent(parent, Column(kind.name, PARENT)))


def _touch(step: Step) -> None:
    """An update that sends something moves a clock named for it, unless an example shows that it does not."""
    assignments = step.assignments
    for column in assignments.kind.stored if step.main and not assignments.inserts else ():
        if (
            conventions.has(column, conventions.MODIFIED)
            and assignments.kind.is_clock(column)
            and column not in assignments.values
        ):
            goal = assignments.goals.get(column)
            fits = [fit for fit in clock(goal) if not fit.wrong] if goal else []
            if fits and assignments.values:
                assignments.values[column] = fits[0].expr
            elif not goal and assignments.values:
                assignments.values[column] = e.Now(_format(assignments.kind, column))


def _format(kind: Kind, column: str) -> str:
    return max((len(str(value)), found.format) for value in kind.values(column) if (found := read_clock(value)))[1]


def _follow_states(step: Step) -> None:
    """A clock that is set exactly while a row is in some state, as a closing time is, follows that state."""
    assignments, kind = step.assignments, step.assignments.kind
    for column in (column for column in kind.stored if kind.is_clock(column)):
        unset = [value for value in kind.values(column) if not _is_set(value)]
        present = assignments.values.get(column)
        if not unset or (present and core(present) in sent_parts(present)):
            continue
        if found := _state_behind(kind, column):
            cause, condition = found
            if cause in assignments.values and assignments.values[cause] != literal(None):
                now: Expr = e.Now(_format(kind, column))
                stamp = now if assignments.inserts else If(condition, Column(kind.name, column), now)
                assignments.values.pop(column, None)
                assignments.values[column] = If(substitute(condition, ROW, NEW), stamp, literal(unset[0]))


def _is_set(value: Json) -> bool:
    return (found := read_clock(value)) is not None and found.seconds > 1e8


def _state_behind(kind: Kind, column: str) -> tuple[str, Expr] | None:
    cells = [(entity, time, _is_set(value)) for entity in kind.entities for time, value in entity.cells.get(column, [])]
    if any(
        call.writes and str(value) in call.carried
        for entity in kind.entities
        for value in entity.values(column)
        if _is_set(value)
        for call in filter(None, [entity.born, *(s.call for s in entity.sightings)])
        if not call.stamped(value, 5)
    ):
        return None
    for cause, _, condition in choices(kind):
        if cause in kind.stored and not kind.is_clock(cause) and cause not in kind.links:
            test = _tester(condition)
            if test and all(test(entity.near(cause, time)) == held for entity, time, held in cells):
                return cause, condition
    return None


def _tester(condition: Expr) -> Json:
    match condition:
        case Column():
            return bool
        case e.Apply("not", (Column(),)):
            return lambda value: not value
        case e.Apply("eq" | "ne" as test, (Column(), Const(word))):
            return lambda value: (value == word) == (test == "eq")
    return None


def _keep_unique(step: Step) -> None:
    """A slug that tells rows apart goes on doing so, and so does a name that the application chooses for a file."""
    assignments, kind = step.assignments, step.assignments.kind
    name = assignments.values.get(kind.tree_name)
    if name and assignments.inserts and assignments.endpoint.tool.method == "POST" and not isinstance(name, e.Unique):
        assignments.adopt(
            kind.tree_name, kept_unique(kind, kind.tree_name, name, " " * (" " in text(getattr(name, "value", ""))), 1)
        )
    for column in (column for column in assignments.values if column in kind.identifying):
        expr = assignments.values[column]
        if not any(isinstance(node, e.Unique) for node in walk(expr)):

            def unique(node: Json, column: str = column) -> Json:
                return (
                    kept_unique(kind, column, node) if isinstance(node, e.Apply) and node.function == "slug" else node
                )

            if not any(isinstance(node, e.Template) for node in walk(expr)):
                assignments.adopt(column, rewrite(expr, unique))


def _keep_sorted(step: Step) -> None:
    """A list that is always seen sorted stays sorted."""
    assignments, kind = step.assignments, step.assignments.kind
    for column in (column for column in assignments.values if column not in kind.links and column != REST):
        lists = {
            str(value): value for value in kind.values(column) if isinstance(value, list) and len(value) > 1
        }.values()
        first = next((item for value in lists for item in value), None)
        member = next(iter(first), None) if isinstance(first, dict) else None
        keys = [[item.get(member) if isinstance(item, dict) else item for item in value] for value in lists]
        if sum(len(key) - 1 for key in keys) >= 3 and all(isinstance(one, str) for key in keys for one in key):
            for collation in ("binary", "caseless"):
                fold = str if collation == "binary" else str.lower
                if all(fold(a) <= fold(b) for key in keys for a, b in pairwise(key)):
                    by = e.SortKey(e.Get(ROW, (member,)) if member else ROW, collation=collation)
                    assignments.values[column] = e.Sorted(assignments.values[column], (by,))
                    break
