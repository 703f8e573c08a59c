"""Work out which parts of each request name rows, and which rows each call named."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call, Endpoint, name_of
from reapipe.learn.rows.drafts import Binding, Entity, Kind
from reapipe.learn.rows.references import holders
from reapipe.learn.rows.tables import fresh_name
from reapipe.model.tools import Parameter
from reapipe.model.values import ABSENT, Pointer, as_list, is_blank, is_scalar, text
from reapipe.model.words import likeness, normal, stems, words

Use = tuple[Call, Pointer]
_RESERVED = {"row", "new", "item", "one", "page", "limit", "created", "group"}
_PAGING = conventions.LIMITS | conventions.OFFSETS | conventions.PAGES - {"number"}


class Addresser:
    def __init__(self, kinds: Sequence[Kind], endpoints: Sequence[Endpoint]) -> None:
        self._kinds = kinds
        self.holders = cache(holders)
        self._uses: dict[Hashable, list[Use]] = defaultdict(list)
        self._targets: dict[Hashable, tuple[Kind, str] | None] = {}
        for endpoint in endpoints:
            for pointer in endpoint.arguments:
                self._uses[slot(endpoint, pointer)] += [(call, pointer) for call in endpoint.successes]

    def assign(self, endpoint: Endpoint, pointer: Pointer, kind: Kind, column: str) -> None:
        self._targets[slot(endpoint, pointer)] = kind, column

    def values(self, endpoint: Endpoint, pointer: Pointer) -> list[tuple[Call, str]]:
        """What was sent for a path parameter, to any tool."""
        uses = sorted(self._uses[slot(endpoint, pointer)], key=lambda use: use[0].time)
        return [(call, call.sent(own)) for call, own in uses]

    def bind(self, endpoint: Endpoint) -> None:
        """Give an endpoint its bindings, and each of its calls the rows that it names."""
        endpoint.bindings = []
        loose: list[Pointer] = []
        for call in endpoint.calls:
            call.named = {}
        for pointer in sorted(
            endpoint.arguments,
            key=lambda p: 0 if p[0] == "path" else 3 - _is_sole_key(p) - conventions.names_key(name_of(p)),
        ):
            if (place := slot(endpoint, pointer)) not in self._targets:
                self._targets[place] = self._target(self._uses[place])
            if (target := self._targets[place]) is None:
                loose += [pointer] * (pointer[0] == "path")
                continue
            kind, column = target
            many = any(isinstance(call.sent(pointer), list) for call in endpoint.successes)
            many |= pointer[0] != "path" and (
                name_of(pointer).endswith("[]") or words(name_of(pointer))[-1:] == ("ids",)
            )
            binding = Binding(kind.noun, pointer, kind, column, many)
            plain = binding.in_path or set(stems(binding.member)) <= {*stems(kind.name), *stems(column), "id"}
            binding.name = kind.noun if plain and not many else "_".join(words(binding.member)) or kind.name
            binding.name = fresh_name(binding.name, _RESERVED | {other.name for other in endpoint.bindings})
            binding.or_by = self._other_columns(binding, self._uses[place]) if binding.in_path else []
            self._add_unseen(endpoint, binding)
            binding.under = self._parent(endpoint, binding)
            named = {call: self._resolve(binding, call) for call in endpoint.calls}
            if binding.in_path or _adds_something(endpoint, binding, named):
                endpoint.bindings.append(binding)
                binding.also = [(p, c) for p in loose if binding.in_path and (c := _column_holding(p, named))]
                loose = [p for p in loose if p not in binding.pointers]
                for call, entities in named.items():
                    call.named[binding] = entities

    def _other_columns(self, binding: Binding, uses: Sequence[Use]) -> list[str]:
        """The columns that hold what a parameter sent and its own column lacks, as a slug in place of an id."""
        unknown = {text(call.sent(pointer)) for call, pointer in uses} - self.holders(
            binding.kind, binding.column
        ).keys()
        kind = binding.kind
        return [column for column in kind.identifying if not unknown.isdisjoint(self.holders(kind, column))][:1]

    def _add_unseen(self, endpoint: Endpoint, binding: Binding) -> None:
        """A parent under which a read found rows exists, even if no answer shows it."""
        kind = binding.kind
        if binding.in_path and kind.stable and (binding.column,) == kind.key and not binding.or_by:
            for call in endpoint.successes:
                key = call.sent(binding.pointer)
                if key not in kind.by_identity and any(sighting.site.kind is not kind for sighting in call.sightings):
                    numbered = key.isdigit() and any(type(entity.handle) is int for entity in kind.entities)
                    entity = kind.add(key, int(key) if numbered else key)
                    entity.observe(binding.column, call.time, entity.handle)
                    self.holders(kind, binding.column)[key] = [entity]

    def _target(self, uses: Sequence[Use]) -> tuple[Kind, str] | None:
        sent = [(call, p, one) for call, p in uses for one in as_list(call.sent(p)) if one is not None and one != 0]
        if not sent or not all(is_scalar(value) for *_, value in sent):
            return None
        merits = {(kind, c): self._merit(kind, c, sent) for kind in self._kinds for c in kind.identifying}
        best = max(merits, key=merits.__getitem__, default=None)
        return best if best and merits[best] > 0 else None

    def _merit(self, kind: Kind, column: str, sent: Sequence[tuple[Call, Pointer, Json]]) -> float:
        rows = self.holders(kind, column)
        found = [(call, rows[text(value)], text(value)) for call, _, value in sent if text(value) in rows]
        if len(found) < len(sent) * 0.4:
            return 0
        call, pointer, _ = sent[0]
        member, in_path, is_key = name_of(pointer), pointer[0] == "path", column in kind.key
        about = max(map(kind.likeness, _subjects(call.endpoint, pointer, kind, column)), default=0)
        shown = sum(any(_shows(c, row) for row in entities) for c, entities, _ in found) / len(sent)
        near = sum(any(_shows_kin(c, row) for row in entities) for c, entities, _ in found) / len(sent)
        distinctive = any(conventions.is_distinctive(value) for *_, value in found)
        alike = likeness(member, column)
        if not in_path:
            earlier = sum(any(_held_before(row, column, v, c) for row in entities) for c, entities, v in found)
            keyed = is_key and (conventions.names_key(member) or about == 1)
            referred = any(
                link.target is kind for other in self._kinds if other is not kind for link in other.links.values()
            )
            if (
                not (about or referred or keyed or kind.likeness(call.endpoint.noun) or call.endpoint.reads)
                or len(pointer) > 6
            ):
                return 0
            if normal(member) in _PAGING and not about or pointer[0] == "header":
                return 0
            own = (shown > 0 or kind.likeness(call.endpoint.noun) == 1) and _creates(call.endpoint) and about == 1
            returns = own and any(
                _shows(c, row) and _held_before(row, column, v, c) for c, rows, v in found for row in rows
            )
            if returns and normal(column) in (*conventions.NATURAL_KEYS, *conventions.LABELS, "url"):
                return 3 + alike
            if earlier < len(sent) * (0.3 if is_key or not own else 1) * (own or not keyed):
                return 0
            if not (
                keyed
                and (about or near)
                or distinctive
                and (about or is_key)
                or about
                and alike
                and (is_key or (alike >= 0.5 and (earlier == len(found) or call.endpoint.reads)))
            ):
                return 0
        elif not (distinctive or about or near):
            return 0
        return 2 * len(found) / len(sent) + 3 * about + 2 * shown + near + alike + 0.5 * is_key

    def _parent(self, endpoint: Endpoint, binding: Binding) -> tuple[Binding, tuple[str, ...]] | None:
        """The latest earlier binding to whose row this one's always belongs."""
        rows = self.holders(binding.kind, binding.column)
        ambiguous = binding.kind.scoped or len(binding.kind.key) > 1 or any(len(found) > 1 for found in rows.values())
        for parent in reversed(endpoint.bindings if binding.in_path or ambiguous else []):
            for route, target in binding.kind.routes():
                always = all(call.named[parent] for call in endpoint.successes[:20]) or parent.in_path
                optional = not parent.in_path and None in binding.kind.values(route[0])
                if target is parent.kind and not parent.many and always and not optional:
                    verdicts = [
                        any(row.reach(route, call.time) in (None, *call.named[parent]) for row in rows[text(value)])
                        for call in endpoint.successes
                        for value in as_list(call.sent(binding.pointer))
                        if text(value) in rows and call.named[parent]
                    ]
                    if all(verdicts) and (verdicts or binding.in_path):
                        return parent, route
        return None

    def _resolve(self, binding: Binding, call: Call) -> list[Entity]:
        named = []
        for value in as_list(call.sent(binding.pointer)):
            columns = (binding.column, *binding.or_by)
            rows = next(filter(None, (self.holders(binding.kind, column).get(text(value)) for column in columns)), [])
            if binding.under:
                parent, route = binding.under
                sure = [row for row in rows if row.reach(route, call.time) in call.named[parent]]
                rows = sure or [row for row in rows if row.reach(route, call.time) is None]

            def fitness(row: Entity, value: Json = value) -> tuple[bool, bool, int]:
                current = text(row.near(binding.column, call.time - 1)) == text(value)
                return (
                    _shows(call, row),
                    current,
                    -min((abs(s.call.time - call.time) for s in row.sightings), default=0),
                )

            named += [max(rows, key=fitness)] if rows else []
        return named


