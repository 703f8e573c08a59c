"""Find rows in an answer, with their ids and labels."""

from collections.abc import Iterator
from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.judge import spelling
from reapipe.manifest import conventions
from reapipe.model import lexicon
from reapipe.model.exchange import Request
from reapipe.model.routing import Match
from reapipe.model.tools import Parameter, Tool
from reapipe.model.values import as_list
from reapipe.model.words import snake, stems, whole_words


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
    for name in _id_names(tuple(row), collection):
        if type(row[name]) in (str, int):
            return name
    return None


@lru_cache(maxsize=1024)
def _id_names(names: tuple[str, ...], collection: str) -> list[str]:
    """The members that could hold an id, the likeliest first."""
    ranks = (*lexicon.IDS, f"{collection}_id")
    return sorted((name for name in reversed(names) if snake(name) in ranks), key=lambda name: ranks.index(snake(name)))


def labels(row: Json) -> dict[str, str]:
    """The members by which a person would know a row."""
    names = _label_names(tuple(row)) if isinstance(row, dict) else ()
    return {name: row[name] for name in names if row[name] and isinstance(row[name], str)}


@lru_cache(maxsize=1024)
def _label_names(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if any(word in lexicon.RECOGNISABLE for word in whole_words(name)[-1:])]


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
    return any(str(row[member]) == key for row in spelling.containers([sent]) if (member := id_member(row, collection)))


def deleted_ids(request: Request, match: Match) -> set[str]:
    """The ids of the rows that a call asks to have deleted."""
    tool = match.tool
    last = next((part for part in reversed(tool.segments) if part), "")
    name = tool.operation or (last if isinstance(last, str) else "")
    if request.method != "DELETE" and lexicon.DELETE_VERBS.isdisjoint(stems(name)):
        return set()
    in_path = [match.path[part.name] for part in tool.segments if isinstance(part, Parameter)]
    if in_path and (isinstance(last, Parameter) or not noun(last)):
        return {in_path[-1]}
    body = request.body.value
    sent = [value for key, value in body.items() if key != "id"] if tool.envelope else body
    holders = spelling.containers([dict(request.query), sent])
    members = (member for holder in holders if isinstance(holder, dict) for member in holder.items())
    own = (value for key, value in members if spelling.is_id_name(key) and noun(key) in ("", collection_of(tool)))
    return {str(one) for value in own for one in as_list(value)}
