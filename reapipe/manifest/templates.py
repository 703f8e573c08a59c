"""Give each call a path template, by walking all the paths together, one segment at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from reapipe.manifest import conventions
from reapipe.manifest.calls import Call, Keys
from reapipe.manifest.fork import Fork, Name
from reapipe.manifest.rules import OPTIONAL, has_format, joins
from reapipe.manifest.spans import find_span
from reapipe.manifest.tables import separate_tables
from reapipe.model.exchange import Record
from reapipe.model.tools import Parameter
from reapipe.model.words import snake

Template = tuple[str | Parameter, ...]


@dataclass(eq=False)
class _Slot:
    """A position that varies. Every route that passes through it shares its name."""

    name: str
    rule: str
    subject: str
    """What it picks one of."""
    spans: bool = False


@dataclass
class _Path:
    """How far one call's path has been read."""

    call: Call
    parts: list[str | tuple[_Slot, str]] = field(default_factory=list)

    @property
    def slots(self) -> list[_Slot]:
        return [part[0] for part in self.parts if not isinstance(part, str)]


def infer_templates(records: Sequence[Record], rules: Collection[str]) -> list[Template]:
    """One template for each record. A second walk knows the names that the first found to be values."""
    calls = [Call(record) for record in records]
    keys = Keys(calls)
    first = _Walk(calls, keys, rules, {})
    paths = list((_Walk(calls, keys, rules, first.found) if first.found else first).paths.values())
    _qualify_names(paths)
    return [_template(path) for path in paths]


