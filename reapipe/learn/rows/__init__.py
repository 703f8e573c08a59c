"""Find the rows in a capture, and what each held at each moment."""

from collections.abc import Sequence

from reapipe.learn.rows.cascades import find_cascades
from reapipe.learn.rows.cells import Cutter
from reapipe.learn.rows.deletes import find_deletes
from reapipe.learn.rows.drafts import Call, Endpoint
from reapipe.learn.rows.gaps.bridging import bridge_gaps
from reapipe.learn.rows.gaps.splitting import split_at_gaps
from reapipe.learn.rows.identities import find_entities
from reapipe.learn.rows.insertion import find_positions
from reapipe.learn.rows.inserts import find_inserts
from reapipe.learn.rows.inverses import complete_inverses, complete_memberships
from reapipe.learn.rows.locations import find_locations
from reapipe.learn.rows.read_marks import find_read_marks
from reapipe.learn.rows.reading import read_calls
from reapipe.learn.rows.references import find_identifying, find_numbers, find_references
from reapipe.learn.rows.relations import relate
from reapipe.learn.rows.reused_keys import split_orphans
from reapipe.learn.rows.tables import find_tables
from reapipe.learn.rows.timeline import Timeline
from reapipe.learn.rows.trees import find_tree
from reapipe.learn.schema import Decider
from reapipe.model import lexicon
from reapipe.model.exchange import Record
from reapipe.model.tools import Tool
from reapipe.model.values import primitives


def lay_out(records: Sequence[Record], tools: Sequence[Tool], decider: Decider) -> Timeline:
    """The method is only a hint: where a POST turns out to change nothing, start again with it as a read."""
    told = {tool.name: bool(choice) for tool in tools if (choice := decider.fixed("reads", tool.name)) is not None}
    timeline = _lay_out(*read_calls(records, tools, told), decider)
    names = (endpoint.tool.name for endpoint in timeline.endpoints if _only_reads(endpoint, timeline))
    if idle := {name: True for name in names if decider.affirms("reads", name, (name,), [name], likely=True)}:
        return _lay_out(*read_calls(records, tools, idle | told), decider)
    return timeline


def _only_reads(endpoint: Endpoint, timeline: Timeline) -> bool:
    def is_idle(call: Call) -> bool:
        shown = [observation.entity for observation in call.observations]
        moved = any(change.carried or change.entity in shown for change in timeline.changes.get(call, []))
        tells = len(primitives(call.answer)) > 2 and call.status == 200
        return tells and not moved and call not in timeline.born and call not in timeline.died

    def lists_old_rows(call: Call) -> bool:
        rows = [
            observation.entity
            for observation in call.observations
            if observation.location.listed and not observation.holder
        ]
        is_sent = any(change.carried and change.entity in rows for change in timeline.changes.get(call, []))
        return len(rows) > 1 and not is_sent and all(row.born is not call and row not in call.rows for row in rows)

    if endpoint.tool.method != "POST" or endpoint.reads or endpoint.says(lexicon.VERBS):
        return False
    if endpoint.declared_to_read is False or not (calls := endpoint.successes):
        return False
    if endpoint.tool.operation and all(map(_says_much, calls)) and _writes_say_little(timeline):
        return True
    acts = bool(endpoint.addressed) and not any(location.listed for location in endpoint.locations)
    return sum(map(lists_old_rows, calls)) > len(calls) / 2 or (not acts and all(map(is_idle, calls)))


def _says_much(call: Call) -> bool:
    """Whether a procedure answers with rows, or with a list that could hold some."""
    return bool(call.shown) or (isinstance(call.answer, dict) and call.answer.get("result") == [])


def _writes_say_little(timeline: Timeline) -> bool:
    """Whether the procedures that are named as writes answer with no more than a key or a word."""
    writes = [each for each in timeline.endpoints if not each.reads and each.says(lexicon.VERBS) and each.successes]
    return len(writes) > 2 and not any(call.shown for each in writes for call in each.successes)


def _lay_out(endpoints: Sequence[Endpoint], calls: Sequence[Call], decider: Decider) -> Timeline:
    tables = find_tables(find_locations(endpoints, calls, decider), calls, decider)
    find_entities(tables, calls, decider)
    cutter = Cutter(calls)
    for table in tables:
        cutter.cut(table, table.locations)
        find_identifying(table)
        find_tree(table)
    find_references(tables, decider)
    for table in tables:
        find_numbers(table)
    relate(tables, endpoints, cutter, decider)
    for call in calls:
        for row in dict.fromkeys(call.rows):
            row.named_by.append(call)
    split_at_gaps(tables, calls)
    for table in tables:
        complete_inverses(table)
        complete_memberships(table)
    find_deletes(endpoints, calls)
    split_orphans(tables, calls)
    find_inserts(tables, calls)
    bridges = bridge_gaps(tables, calls)
    find_cascades(tables, decider)
    for table in tables:
        find_positions(table, calls)
        find_read_marks(table, calls)
    return Timeline(tables, endpoints, calls, bridges)
