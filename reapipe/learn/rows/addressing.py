"""Work out which parts of each request name rows, and which rows each call named."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cache

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Binding, Call, Endpoint, Entity, TableDraft
from reapipe.learn.rows.naming import fresh_name
from reapipe.learn.rows.references import are_rivals, column_named, holders, holding_at
from reapipe.learn.rows.slots import find_slots
from reapipe.learn.rows.table_index import TableIndex
from reapipe.learn.rows.targets import Candidate, shows, spelling_of_key
from reapipe.learn.schema import Choice, Decider
from reapipe.model import lexicon
from reapipe.model.inputs import dotted, name_of
from reapipe.model.values import Pointer, as_list, is_blank, is_scalar, text
from reapipe.model.words import normal, snake, stems, words

_RESERVED = {"row", "new", "item", "one", "page", "limit", "created", "group"}
"""Variables that expressions have their own use for."""
_MOST_VALUES = 200

Named = Mapping[Call, list[Entity]]


class Addresser:
    def __init__(self, tables: Sequence[TableDraft], endpoints: Sequence[Endpoint], decider: Decider) -> None:
        self._tables, self._holders, self.decider = tables, cache(holders), decider
        self._uses: dict[Hashable, list[tuple[Call, Pointer]]] = defaultdict(list)
        self._targets: dict[Hashable, tuple[TableDraft, str] | None] = {}
        self._sent = cache(lambda slot: {call.sent(pointer) for call, pointer in self._uses[slot]})
        self._index = TableIndex(tables)
        self._slots = find_slots(endpoints)
        for (endpoint, pointer), slot in self._slots.items():
            self._uses[slot] += [(call, pointer) for call in endpoint.successes]

    def assign(self, endpoint: Endpoint, pointer: Pointer, table: TableDraft, column: str) -> None:
        self._targets[self._slots[endpoint, pointer]] = table, column

    def values(self, endpoint: Endpoint, pointer: Pointer) -> list[tuple[Call, str]]:
        """What was sent for a path parameter, to any tool."""
        uses = sorted(self._uses[self._slots[endpoint, pointer]], key=lambda use: use[0].time)
        return [(call, call.sent(own)) for call, own in uses]

    def forget_rows(self) -> None:
        """Look rows up afresh, since some have been added."""
        self._holders.cache_clear()
        self._index = TableIndex(self._tables)

    def named_at(self, call: Call, like: Binding) -> list[Entity]:
        """The rows that a call to any tool names where another tool has this binding."""
        if not call.named:
            self.bind(call.endpoint)
        return [
            row
            for each, rows in call.named.items()
            if each.pointer == like.pointer
            for row in rows
            if row.table is like.table
        ]

    def bind(self, endpoint: Endpoint) -> None:
        """Give an endpoint its bindings, and each of its calls the rows that it names."""
        endpoint.bindings = []
        for call in endpoint.calls:
            call.named = {}
        pointers = sorted((p for p in endpoint.arguments if p[0] == "path" or not endpoint.checks), key=_precedence)
        if whole := self._whole_key(endpoint):
            endpoint.bindings.append(whole)
            for call in endpoint.calls:
                call.named[whole] = self._resolve(whole, call)
            pointers = [pointer for pointer in pointers if pointer not in whole.pointers]
        for place, pointer in enumerate(pointers):
            if binding := self._binding(endpoint, pointer):
                named = {call: self._resolve(binding, call) for call in endpoint.calls}
                if binding.in_path or self._fixed(endpoint, pointer) or _adds_something(endpoint, binding, named):
                    loose = [other for other in endpoint.loose if other in pointers[:place] and binding.in_path]
                    held = [(other, column) for other in loose if (column := _column_holding(other, named))]
                    binding.also += [part for part in held if part not in binding.also]
                    if not self._is_ambiguous(binding):
                        endpoint.bindings.append(binding)
                        for call, rows in named.items():
                            call.named[binding] = rows
        if compound := self._compound_key(endpoint):
            endpoint.bindings.append(compound)
            for call in endpoint.calls:
                call.named[compound] = self._resolve(compound, call)

    def _compound_key(self, endpoint: Endpoint) -> Binding | None:
        """One binding for the parts of a request that spell a key of several columns, as those of a link row do."""
        bound = {binding.table for binding in endpoint.bindings}
        whole = (table for table in self._tables if not table.scoped or table.links.keys() >= set(table.key))
        tables = [table for table in whole if len(table.key) > 1 and table not in bound]
        shown = {location.table for location in endpoint.locations if not location.listed}
        for table in sorted(tables, key=lambda table: -table.likeness(endpoint.noun)):
            parts = spelling_of_key(endpoint, table) if table in shown or not endpoint.reads else []
            is_about = table.likeness(endpoint.noun) == 1 and not endpoint.says(lexicon.CREATE_VERBS)
            if parts and (is_about or endpoint.reads or any(pointer[0] == "path" for pointer, _ in parts)):
                *also, (pointer, column) = parts
                name = fresh_name(table.noun, _RESERVED | {other.name for other in endpoint.bindings})
                return Binding(name, pointer, table, column, also=also)
        return None

    def _whole_key(self, endpoint: Endpoint) -> Binding | None:
        """One binding for a declared template's last parameters, if they name a table's key and more of its columns."""
        names = endpoint.tool.declared_key
        for table in sorted(self._tables, key=lambda table: -table.likeness(endpoint.noun)) if len(names) > 1 else ():
            pointers: dict[str, Pointer] = {c: ("path", snake(c)) for c in table.columns if snake(c) in names}
            if table.key and len(pointers) == len(names) and pointers.keys() >= set(table.key):
                pointer = pointers.pop(table.key[-1])
                also = [(other, column) for column, other in pointers.items()]
                return Binding(fresh_name(table.noun, _RESERVED), pointer, table, table.key[-1], also=also)
        return None

    def _binding(self, endpoint: Endpoint, pointer: Pointer) -> Binding | None:
        if (slot := self._slots[endpoint, pointer]) not in self._targets:
            self._targets[slot] = self._target(self._uses[slot])
        fixed = self._fixed(endpoint, pointer)
        if (target := self._targets[slot] if fixed is None else column_named(self._tables, fixed)) is None:
            return None
        binding = Binding("", pointer, *target, many=_takes_many(endpoint, pointer))
        binding.name = fresh_name(_variable(binding), _RESERVED | {other.name for other in endpoint.bindings})
        if binding.in_path:
            binding.or_by = self._other_columns(endpoint, binding)
            self._add_unseen(endpoint, binding)
        binding.under = self._parent(endpoint, binding)
        if not (binding.under or binding.many) and binding.column in binding.table.key and binding.table.key[1:]:
            parts = spelling_of_key(endpoint, binding.table)
            if parts and (pointer, binding.column) != parts[-1]:
                return None
            binding.also = parts[:-1]
        return binding

    def _fixed(self, endpoint: Endpoint, pointer: Pointer) -> Choice | None:
        return self.decider.fixed("addresses", f"{endpoint.tool.name} {dotted(pointer)}")

    def _is_ambiguous(self, binding: Binding) -> bool:
        """Whether a binding has only a part of a key, which several rows share."""
        table, rows = binding.table, self._holders(binding.table, binding.column).values()
        is_part = len(table.key) > 1 and binding.column in table.key and not (binding.under or binding.also)
        return is_part and any(map(are_rivals, rows))

    def _target(self, uses: Sequence[tuple[Call, Pointer]]) -> tuple[TableDraft, str] | None:
        sent = [(call, one) for call, pointer in uses for one in as_list(call.sent(pointer)) if one not in (None, 0)]
        if not sent or not all(is_scalar(value) for _, value in sent):
            return None
        pointer = next(pointer for call, pointer in uses if call is sent[0][0])
        sent = sent[:: 1 + len(sent) // _MOST_VALUES]
        referred = {link.target for table in self._tables for link in table.links.values() if link.target is not table}
        merits = {
            (table, column): Candidate(table, column, self._holders(table, column), pointer, sent).merit(
                table in referred
            )
            for table in self._tables_to_try(pointer, sent)
            for column in table.identifying
            if column not in table.links and column not in table.spelt_links
        }
        ranked = sorted((target for target in merits if merits[target] > 0), key=lambda target: -merits[target])
        if not (ranked := ranked or self._only_table(pointer, sent)):
            return None
        targets: dict[Choice, tuple[TableDraft, str]] = {
            (table.name, column): (table, column) for table, column in ranked[:3]
        }
        options = [*targets, *[()] * (pointer[0] != "path")]
        subject, tools = f"{sent[0][0].endpoint.tool.name} {dotted(pointer)}", (c.endpoint.tool.name for c, _ in uses)
        return targets.get(self.decider.choose("addresses", subject, options, tools))

    def _tables_to_try(self, pointer: Pointer, sent: Sequence[tuple[Call, Json]]) -> list[TableDraft]:
        """Those that the request speaks of or that hold what it sent, and those that its answers show or refer to."""
        for table in self._tables[len(self._index) :]:
            self._index.add(table)
        endpoint = sent[0][0].endpoint
        names = (step for step in (*pointer[1:], *endpoint.route, *endpoint.nouns) if isinstance(step, str))
        shown = {location.table for call, _ in sent for location in call.endpoint.locations}
        near = (link.target for table in shown for link in table.links.values())
        return self._index.find(names, {text(value) for _, value in sent}, (*shown, *near))

    def _only_table(self, pointer: Pointer, sent: Sequence[tuple[Call, Json]]) -> list[tuple[TableDraft, str]]:
        """Where nothing says what a write's `ids` are of, the one table that has them all."""
        if sent[0][0].endpoint.reads or normal(name_of(pointer)) not in lexicon.KEY_NAMES or "*" in pointer:
            return []
        keys = {text(value) for _, value in sent}
        tables = [table for table in self._tables if table.stable and keys <= table.by_identity.keys()]
        is_old = len(tables) == 1 and all(
            any(s.call.time < c.time for s in tables[0].by_identity[text(v)].observations[:1]) for c, v in sent
        )
        return [(tables[0], tables[0].key[0])] if is_old else []

    def _other_columns(self, endpoint: Endpoint, binding: Binding) -> list[str]:
        """The column that holds what a parameter sent and its own column lacks, as a slug in place of an id."""
        table, sent = binding.table, self._sent(self._slots[endpoint, binding.pointer])
        unknown = sent - self._holders(table, binding.column).keys()
        return [column for column in table.identifying if not unknown.isdisjoint(self._holders(table, column))][:1]

    def _add_unseen(self, endpoint: Endpoint, binding: Binding) -> None:
        """A parent under which a call found rows exists, even if no answer shows it. `-` or `~` means any parent."""
        table = binding.table
        for call in endpoint.successes if table.stable and (binding.column,) == table.key and not binding.or_by else ():
            key = call.sent(binding.pointer)
            is_wildcard = not any(map(str.isalnum, key))
            if key not in table.by_identity and not is_wildcard and any(row.table is not table for row in call.shown):
                numbered = key.isdigit() and type(table.entities[0].handle) is int
                entity = table.add(key, int(key) if numbered else key)
                entity.observe(binding.column, call.time, entity.handle)
                self._holders(table, binding.column)[key] = [entity]
                self._index.add_value(table, key)

    def _parent(self, endpoint: Endpoint, binding: Binding) -> tuple[Binding, tuple[str, ...]] | None:
        """The latest earlier binding to whose row this one's always belongs."""
        table, rows = binding.table, self._holders(binding.table, binding.column)
        ambiguous = table.scoped or len(table.key) > 1 or any(map(are_rivals, rows.values()))
        for parent in reversed(endpoint.bindings if binding.in_path or ambiguous or endpoint.callers else []):
            for route in (route for route, target in table.routes() if target is parent.table):
                required = all(call.named[parent] for call in endpoint.successes) and None not in table.values(route[0])
                if not parent.many and (parent.in_path or required) and self._belongs(endpoint, binding, parent, route):
                    return parent, route
        return None

    def _belongs(self, endpoint: Endpoint, binding: Binding, parent: Binding, route: tuple[str, ...]) -> bool:
        rows = self._holders(binding.table, binding.column)
        verdicts = [
            any(row.reach(route, call.time) in (None, *call.named[parent]) for row in rows[text(value)])
            for call in endpoint.successes
            for value in as_list(call.sent(binding.pointer))
            if text(value) in rows and call.named[parent]
        ]
        return all(verdicts) and (bool(verdicts) or binding.in_path)

    def _resolve(self, binding: Binding, call: Call) -> list[Entity]:
        values = map(text, as_list(call.sent(binding.pointer)))
        return [row for value in values if (row := self._row_named(binding, call, value))]

    def _row_named(self, binding: Binding, call: Call, value: str) -> Entity | None:
        held = (self._holders(binding.table, column).get(value) for column in (binding.column, *binding.or_by))
        rows = next(filter(None, held), [])
        if not binding.or_by:
            rows = holding_at(rows, binding.column, value, call.time)
        for pointer, column in binding.also:
            rows = [row for row in rows if text(row.near(column, call.time)) == text(call.sent(pointer))]
        if binding.under:
            parent, route = binding.under
            sure = [row for row in rows if row.reach(route, call.time) in call.named[parent]]
            rows = sure or [row for row in rows if row.reach(route, call.time) is None]

        def fitness(row: Entity) -> tuple[bool, bool, int]:
            distance = min((abs(observation.call.time - call.time) for observation in row.observations), default=0)
            return shows(call, row), text(row.near(binding.column, call.time - 1)) == value, -distance

        return max(rows, key=fitness) if rows[1:] else next(iter(rows), None)