class _Walk:
    def __init__(self, calls: list[Call], keys: Keys, rules: Collection[str], known: dict[Name, str]) -> None:
        self.keys, self.rules, self.known = keys, rules, known
        self.paths = {call: _Path(call) for call in calls}
        self.found: dict[Name, str] = {}
        """Each name that was a value, with its parameter's name."""
        self._pending: list[tuple[list[Call], int, str | None]] = [(calls, 0, "")]
        while self._pending:
            self._step(*self._pending.pop())

    def _step(self, calls: list[Call], depth: int, before: str | None) -> None:
        ended = [call for call in calls if call.segments[depth:] in ([], [""])]
        onward = [call for call in calls if call.segments[depth:] not in ([], [""])]
        stems = self._stems(onward, depth)
        branches: dict[str, list[Call]] = defaultdict(list)
        for call in onward:
            branches[stems[call]].append(call)
        fork = Fork(depth, before, dict(branches), ended, self.keys, self.known)
        taken = self._take_span(fork) if "returned-value" in self.rules else ()
        for call in ended:
            if call not in taken:
                self.paths[call].parts += call.raw[depth:]
        if onward and not taken:
            self._take_segments(fork)

    def _stems(self, calls: list[Call], depth: int) -> dict[Call, str]:
        """Each call's segment without its suffix, unless the suffix is part of a key, as in a file's name."""
        splits = {call: conventions.split_suffix(call.segments[depth]) for call in calls}
        real = {
            suffix
            for call, (stem, suffix) in splits.items()
            if (call.succeeded or conventions.format_of(stem)) and stem + suffix not in self.keys
        }
        return {
            call: stem if suffix in real and stem + suffix not in self.keys else stem + suffix
            for call, (stem, suffix) in splits.items()
        }

    def _take_span(self, fork: Fork) -> Collection[Call]:
        if (span := find_span(fork)) is None:
            return ()
        slot = _Slot(span.name, "returned-value", conventions.singular(fork.before or ""), spans=True)
        onward: dict[int, list[Call]] = defaultdict(list)
        for call, stop in span.stops.items():
            self.paths[call].parts.append((slot, ""))
            if call.succeeded and stop - fork.depth > 1:
                self.found.setdefault(("/".join(call.segments[fork.depth : stop]),), slot.name)
            onward[stop].append(call)
        self._pending += [(calls, stop, None) for stop, calls in onward.items()]
        return span.stops

    def _take_segments(self, fork: Fork) -> None:
        values = {segment: rule for segment in sorted(fork.branches) if (rule := self._rule_for(fork, segment))}
        joined = [segment for segment in fork.branches if segment not in values and joins(fork, segment, values)]
        slot = self._slot(fork, values) if values or (joined and self.rules) else None
        variable = {call for segment in (*values, *joined) for call in fork.branches[segment]} if slot else set()
        if variable and not self.paths[next(iter(variable))].slots:
            variable -= separate_tables(fork, values)
        through: list[Call] = []
        for segment, calls in sorted(fork.branches.items(), key=lambda branch: branch[0]):
            literal = [call for call in calls if call not in variable]
            for call in calls:
                if slot and call in variable:
                    self.paths[call].parts.append((slot, call.segments[fork.depth][len(segment) :]))
                    through.append(call)
                else:
                    self.paths[call].parts.append(call.raw[fork.depth])
            if literal:
                self._pending.append((literal, fork.depth + 1, "v1" if fork.at_root and segment.isdigit() else segment))
            elif slot and segment in values and not conventions.format_of(segment):
                for call in calls:
                    self.found.setdefault(fork.name(call, segment), slot.name)
        if through:
            self._pending.append((through, fork.depth + 1, None))

    def _rule_for(self, fork: Fork, segment: str) -> str | None:
        if not segment:
            return None
        chosen = (name for name, rule in OPTIONAL.items() if name in self.rules and rule(fork, segment))
        return has_format(fork, segment) or next(chosen, None)

    def _slot(self, fork: Fork, values: dict[str, str]) -> _Slot:
        rule = Counter(values.values()).most_common(1)[0][0] if values else "sibling-variance"
        parts = self.paths[next(iter(fork.branches.values()))[0]].parts
        subject = conventions.singular(next((part for part in reversed(parts) if isinstance(part, str)), ""))
        users = {one: values[one] for one in values if not all(call.record.invented for call in fork.branches[one])}
        return _Slot(self._name(fork, users or values, subject), rule, subject)  # Exploring renames no tool.

    def _name(self, fork: Fork, values: dict[str, str], subject: str) -> str:
        """The member that holds these values, else what they are called elsewhere, else their format's name."""
        rules = set(values.values())
        if "after-uid-literal" in rules:
            return "uid"
        echoed = Counter(snake(member) for value in values for member in fork.echoed(value))
        member = max(
            sorted(echoed), key=lambda name: (echoed[name], name == "id", conventions.is_key_name(name)), default=""
        )
        if len(rules) == 1 and rules <= conventions.FORMATS.keys() and member in ("", "id"):
            return conventions.FORMATS[rules.pop()][0]
        if member:
            return subject if member == "name" and fork.before is None and subject else member
        places = [place for value in values for place in fork.keys.places(value)]
        if "sibling-pair-variance" in rules and (holder := next((holder for holder, _ in places if holder), None)):
            return conventions.singular(holder)
        names = (fork.name(call, value) for value in values for call in fork.branches[value])
        if known := next((self.known[name] for name in names if name in self.known), None):
            return known
        if places:
            return places[0][1]
        if values and all(map(conventions.is_signed, values)):
            return "token"
        return "id" if any(conventions.format_of(value) or conventions.is_token(value) for value in values) else "name"


def _qualify_names(paths: list[_Path]) -> None:
    """Where a path has two parameters of one name, the outer one says what it picks: `{list_id}/cards/{id}`."""
    outer = {
        slot
        for path in paths
        for index, slot in enumerate(path.slots)
        if any(inner.name == slot.name for inner in path.slots[index + 1 :])
    }
    for slot in outer:
        slot.name = f"{slot.subject or 'parent'}_{slot.name}"


def _template(path: _Path) -> Template:
    seen: Counter[str] = Counter()
    parts: list[str | Parameter] = []
    for part in path.parts:
        if isinstance(part, str):
            parts.append(part)
            continue
        slot, suffix = part
        name = slot.name[:48] or "id"
        seen[name] += 1
        parts.append(Parameter(name + (f"_{seen[name]}" if seen[name] > 1 else ""), slot.rule, (), slot.spans, suffix))
    return tuple(parts)
