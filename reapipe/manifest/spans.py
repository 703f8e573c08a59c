"""Find a parameter that takes any number of segments, as the path of a file or of a key in a store does."""

from collections import defaultdict
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.manifest import conventions
from reapipe.manifest.calls import Call
from reapipe.manifest.fork import Fork
from reapipe.model.values import Pointer, leaves
from reapipe.model.words import snake, whole_words


class Span(NamedTuple):
    name: str
    stops: dict[Call, int]
    """For each call that it covers, the depth at which its value ends."""


def find_span(fork: Fork) -> Span | None:
    if fork.at_root or fork.before is None:
        return None
    calls = [call for branch in fork.branches.values() for call in branch]
    name = _echoed_whole(fork, calls)
    if name is None and not _names_views(fork):
        name = _same_at_any_depth(fork, calls) or _known_elsewhere(fork, calls)
    if name is None:
        return None
    actions = {action for call in calls if (action := _action(fork, call))}
    stops = {
        call: next((at for at in range(fork.depth + 1, len(call.raw)) if call.raw[at] in actions), len(call.raw))
        for call in calls
    }
    is_top = any((name, "") in call.echoes for call in fork.ended)
    stops |= {call: len(call.raw) for call in fork.ended if is_top or len(call.raw) > fork.depth}
    return Span(snake(name), stops)


def _names_views(fork: Fork) -> bool:
    """Whether the value starts one segment later, as in `data/shop/till` and `metadata/shop/till`.

    Each word then answers in a form of its own, and of the same long paths as another does.
    """
    reads: dict[str, list[Call]] = defaultdict(list)
    words: dict[str, set[str]] = defaultdict(set)
    for word in fork.branches if len(fork.branches) > 1 else ():
        for call in fork.branches[word]:
            if call.method == "GET" and call.rows and fork.tail(call)[1:] and call.segments[-1]:
                reads[word].append(call)
                words["/".join(fork.tail(call))].add(word)
    if len(shared := [before for before in words.values() if len(before) > 1]) < 2:
        return False
    forms = {word: {_form(call.answer) for call in calls} for word, calls in reads.items()}
    in_two_forms = sum(len({form for word in before for form in forms[word]}) > 1 for before in shared)
    return in_two_forms > 1 and all(len(found) == 1 for found in forms.values())


def _form(answer: Json) -> frozenset[Pointer]:
    return frozenset(pointer[:2] for pointer, _ in leaves(answer))


def _rest(fork: Fork, call: Call) -> str:
    return "/".join(call.segments[fork.depth :])


def _echoed_whole(fork: Fork, calls: list[Call]) -> str | None:
    """The member in which answers give back the rest of the path, however long that is."""
    lengths: dict[str, set[int]] = defaultdict(set)
    for call in calls + fork.ended:
        rest = _rest(fork, call)
        for member, text in call.echoes if "/" not in call.segments[fork.depth :] else ():
            if text.strip("/") == rest.strip("/") and conventions.is_key_name(member):
                lengths[member].add(len(call.segments) - fork.depth if rest else 0)
    for member, seen in lengths.items():
        last = whole_words(member)[-1]
        if (last == "path" and seen != {0}) or (max(seen) > 1 and (last == "key" or 1 in seen)):
            return member
    return None


def _same_at_any_depth(fork: Fork, calls: list[Call]) -> str | None:
    """A store that does not echo its keys still answers alike for short ones and long ones."""
    reads = [call for call in calls if call.method == "GET" and call.succeeded and call.segments[-1]]
    parts = {part for call in reads for part in call.segments[fork.depth :]}
    if len({call.segments[fork.depth] for call in reads}) < 2 or len({len(call.raw) for call in reads}) < 2:
        return None
    if any(
        conventions.format_of(part) or conventions.is_token(part) or conventions.is_reserved(part) for part in parts
    ):
        return None
    written = {_rest(fork, call) for call in calls if call.method != "GET"} & {_rest(fork, call) for call in reads}
    alike = all(call.members and not call.is_list and call.members == reads[0].members for call in reads)
    return "path" if alike and written and not any(map(fork.echoed, fork.branches)) else None


def _known_elsewhere(fork: Fork, calls: list[Call]) -> str | None:
    longer = (call for call in calls if not call.ends_at(fork.depth) or call.segments[fork.depth].strip("/"))
    return "path" if any("/" in (rest := _rest(fork, call)) and (rest,) in fork.known for call in longer) else None


def _action(fork: Fork, call: Call) -> str | None:
    """The word of the route that follows the value, as in `{path}/history`."""
    if not call.succeeded or _rest(fork, call) in fork.keys or not call.rows or not call.segments[-1]:
        return None
    for stop in range(len(call.raw) - 1, fork.depth, -1):
        if "/".join(call.segments[fork.depth : stop]) in fork.keys:
            return call.raw[stop] if call.raw[stop].isalpha() and call.raw[stop] not in fork.keys else None
    return None
