"""Which lists are likely to work alike."""

from collections.abc import Iterator, Sequence

from reapipe.learn.reads.queries import Draft

_MOST_LENDERS = 48
"""How many lists may lend to those of other tables."""


def with_siblings(drafts: Sequence[Draft]) -> Iterator[tuple[Draft, list[Draft]]]:
    """Each list with its siblings. Those of its own table come first, and then those that show most of paging."""
    richest = set(sorted(drafts, key=lambda each: (-each.later_pages, -len(each.endpoint.arguments)))[:_MOST_LENDERS])
    for draft in drafts:
        lenders = (other for other in drafts if other.table is draft.table or other in richest)
        siblings = (other for other in lenders if other is not draft and _are_siblings(draft, other))
        yield draft, sorted(siblings, key=lambda other: (other.table is not draft.table, -other.later_pages))


def _are_siblings(one: Draft, other: Draft) -> bool:
    ours, theirs = one.endpoint.tool, other.endpoint.tool
    same_api = min(len(ours.segments), len(theirs.segments)) < 2 or ours.segments[0] == theirs.segments[0]
    same_envelope = (
        one.location is not None and other.location is not None and one.location.pointer == other.location.pointer
    )
    return ours.method == theirs.method and (same_api or same_envelope)
