"""Which item of the application's list is which item of ours."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.judge import spelling
from reapipe.judge.rows import id_member, labels


def align(live: list[Json], ours: list[Json], translated: Callable[[Json], Json]) -> list[tuple[int, int]]:
    """Positions of the same item in both lists: by content, then label, then id, and what is left in order."""
    if live == ours or len(live) == len(ours) == 1 or _are_in_step(live, ours, translated):
        return [(position, position) for position in range(len(live))]
    expected = [item if ours[place : place + 1] == [item] else translated(item) for place, item in enumerate(live)]
    left, right = dict(enumerate(expected)), dict(enumerate(ours))
    pairs = []
    for key in _keys(live):
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, item in right.items():
            waiting[key(item)].append(position)
        for position, item in list(left.items()):
            if (found := key(item)) is not None and waiting[found]:
                pairs.append((position, other := waiting[found].popleft()))
                del left[position], right[other]
        if not (left and right):
            break
    return sorted(pairs + list(zip(left, right, strict=False) if len(live) == len(ours) else ()))


def _are_in_step(live: list[Json], ours: list[Json], translated: Callable[[Json], Json]) -> bool:
    """Whether each place holds the same row on both sides, by its id and by its labels. Most lists are so."""
    if len(live) != len(ours) or len(set(map(_id, ours)) - {None}) != len(ours):
        return False
    for theirs, mine in zip(live, ours, strict=True):
        member = id_member(theirs)
        if member is None or labels(theirs) != labels(mine) or _id(translated({member: theirs[member]})) != _id(mine):
            return False
    return True


def _keys(live: Sequence[Json]) -> Iterator[Callable[[Json], Hashable]]:
    yield _content
    yield from (_unique_label(name, live) for name in dict.fromkeys(name for item in live for name in labels(item)))
    yield _id


def _content(item: Json) -> Hashable:
    if isinstance(item, dict):
        return frozenset((name, _content(value)) for name, value in item.items())
    if isinstance(item, list):
        return tuple(map(_content, item))
    return spelling.CLOCK.sub("", item) if isinstance(item, str) and not spelling.instant(item) else repr(item)


def _id(item: Json) -> Hashable:
    return str(item[member]) if (member := id_member(item)) else None


def _unique_label(name: str, live: Sequence[Json]) -> Callable[[Json], Hashable]:
    counts = Counter(labels(item).get(name) for item in live)
    return lambda item: label if counts[label := labels(item).get(name)] == 1 else None