def _precedence(pointer: Pointer) -> int:
    """The path first, then the call's own `id`, then other keys: each may be the parent of what follows."""
    if pointer[0] == "path":
        return 0
    is_own = normal(name_of(pointer)) in lexicon.KEY_NAMES and "*" not in pointer
    return 1 if is_own else 2 if conventions.names_key(name_of(pointer)) else 3


def _takes_many(endpoint: Endpoint, pointer: Pointer) -> bool:
    plural = name_of(pointer).endswith("[]") or words(name_of(pointer))[-1:] == ("ids",)
    return pointer[0] != "path" and (plural or any(isinstance(call.sent(pointer), list) for call in endpoint.successes))


def _variable(binding: Binding) -> str:
    table = binding.table
    plain = binding.in_path or set(stems(binding.member)) <= {*stems(table.name), *stems(binding.column), "id"}
    return table.noun if plain and not binding.many else "_".join(words(binding.member)) or table.name


def _adds_something(endpoint: Endpoint, binding: Binding, named: Named) -> bool:
    """Whether a binding in the query or the body is more than a filter, or than a row's own value sent back."""
    successes = endpoint.successes
    if endpoint.reads and binding.pointer[0] == "header":
        return False
    if endpoint.reads:
        lists = any(len(call.shown) > 1 for call in successes)
        return not any(is_blank(call.sent(binding.pointer)) for call in successes) and not (binding.many and lists)
    others = [other for other in endpoint.bindings if other.table is binding.table]
    return not any(all(set(named[call]) <= set(call.named[other]) for call in successes) for other in others)


def _column_holding(pointer: Pointer, named: Named) -> str | None:
    """The column of the named rows that always equals a part of the request."""
    pairs = [(call, rows[0]) for call, rows in named.items() if rows and not call.failed]
    for column in pairs[0][1].table.columns if pairs else ():
        values = ((row.near(column, call.time), call.sent(pointer)) for call, row in pairs)
        if all(not is_blank(held) and text(held) == sent for held, sent in values):
            return column
    return None