def slot(endpoint: Endpoint, pointer: Pointer) -> Hashable:
    """Path parameters after the same prefix mean the same in every tool."""
    if pointer[0] != "path":
        return endpoint, pointer
    return tuple(part if isinstance(part, str) else None for part in _prefix(endpoint, pointer))


def words_before(endpoint: Endpoint, pointer: Pointer) -> list[str]:
    """The literals before a path parameter, the nearest first."""
    return [part for part in reversed(_prefix(endpoint, pointer)) if isinstance(part, str)]


def _prefix(endpoint: Endpoint, pointer: Pointer) -> Sequence[str | Parameter]:
    segments = endpoint.tool.segments
    return segments[: [isinstance(part, Parameter) and part.name == pointer[1] for part in segments].index(True) + 1]


def _subjects(endpoint: Endpoint, pointer: Pointer, kind: Kind, column: str) -> list[str]:
    """What a part of a request says it is about: `milestone` for `milestone_id`, `tags[].name` and `/milestones/3`."""
    own = {*conventions.KEY_NAMES, *stems(column), "variable", "param", "input", "data"} - set(stems(kind.name))
    steps = _prefix(endpoint, pointer) if pointer[0] == "path" else pointer[1:]
    names = ["_".join(word for word in stems(step) if word not in own) for step in steps if isinstance(step, str)]
    names = [name for name in names if (conventions.nouns(name) if pointer[0] == "path" else name)]
    return names[-1:] or endpoint.nouns[:2]


