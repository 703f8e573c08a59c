"""Which tools depend on a decision, so that repair can try its runner-up on their calls alone."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reapipe.learn.rows.drafts import Endpoint
from reapipe.learn.rows.timeline import Timeline
from reapipe.learn.schema import Choice, Decision


class Footprint(NamedTuple):
    """What one tool has to do with the tables."""

    subjects: frozenset[str]
    """The tables whose rows it answers with or acts on, and its route's noun as `/noun`, since that may become one."""
    neighbours: frozenset[str]
    """The tables that its requests or its rows refer to."""
    shown: Counter[str]
    """How many rows of each table it shows, if it is a read."""
    cells: int
    """How many values of rows its recorded answers hold."""


def footprints(timeline: Timeline) -> dict[str, Footprint]:
    return {endpoint.tool.name: _footprint(endpoint) for endpoint in timeline.endpoints}


def dependants(tools: Mapping[str, Footprint], decision: Decision, choice: Choice) -> frozenset[str]:
    """The tools of the tables that a decision is about, with a list of each table that those refer to."""
    subjects = _union(tools[name].subjects for name in decision.tools)
    own = {name for name, tool in tools.items() if tool.subjects & subjects}
    neighbours = _union(tools[name].neighbours for name in own)
    if decision.aspect in ("references", "addresses"):
        neighbours |= {*choice[:1]}
    if decision.aspect == "formulas":
        own |= {name for name, tool in tools.items() if tool.neighbours & subjects}
    return frozenset({*decision.tools, *own, *(name for table in neighbours for name in _best_list(tools, table))})


def _best_list(tools: Mapping[str, Footprint], table: str) -> list[str]:
    """The read that shows most of a table's rows, and among those the least else."""
    showing = (name for name, tool in tools.items() if tool.shown[table])
    return sorted(showing, key=lambda name: (-tools[name].shown[table], tools[name].cells))[:1]


def _footprint(endpoint: Endpoint) -> Footprint:
    own = {location.table for location in endpoint.locations} or {each.table for each in endpoint.addressed[-1:]}
    others = {link.target for table in own for link in table.links.values()}
    others |= {binding.table for binding in endpoint.bindings}
    rows = {row for call in endpoint.calls for row in call.shown}
    return Footprint(
        frozenset({table.name for table in own} | {f"/{noun}" for noun in endpoint.nouns[:1]}),
        frozenset(table.name for table in others),
        Counter(row.table.name for row in rows if endpoint.reads),
        sum(len(each.location.columns) for call in endpoint.calls for each in call.observations),
    )


def _union(sets: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset().union(*sets)
