"""Split the change of a list or an object into steps, since several calls may each have made one."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import ABSENT, as_list, primitives, text


class Step(NamedTuple):
    action: Literal["set", "add", "remove", "member"]
    value: Json
    marks: frozenset[str]
    """The texts that a call which made this step would have sent."""
    name: str = ""

    @classmethod
    def whole(cls, value: Json) -> "Step":
        return cls("set", value, _marks([value]))

    def applied(self, value: Json) -> Json:
        if self.action == "member":
            return {name: part for name, part in (value | {self.name: self.value}).items() if part is not ABSENT}
        if self.action == "set":
            return self.value
        others = [item for item in as_list(value) if _label(item) != _label(self.value)]
        return [*others, self.value] if self.action == "add" else others


def steps_between(old: Json, new: Json) -> list[Step]:
    steps = []
    if isinstance(old, dict) and isinstance(new, dict):
        changed = [name for name in old | new if old.get(name, ABSENT) != new.get(name, ABSENT)]
        steps = [Step("member", new.get(name, ABSENT), _marks([name, new.get(name)]), name) for name in changed]
    elif isinstance(old, list) and isinstance(new, list):
        kept = [_label(item) for item in new]
        steps = [Step("add", item, _marks([item])) for item in new if item not in old]
        steps += [Step("remove", item, _marks([_label(item)])) for item in old if _label(item) not in kept]
    return steps if 0 < len(steps) <= 20 else [Step.whole(new)]


def entry_key(item: Json) -> str | None:
    """The member that tells the entries of a list apart."""
    return next((name for name in lexicon.ENTRY_KEYS if name in item), None) if isinstance(item, dict) else None


def _label(item: Json) -> Json:
    return item[key] if (key := entry_key(item)) else item


def _marks(values: Iterable[Json]) -> frozenset[str]:
    return frozenset(text(leaf) for value in values for leaf in primitives(value))
