"""Objects that wrap the answers of many tools, and so are no rows, however much a member looks like a key.

{"request_id": "9a77caa3", "warnings": null, "data": {"name": "shop-read"}}
"""

from collections import defaultdict
from collections.abc import Sequence

from reapipe.learn.rows.drafts import ResponseLocation
from reapipe.model import lexicon
from reapipe.model.words import normal

_FEWEST_SUBJECTS = 3


def mark_envelopes(locations: Sequence[ResponseLocation]) -> None:
    """Reads of several subjects answer with the same members, and one of those holds something else for each.

    A further object beside that, such as `permissions`, is a part of the row.
    """
    alike: dict[frozenset[str], list[ResponseLocation]] = defaultdict(list)
    listed = {frozenset(location.members) for location in locations if location.pointer[-1:] == ("*",)}
    for location in (
        location for location in locations if not location.pointer and frozenset(location.members) not in listed
    ):
        alike[frozenset(location.members)].append(location)
    for members, wrappers in alike.items():
        reads = [location for location in wrappers if location.endpoint.reads]
        if len({location.endpoint.noun for location in reads}) >= _FEWEST_SUBJECTS:
            content = max(sorted(members), key=lambda name: len(_forms(reads, name)))
            parts = [name for name in members - {content} if _forms(reads, name)]
            is_row = any(normal(name) not in lexicon.ENVELOPES for name in parts)
            for location in wrappers if len(_forms(reads, content)) >= _FEWEST_SUBJECTS and not is_row else ():
                location.is_envelope, location.endpoint.content = True, (content,)


def _forms(locations: Sequence[ResponseLocation], name: str) -> set[frozenset[str]]:
    parts = (location.observations[0].value.get(name) for location in locations)
    return {frozenset(part) for part in parts if isinstance(part, dict) and part}
