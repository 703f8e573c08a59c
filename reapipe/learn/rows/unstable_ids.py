"""An id that changes while its row stays, as one that numbers the versions of a document does.

PUT /pages/k3f9a2c7  ->  {"id": 12, "documentId": "k3f9a2c7", "title": "Pears"}
PUT /pages/k3f9a2c7  ->  {"id": 15, "documentId": "k3f9a2c7", "title": "Pears, baked"}
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Observation, ResponseLocation
from reapipe.learn.rows.key_candidates import resemblance
from reapipe.model import lexicon
from reapipe.model.words import normal

_FEWEST_ROWS = 2


def find_unstable_ids(locations: Sequence[ResponseLocation]) -> dict[tuple[str, ...], str]:
    """Each such key, with the member that outlasts it. That must be made up, since a chosen name can be used again."""
    items = (location for location in locations if len(location.pointer) < 2 and "*" not in location.pointer)
    versions: dict[tuple[str, Json, int], list[Observation]] = defaultdict(list)
    for each in (each for location in items for each in location.observations):
        for address in _addresses(each):
            versions[address, each.value[address], each.call.session].append(each)
    changed = Counter(
        ((name,), address)
        for (address, *_), seen in versions.items()
        if any(each.call.endpoint.route[-1] is None for each in seen)  # Or else the token may be a parent's.
        for name in _changed_ids([each.value for each in seen])
    )
    return dict(pair for pair, rows in changed.items() if rows >= _FEWEST_ROWS)


def _changed_ids(objects: Sequence[Json]) -> set[str]:
    """The ids in which objects differ that are otherwise much the same."""
    return {
        name
        for one, other in pairwise(objects)
        for name in one.keys() & other.keys()
        if normal(name) in lexicon.KEY_NAMES and one[name] != other[name] and resemblance(one, other, name) > 1 / 2
    }


def _addresses(observation: Observation) -> Iterator[str]:
    """The members that repeat the path's last parameter, if that is a random token."""
    for token in filter(conventions.looks_random, [*observation.call.inputs["path"].values()][-1:]):
        yield from (name for name, value in observation.value.items() if value == token)
