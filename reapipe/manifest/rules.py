"""The rules that tell a value in a path from a word of its route.

Each looks at one position, where paths that agree so far fork, and says whether one segment there is a value.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from reapipe.manifest import words
from reapipe.manifest.calls import Call, Keys, cells


@dataclass
class Fork:
    """The calls whose paths share a template up to `depth`."""

    depth: int
    before: str | None
    """The literal before this position; None after a parameter."""
    branches: dict[str, list[Call]]
    """The calls that go on, by their segment here."""
    ended: list[Call]
    """The calls to the path so far."""
    keys: Keys
    known: Collection[str]
    """Names that are values in other routes."""

    @cached_property
    def at_root(self) -> bool:
        """Whether this is where an API names its collections."""
        return self.before is not None and (not self.before or words.is_version(self.before))

    @cached_property
    def in_collection(self) -> bool:
        return self.before is not None and words.is_plural(self.before)

    @cached_property
    def listed(self) -> dict[str, str]:
        """The keys of the rows that the path so far listed or took, each with its member."""
        rows = [row for call in self.ended if call.is_list or call.method != "GET" for row in call.rows + call.sent]
        return {text: member for row in rows for member, text in cells(row) if self.identifies(member)}

    def identifies(self, member: str) -> bool:
        return words.is_key_name(member) or words.snake(member) == words.singular(self.before or "/")

    def own(self, segment: str) -> list[Call]:
        """The successful calls that end with this segment."""
        return [call for call in self.branches[segment] if call.succeeded and call.ends_at(self.depth)]

    def echoed(self, segment: str) -> list[str]:
        """The members under which the row at this segment shows it."""
        qualified = f"/{self.before}/{segment}" if self.in_collection else None
        found = (
            member
            for call in self.own(segment)
            for member, text in call.echoes
            if text == segment or (qualified and f"/{text}".endswith(qualified) and not call.is_list)
        )
        return [member for member in dict.fromkeys(found) if self.identifies(member)]

    def is_collection(self, segment: str) -> bool:
        """Whether it answers with a list, or has ids beneath it."""
        beneath = (words.split_suffix(part)[0] for call in self.branches[segment] for part in self.tail(call)[:1])
        lists = any(call.is_list and call.method == "GET" and len(call.rows) != 1 for call in self.own(segment))
        return lists or any(words.format_of(part) or words.is_token(part) for part in beneath)

    def could_be_name(self, segment: str) -> bool:
        return not (self.at_root or words.is_reserved(segment) or self.is_collection(segment))

    def tail(self, call: Call) -> list[str]:
        return call.segments[self.depth + 1 :]

    @cached_property
    def _by_route(self) -> dict[tuple[str, ...], dict[str, Call]]:
        routes: dict[tuple[str, ...], dict[str, Call]] = defaultdict(dict)
        for segment, calls in self.branches.items():
            for call in sorted(calls, key=lambda call: len(call.members)):
                routes[self._route(call)][segment] = call
        return routes

    def _route(self, call: Call) -> tuple[str, ...]:
        following = (part if words.is_route_word(part) and part not in self.keys else "*" for part in self.tail(call))
        return call.method, *following

    def parallels(self, segment: str) -> Iterator[tuple[Call, str, Call]]:
        """Its calls, each with every sibling that was called in the same way, and that sibling's call."""
        for call in self.branches[segment]:
            for sibling, other in self._by_route[self._route(call)].items():
                if sibling != segment:
                    yield call, sibling, other


def has_format(fork: Fork, segment: str) -> str | None:
    """The format rule that takes this segment. A lone number or date where a version belongs is a version."""
    if fork.at_root and len(segment) <= 10 and not any(call.ends_at(fork.depth) for call in fork.branches[segment]):
        return None
    return words.format_of(segment)


def _after_uid_literal(fork: Fork, segment: str) -> bool:
    return fork.before == "uid"


def _opaque_token(fork: Fork, segment: str) -> bool:
    return words.is_token(segment) or not (fork.at_root or words.is_route_word(segment))


def _returned_value(fork: Fork, segment: str) -> bool:
    if fork.echoed(segment):
        return not (words.is_reserved(segment) and (fork.at_root or all(call.is_list for call in fork.own(segment))))
    if segment in fork.listed and not fork.at_root and not words.is_reserved(segment):
        return True
    if not fork.could_be_name(segment):
        return False
    if segment in fork.known:
        return fork.before is not None or not words.is_plural(segment) or not fork.own(segment)
    subject = words.singular(fork.before or "/").removeprefix("by_")
    places = fork.keys.places(segment)
    if any(subject in (words.singular(holder), member, member.rpartition("_")[0]) for holder, member in places):
        return True
    return fork.in_collection and bool(places) and not (words.is_plural(segment) and fork.own(segment))


def _varies(fork: Fork, segment: str) -> list[Call]:
    """Its calls that a sibling answers in kind, provided that no sibling answers one of them otherwise."""
    if fork.before is None or not fork.could_be_name(segment):
        return []
    pairs = [(call, other) for call, name, other in fork.parallels(segment) if not words.is_reserved(name)]
    if not all(call.resembles(other) for call, other in pairs):
        return []
    return [call for call, other in pairs if call.succeeded and other.succeeded]


def _sibling_variance(fork: Fork, segment: str) -> bool:
    return any(
        (call.method == "GET" and len(call.members) > 1 and not call.is_list and not words.is_plural(segment))
        or (call.method == "DELETE" and fork.in_collection)
        for call in _varies(fork, segment)
        if call.ends_at(fork.depth)
    )


def _prefix_variance(fork: Fork, segment: str) -> bool:
    return fork.in_collection and any(
        call.members and not call.ends_at(fork.depth) and not words.is_reserved(fork.tail(call)[0])
        for call in _varies(fork, segment)
    )


def _sibling_pair_variance(fork: Fork, segment: str) -> bool:
    """The first of two segments that name a row together, as `owner/name` does."""
    if fork.at_root or fork.before is None or words.is_reserved(segment):
        return False
    return any(
        f"{segment}/{part}" in fork.keys and not words.is_plural(segment)
        for call in fork.branches[segment]
        for part in fork.tail(call)[:1]
    )


def joins(fork: Fork, segment: str, values: Collection[str]) -> bool:
    """Whether a segment that no rule took is one more value of the parameter that its siblings made."""
    calls = fork.branches[segment]
    pairs = [(call, other) for call, sibling, other in fork.parallels(segment) if sibling in values]
    if not any(call.succeeded for call in calls):
        missing = any(call.record.response.status == 404 and call.method != "POST" for call in calls)
        if values and pairs:
            return missing or not words.is_reserved(segment)
        return missing and not words.is_reserved(segment) and not fork.at_root and (bool(values) or fork.in_collection)
    named = any(not words.format_of(value) and not words.is_token(value) for value in values)
    if not named or words.is_reserved(segment):
        return False
    if fork.at_root and words.is_plural(segment) and any(call.is_list for call in fork.own(segment)):
        return False
    ends = [(call, other) for call, other in pairs if call.ends_at(fork.depth) and call.method == "GET"]
    return bool(pairs) and (not ends or any(call.resembles(other) for call, other in ends))


OPTIONAL: dict[str, Callable[[Fork, str], bool]] = {
    "after-uid-literal": _after_uid_literal,
    "opaque-token": _opaque_token,
    "sibling-pair-variance": _sibling_pair_variance,
    "sibling-variance": _sibling_variance,
    "prefix-variance": _prefix_variance,
    "returned-value": _returned_value,
}
RULES = tuple(OPTIONAL)
