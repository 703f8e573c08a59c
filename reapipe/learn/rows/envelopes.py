"""Objects that wrap the answers of many tools, and so are no rows, however much a member looks like a key.

{"request_id": "9a77caa3", "warnings": null, "data": {"name": "shop-read"}}
"""

from collections import defaultdict
from collections.abc import Sequence

from reapipe.learn.rows.drafts import Site
from reapipe.model import lexicon
from reapipe.model.words import normal

_FEWEST_SUBJECTS = 3


def mark_envelopes(sites: Sequence[Site]) -> None:
    """Reads of several subjects answer with the same members, and one of those holds something else for each.

    A further object beside that, such as `permissions`, is a part of the row.
    """
    alike: dict[frozenset[str], list[Site]] = defaultdict(list)
    listed = {frozenset(site.members) for site in sites if site.pointer[-1:] == ("*",)}
    for site in (site for site in sites if not site.pointer and frozenset(site.members) not in listed):
        alike[frozenset(site.members)].append(site)
    for members, wrappers in alike.items():
        reads = [site for site in wrappers if site.endpoint.reads]
        if len({site.endpoint.noun for site in reads}) >= _FEWEST_SUBJECTS:
            content = max(sorted(members), key=lambda name: len(_forms(reads, name)))
            parts = [name for name in members - {content} if _forms(reads, name)]
            is_row = any(normal(name) not in lexicon.ENVELOPES for name in parts)
            for site in wrappers if len(_forms(reads, content)) >= _FEWEST_SUBJECTS and not is_row else ():
                site.is_envelope, site.endpoint.content = True, (content,)


def _forms(sites: Sequence[Site], name: str) -> set[frozenset[str]]:
    parts = (site.sightings[0].value.get(name) for site in sites)
    return {frozenset(part) for part in parts if isinstance(part, dict) and part}