def _is_sole_key(pointer: Pointer) -> bool:
    return normal(name_of(pointer)) in conventions.KEY_NAMES and "*" not in pointer


def _creates(endpoint: Endpoint) -> bool:
    plain_post = endpoint.tool.method == "POST" and not endpoint.says(conventions.VERBS) and not endpoint.tool.operation
    return plain_post or endpoint.says(conventions.CREATE_VERBS)


def _shows(call: Call, row: Entity) -> bool:
    tops = [sighting for sighting in call.sightings if not sighting.holder and sighting.site.kind is row.kind]
    return len(tops) == 1 and tops[0].entity is row


def _shows_kin(call: Call, row: Entity) -> bool:
    """Whether the answer is the row, or rows that all refer to it."""
    tops = [sighting.entity for sighting in call.sightings if not sighting.holder]
    return bool(tops) and all(top is row or row in top.referred() for top in tops[:3])


def _held_before(row: Entity, column: str, value: str, call: Call) -> bool:
    return any(time < call.time and text(held) == value for time, held in row.cells[column])


def _adds_something(endpoint: Endpoint, binding: Binding, named: dict[Call, list[Entity]]) -> bool:
    """Whether a binding in the query or the body is more than a filter, or than a row's own value sent back."""
    successes = endpoint.successes
    if endpoint.reads:
        lists = any(len([s for s in call.sightings if not s.holder]) > 1 for call in successes)
        return all(call.sent(binding.pointer) is not ABSENT for call in successes) and not (binding.many and lists)
    others = [other for other in endpoint.bindings if other.kind is binding.kind]
    return not any(all(set(named[call]) <= set(call.named[other]) for call in successes) for other in others)


def _column_holding(pointer: Pointer, named: dict[Call, list[Entity]]) -> str | None:
    pairs = [(call, rows[0]) for call, rows in named.items() if rows and not call.failed]
    for column in pairs[0][1].kind.columns if pairs else ():
        values = [(row.near(column, call.time), call.sent(pointer)) for call, row in pairs]
        if all(not is_blank(held) and text(held) == sent for held, sent in values):
            return column
    return None
