"""The rules that tell a value in a path from a word of its route. Each judges one segment at one fork."""

from collections.abc import Callable, Collection

from reapipe.manifest import conventions
from reapipe.manifest.calls import Call
from reapipe.manifest.fork import Fork
from reapipe.manifest.tables import are_numbered_apart


def has_format(fork: Fork, segment: str) -> str | None:
    """The format rule that takes this segment. A lone number or date where a version belongs is a version."""
    rule = conventions.format_of(segment)
    if rule and fork.at_root and len(segment) <= 10 and fork.is_only_passed(segment):
        return rule if fork.formats[rule] > 2 else None
    return rule


def _after_uid_literal(fork: Fork, segment: str) -> bool:
    return fork.before == "uid"


def _opaque_token(fork: Fork, segment: str) -> bool:
    if conventions.is_token(segment):
        return True
    if fork.at_root or (conventions.is_route_word(segment) and not conventions.is_numbered(segment)):
        return False
    nearby = (segment, *fork.tail(fork.branches[segment][0])[:1])
    is_base = len(fork.branches) == 1 and fork.is_only_passed(segment) and any(map(conventions.is_release, nearby))
    return fork.in_collection and not conventions.is_release(segment) if is_base else True


def _sibling_pair_variance(fork: Fork, segment: str) -> bool:
    """The first of two segments that name a row together, as `owner/name` does."""
    if fork.at_root or fork.before is None or conventions.is_reserved(segment) or conventions.is_plural(segment):
        return False
    return any(f"{segment}/{part}" in fork.keys for call in fork.branches[segment] for part in fork.tail(call)[:1])


def _sibling_variance(fork: Fork, segment: str) -> bool:
    return not conventions.is_plural(segment) and any(
        call.method == "GET" and not call.is_list and len(call.members) > (0 if fork.in_collection else 1)
        for call in _varies(fork, segment)
        if call.ends_at(fork.depth)
    )


def _prefix_variance(fork: Fork, segment: str) -> bool:
    return fork.in_collection and any(
        call.members and not call.ends_at(fork.depth) and not conventions.is_reserved(fork.tail(call)[0])
        for call in _varies(fork, segment)
    )


def _returned_value(fork: Fork, segment: str) -> bool:
    if fork.at_root:
        return _names_a_row_at_root(fork, segment)
    if fork.echoed(segment):
        return not (conventions.is_reserved(segment) and all(call.is_list for call in fork.own(segment)))
    is_held = segment in fork.listed or fork.is_repeated(segment) or fork.completes_key(segment)
    if (is_held or _is_one_of_named_rows(fork, segment)) and not fork.is_action(segment):
        return True
    if not fork.could_be_name(segment) or (conventions.is_version(segment) and not fork.in_collection):
        return False
    is_known = any(fork.name(call, segment) in fork.known for call in fork.branches[segment])
    if fork.before is None:
        return is_known
    places = fork.keys.places(segment)
    if any(
        fork.subject in (conventions.singular(holder), member, member.rpartition("_")[0]) for holder, member in places
    ):
        return True
    if any(call.members for call in fork.own(segment, "GET")):  # it had its chance to give the name back
        return is_known and not fork.formats
    if conventions.is_plural(segment) and fork.own(segment):
        return is_known
    return is_known or (fork.in_collection and (bool(places) or fork.was_made_or_removed(segment)))


OPTIONAL: dict[str, Callable[[Fork, str], bool]] = {
    "after-uid-literal": _after_uid_literal,
    "opaque-token": _opaque_token,
    "sibling-pair-variance": _sibling_pair_variance,
    "sibling-variance": _sibling_variance,
    "prefix-variance": _prefix_variance,
    "returned-value": _returned_value,
}
RULES = tuple(OPTIONAL)


def joins(fork: Fork, segment: str, values: Collection[str]) -> bool:
    """Whether a segment that no rule took is one more value of the parameter that its siblings made."""
    calls = fork.branches[segment]
    pairs = list(fork.parallels(segment, values.__contains__))
    if not any(call.succeeded for call in calls):
        missing = any(call.record.response.status == 404 and call.method != "POST" for call in calls)
        if pairs:
            return missing or not fork.is_action(segment)
        expected = bool(values) or fork.in_collection or (len(fork.branches) == 1 and fork.before is not None)
        return missing and expected and not (fork.at_root or fork.is_action(segment))
    if fork.formats["numeric"] and not fork.at_root and conventions.is_decimal(segment):
        return True
    if fork.is_action(segment):
        return False
    if all(conventions.format_of(value) or conventions.is_token(value) for value in values):
        return len(segment) >= 12 and segment.isalnum() and any(len(value) == len(segment) for value in values)
    if fork.at_root and conventions.is_plural(segment) and any(call.is_list for call in fork.own(segment)):
        return False
    if reads := [(call, other) for call, other in pairs if call.ends_at(fork.depth) and call.method == "GET"]:
        return any(call.resembles(other) for call, other in reads)
    if segment not in fork.keys:  # any two procedures are both posted to
        pairs = [(call, other) for call, other in pairs if call.method != "POST" or not call.ends_at(fork.depth)]
    return bool(pairs) or fork.was_made_or_removed(segment) or _shares_routes(fork, segment, values)


def _shares_routes(fork: Fork, segment: str, values: Collection[str]) -> bool:
    own = {part for call in fork.branches[segment] for part in fork.tail(call)[:1] if part.isalpha()}
    return any(part in own for value in values for call in fork.branches[value] for part in fork.tail(call)[:1])


def _is_one_of_named_rows(fork: Fork, segment: str) -> bool:
    """Whether it and a sibling are names in the same member of some rows, and are read with like answers."""
    places = set(fork.keys.places(segment))
    if not places or conventions.is_plural(segment):
        return False

    def is_fellow(sibling: str) -> bool:
        return not places.isdisjoint(fork.keys.places(sibling)) and not are_numbered_apart(fork, segment, sibling)

    pairs = fork.parallels(segment, is_fellow)
    reads = [(call, other) for call, other in pairs if call.method == "GET" and call.succeeded and other.succeeded]
    return bool(reads) and all(call.resembles(other) for call, other in reads)


def _names_a_row_at_root(fork: Fork, segment: str) -> bool:
    """One document that states its own name is no collection of rows: it takes two, or routes beneath it."""
    if conventions.is_reserved(segment) or not fork.echoed(segment):
        return False
    has_routes = not all(call.ends_at(fork.depth) for call in fork.branches[segment])
    return has_routes or any(other != segment and fork.echoed(other) for other in fork.branches)


def _varies(fork: Fork, segment: str) -> list[Call]:
    """Its calls that a sibling answers in kind, provided that no sibling answers one of them otherwise."""
    if fork.before is None or conventions.has_verb(segment) or not fork.could_be_name(segment):
        return []
    pairs = list(fork.parallels(segment, lambda sibling: not conventions.is_reserved(sibling)))
    if not all(call.resembles(other) for call, other in pairs):
        return []
    return [call for call, other in pairs if call.succeeded and other.succeeded]
