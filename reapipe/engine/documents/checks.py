"""Refuse a document by a JSON pointer, which never holds a name of the caller's own."""

from collections.abc import Set

from reapipe.jsontext import Json

MAX_DEPTH = 100


class InvalidState(ValueError):
    """A state document that cannot be loaded, with a JSON pointer to its first problem."""

    def __init__(self, pointer: str, problem: str) -> None:
        super().__init__(pointer, problem)
        self.pointer, self.problem = pointer, problem

    def __str__(self) -> str:
        return f"{self.pointer}: {self.problem}"


def expect(value: Json, at: str, required: Set[str], optional: Set[str] = frozenset()) -> Json:
    """An object with these members and no others."""
    if not isinstance(value, dict):
        raise InvalidState(at, "must be an object")
    if missing := sorted(required - value.keys()):
        raise InvalidState(f"{at}/{missing[0]}", "is missing")
    if value.keys() - (allowed := required | optional):
        raise InvalidState(at, f"may only have the members {', '.join(sorted(allowed))}")
    return value


def listed(parent: Json, at: str, member: str) -> list[tuple[str, Json]]:
    """The items of an optional array, each with its pointer."""
    if not isinstance(items := parent.get(member, []), list):
        raise InvalidState(f"{at}/{member}", "must be an array")
    return [(f"{at}/{member}/{place}", item) for place, item in enumerate(items)]


def depth(value: Json) -> int:
    """How deeply a value nests, counted to just past the limit."""
    levels, level = 0, [value]
    while (level := [part for part in level if isinstance(part, dict | list)]) and levels <= MAX_DEPTH:
        levels, level = levels + 1, [c for part in level for c in (part.values() if isinstance(part, dict) else part)]
    return levels
