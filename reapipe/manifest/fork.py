"""A position where paths that agree so far part ways, and what the calls through it say about each segment."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from reapipe.manifest import conventions
from reapipe.manifest.calls import Call, Keys, cells
from reapipe.model.words import snake, whole_words

Name = tuple[str, ...]
"""A value, alone or after the value that it follows."""

_ENOUGH_SIBLINGS = 16


@dataclass
class Fork:
    depth: int
    before: str | None
    """The literal before this position; None after a parameter."""
    branches: dict[str, list[Call]]
    """The calls that go on, by their segment here."""
    ended: list[Call]
    """The calls to the path so far."""
    keys: Keys
    known: Collection[Name]
    """Names that are values in other routes."""

    @cached_property
    def at_root(self) -> bool:
        """Whether this is where an API names its collections."""
        return self.before is not None and (not self.before or conventions.is_version(self.before))

    @cached_property
    def in_collection(self) -> bool:
        return self.before is not None and conventions.is_plural(self.before)

    @cached_property
    def subject(self) -> str | None:
        """What a value here would pick one of."""
        return conventions.singular(self.before or "").removeprefix("by_") or None

    @cached_property
    def formats(self) -> Counter[str]:
        """How many of the segments each format rule takes."""
        return Counter(filter(None, map(conventions.format_of, self.branches)))

    @cached_property
    def listed(self) -> set[str]:
        """The keys of the rows that the path so far listed or took."""
        adding = ("POST",) if self.before is None else ("POST", "PUT", "PATCH")
        rows = [row for call in self.ended if call.is_list or call.method in adding for row in call.rows + call.sent]
        unique = self.keys.unique
        return {self._bare(t) for row in rows for name, t in cells(row) if self._identifies(name) or name in unique}

    def own(self, segment: str, *methods: str) -> list[Call]:
        """The successful calls that end with this segment."""
        ending = (call for call in self.branches[segment] if call.succeeded and call.ends_at(self.depth))
        return [call for call in ending if not methods or call.method in methods]

    def tail(self, call: Call) -> list[str]:
        return call.segments[self.depth + 1 :]

    def name(self, call: Call, segment: str) -> Name:
        return (segment,) if self.before is not None else (call.segments[self.depth - 1], segment)

    def echoed(self, segment: str) -> list[str]:
        """The members under which the answers at this segment give it back."""
        found: list[str] = []
        by_any_member = self.before and not self.at_root and not segment.isdigit()
        for call in self.own(segment):
            could_be_key = by_any_member and call.method != "POST" and not call.is_list
            for member, text in call.echoes:
                is_category = conventions.is_category_name(member) and member not in self.keys.unique
                completes = self.before is None and member in self.keys.unique and call.method == "GET"
                is_key = self._identifies(member) or completes or (could_be_key and not is_category)
                if is_key and segment in (text, self._bare(text)) and (text == segment or not call.is_list):
                    found.append(member)
            shared = [{name for name, text in cells(row) if text == segment} for row in call.rows]
            found += sorted(filter(self._names_subject, set.intersection(*shared))) if shared else ()
        return list(dict.fromkeys(found))

    def is_repeated(self, segment: str) -> bool:
        """Whether it is some row's name, which every successful write through here also sends in its body."""
        writes = [call for call in self.branches[segment] if call.succeeded and call.method != "GET"]
        sent = (
            [text for row in call.sent for name, text in cells(row) if not conventions.is_category_name(name)]
            for call in writes
        )
        return bool(writes) and segment in self.keys and all(segment in texts for texts in sent)

    def completes_key(self, segment: str) -> bool:
        """Whether some row holds both it and the value before it, as with the address and the name of a server."""
        calls = self.branches[segment] if self.before is None and not conventions.is_reserved(segment) else ()
        return any(
            self.keys.share_a_row(call.segments[self.depth - 1], segment)
            for call in calls
            if call.method != "POST" and not call.is_list
        )

    def is_action(self, segment: str) -> bool:
        """Whether it is a word like `search` or `me`, and not the name of a row that happens to begin with one."""
        if not conventions.is_reserved(segment):
            return False
        could_be_row = len(whole_words(segment)) > 1 or self.is_only_passed(segment)
        is_row = segment in self.listed or (could_be_row and segment in self.keys)
        return not is_row or any(call.is_list or call.method == "POST" for call in self.own(segment))

    def is_collection(self, segment: str) -> bool:
        """Whether it answers with a list, or has ids beneath it."""
        beneath = (conventions.split_suffix(part)[0] for call in self.branches[segment] for part in self.tail(call)[:1])
        lists = any(call.is_list and len(call.rows) != 1 for call in self.own(segment, "GET"))
        return lists or any(conventions.format_of(part) or conventions.is_token(part) for part in beneath)

    def is_only_passed(self, segment: str) -> bool:
        return not any(call.ends_at(self.depth) for call in self.branches[segment])

    def could_be_name(self, segment: str) -> bool:
        is_procedure = {call.method for call in self.own(segment)} == {"POST"}
        return not (self.at_root or is_procedure or self.is_action(segment) or self.is_collection(segment))

    def was_made_or_removed(self, segment: str) -> bool:
        """Whether the path alone said which thing to create or delete."""
        created = any(call.record.response.status == 201 for call in self.own(segment, "PUT"))
        removed = any(call.is_bare for call in self.own(segment, "DELETE"))
        return (created or removed) and not self.own(segment, "POST")

    def parallels(self, segment: str, wanted: Callable[[str], bool]) -> Iterator[tuple[Call, Call]]:
        """Its calls, each beside the same call to some of the wanted siblings."""
        for route in dict.fromkeys(map(self._route, self.branches[segment])):
            calls = self._by_route[route]
            siblings = (sibling for sibling in calls if sibling != segment and wanted(sibling))
            yield from ((calls[segment], calls[sibling]) for sibling in islice(siblings, _ENOUGH_SIBLINGS))

    @cached_property
    def _by_route(self) -> dict[tuple[str, ...], dict[str, Call]]:
        routes: dict[tuple[str, ...], dict[str, Call]] = defaultdict(dict)
        for segment, calls in self.branches.items():
            for call in sorted(calls, key=lambda call: (call.succeeded, len(call.members))):
                routes[self._route(call)][segment] = call
        return routes

    def _route(self, call: Call) -> tuple[str, ...]:
        following = (
            part if conventions.is_route_word(part) and part not in self.keys else "*" for part in self.tail(call)
        )
        return call.method, *following

    def _identifies(self, member: str) -> bool:
        return conventions.is_key_name(member) or snake(member) == self.subject

    def _names_subject(self, member: str) -> bool:
        return self.subject in (snake(member), snake(member).rpartition("_")[0])

    def _bare(self, key: str) -> str:
        """A key such as `shelves/7` without its collection."""
        is_qualified = self.in_collection or (self.before or "").startswith("_")
        return f"/{key}".rpartition(f"/{self.before}/")[2].removeprefix("/") if is_qualified and "/" in key[1:] else key
