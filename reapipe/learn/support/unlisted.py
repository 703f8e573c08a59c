"""Rows that the capture may have missed. That the state lacks one is then no sign that the application does."""

from collections.abc import Iterator

from reapipe.learn.offers import columns_read
from reapipe.learn.outlines import Outline
from reapipe.learn.rows.drafts import Call, Entity, Kind, Site
from reapipe.learn.rows.relations import owner
from reapipe.model.expressions import Caveat, Column, Const, Var, apply, walk
from reapipe.model.program import Case
from reapipe.model.values import IDENTITY


def unlisted_rows(outline: Outline, case: Case) -> Iterator[Caveat]:
    if case.name == "missing-row":
        named = (binding for binding in outline.endpoint.bindings if Var(binding.name) in walk(case.when))
        for kind in (binding.kind for binding in named if binding.kind.key and not _lists(binding.kind)):
            yield Caveat("assumed", f"the capture never lists {kind.name}, so it may lack this one")
    elif not case.fails and outline.draft and outline.draft.site:
        yield from _unlisted_children(outline.draft.site)


def _lists(kind: Kind) -> list[Site]:
    return [site for site in kind.sites if site.listed and site.endpoint.reads]


def _unlisted_children(site: Site) -> Iterator[Caveat]:
    """A list of one parent's rows is known where it was recorded, or where a wider list or a count vouches for it."""
    kind, parent = site.kind, owner(site)
    if parent is None or any(not other.parent and not owner(other) for other in _lists(kind)):
        return
    if any(table == kind.name for formula in parent.kind.computed.values() for table, _ in columns_read(formula)):
        return
    listed = {row for other in _lists(kind) for call in other.endpoint.successes for row in _owners(other, call)}
    first_rows = (row for row in parent.kind.entities if not row.born)
    if unlisted := [row.identity for row in first_rows if listed.isdisjoint({row, *row.referred()})]:
        is_one = apply("in", Column(parent.kind.name, IDENTITY, parent.variable), Const(unlisted))
        yield Caveat("assumed", f"the capture never lists the {kind.name} of this {parent.kind.noun}", is_one)


def _owners(site: Site, call: Call) -> list[Entity]:
    """The rows whose children a call lists at a site."""
    if site.parent:
        return [sighting.entity for sighting in call.sightings if sighting.site is site.parent]
    return call.named[parent] if (parent := owner(site)) else []
