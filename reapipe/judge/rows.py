"""Find rows in an answer, and which row of one list is which row of another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.judge import spelling
from reapipe.manifest import conventions
from reapipe.model import lexicon
from reapipe.model.exchange import Request
from reapipe.model.routing import Match
from reapipe.model.tools import Parameter, Tool
from reapipe.model.words import snake, whole_words


def collection_of(tool: Tool) -> str:
    """The last noun of a tool's operation or path, in the singular."""
    literals = [part for part in tool.segments if isinstance(part, str) and not conventions.is_version(part)]
    return noun(tool.operation or " ".join(literals))


@lru_cache(maxsize=4096)
def noun(name: str) -> str:
    nouns = [word for word in whole_words(name) if not (conventions.is_reserved(word) or spelling.is_id_name(word))]
    return conventions.singular(next((word for word in reversed(nouns) if word != "json"), ""))


def id_member(row: Json, collection: str = "") -> str | None:
    """The member that holds a row's own id."""
    if not isinstance(row, dict):
        return None
    names = {snake(name): name for name, value in row.items() if isinstance(value, str) or type(value) is int}
    return next((names[name] for name in (*lexicon.IDS, f"{collection}_id") if name in names), None)


def labels(row: Json) -> dict[str, str]:
    """The members by which a person would know a row."""
    members = row.items() if isinstance(row, dict) else ()
    return {
        name: value
        for name, value in members
        if value and isinstance(value, str) and any(word in lexicon.RECOGNISABLE for word in whole_words(name)[-1:])
    }


def listed_ids(body: Json, collection: str) -> list[str]:
    """The ids in the longest list of rows that an answer wraps."""
    if isinstance(body, list):
        ids = [str(row[member]) for row in body if (member := id_member(row, collection))]
        return ids if len(ids) > 1 else []
    inner = body.values() if isinstance(body, dict) and not id_member(body, collection) else ()
    return max((listed_ids(value, collection) for value in inner), key=len, default=[])


def own_ids(live: Json, ours: Json, collection: str) -> Iterator[tuple[Json, Json]]:
    """The id on each side, where an answer is about a single row or is nothing but its id."""
    if member := id_member(live, collection):
        yield live[member], ours.get(member) if isinstance(ours, dict) else None
    elif isinstance(live, list) and len(live) == 1:
        yield from own_ids(live[0], ours[0] if isinstance(ours, list) and ours else None, collection)
    elif isinstance(live, dict):
        for name, value in live.items():
            other = ours.get(name) if isinstance(ours, dict) else None
            if isinstance(value, dict | list):
                yield from own_ids(value, other, collection)
            elif name == "result" and type(value) is int:
                yield value, other


def is_addressed(key: str, request: Request, match: Match) -> bool:
    """Whether a call names the row with this id, which it therefore cannot have given an id."""
    last = next((part for part in reversed(match.tool.segments) if part), "")
    if isinstance(last, Parameter) and match.path[last.name] == key:
        return True
    body, collection = request.body.value, collection_of(match.tool)
    sent = [value for name, value in body.items() if name != "id"] if match.tool.envelope else body
    return any(str(row[member]) == key for row in spelling.nodes(sent) if (member := id_member(row, collection)))


def pair(live: list[Json], ours: list[Json], translated: Callable[[Json], Json]) -> list[tuple[int, int]]:
    """Positions of the same item in both lists: by content, then id, then label, and what is left in order."""
    expected = [item if ours[place : place + 1] == [item] else translated(item) for place, item in enumerate(live)]
    names = dict.fromkeys(name for item in live for name in labels(item))
    keys: list[Callable[[Json], Hashable]] = [_content, *(_unique_label(name, live) for name in names), _id]
    left, right = dict(enumerate(expected)), dict(enumerate(ours))
    pairs = []
    for key in keys:
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for position, item in right.items():
            waiting[key(item)].append(position)
        for position, item in list(left.items()):
            if (found := key(item)) is not None and waiting[found]:
                pairs.append((position, other := waiting[found].pop(0)))
                del left[position], right[other]
    return sorted(pairs + list(zip(left, right, strict=False) if len(live) == len(ours) else ()))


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
