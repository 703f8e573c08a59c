"""Find the rows in a capture, and what each held at each moment."""

from collections.abc import Mapping, Sequence

from reapipe.learn.calls import Call, Endpoint
from reapipe.learn.rows.cells import Cutter
from reapipe.learn.rows.identities import find_entities
from reapipe.learn.rows.lifetimes import find_lifetimes
from reapipe.learn.rows.references import find_identifying, find_references
from reapipe.learn.rows.relations import relate
from reapipe.learn.rows.sites import find_sites
from reapipe.learn.rows.tables import find_tables
from reapipe.learn.rows.timeline import Timeline


def lay_out(endpoints: Sequence[Endpoint], calls: Sequence[Call], keys: Mapping[str, str]) -> Timeline:
    kinds = find_tables(find_sites(endpoints, keys), calls)
    for kind in kinds:
        find_entities(kind, calls)
    cutter = Cutter(calls)
    for kind in kinds:
        cutter.cut(kind, kind.sites)
        find_identifying(kind)
    find_references(kinds)
    relate(kinds, endpoints, cutter)
    find_lifetimes(kinds, endpoints, calls)
    return Timeline(kinds, calls)
