from random import Random

import pytest

from reapipe.engine import layers, state
from reapipe.engine.state import RowSet
from reapipe.model.values import IDENTITY, POSITION

LOOKUPS = {
    ((), ()): lambda row: True,
    (("size",), ("1",)): lambda row: row.get("size") in (1, "1"),
    (("size",), ("null",)): lambda row: row.get("size") is None,
    (("tags", "size"), ("a", "2")): lambda row: "a" in row["tags"] and row.get("size") == 2,
}


def changes(random, rows, position):
    """One insert, update or delete. An identity may come back, at a new position."""
    identity = str(random.randrange(90))
    if identity in rows and random.random() < 0.4:
        return {identity: None}
    row = {IDENTITY: identity, POSITION: rows[identity][POSITION] if identity in rows else position}
    row |= {"tags": random.choices("abc", k=random.randrange(4)), "number": f"N-{random.randrange(500)}"}
    return {identity: row | random.choice([{}, {"size": None}, {"size": 1}, {"size": "1"}, {"size": 2}])}


def check(rowset, rows):
    ordered = sorted(rows.values(), key=lambda row: row[POSITION])
    for lookup, holds in LOOKUPS.items():
        wanted = list(filter(holds, ordered))
        assert rowset.where(*lookup) == wanted
        assert rowset.count(*lookup) == len(wanted)
        assert rowset.highest("number", *lookup) == max((int(row["number"][2:]) for row in wanted), default=0)
    assert [rowset.get(str(number)) for number in range(90)] == [rows.get(str(number)) for number in range(90)]


@pytest.mark.parametrize(("seed", "most_changes", "growth"), [(0, 48, 16), (1, 2, 2), (2, 1, 3)])
def test_every_version_of_a_table_agrees_with_a_plain_dictionary(seed, most_changes, growth, monkeypatch):
    """Small limits give these few rows as many layers as a large table has."""
    monkeypatch.setattr(state, "_MOST_CHANGES", most_changes)
    monkeypatch.setattr(layers, "_GROWTH", growth)
    random, history = Random(seed), [(RowSet.of([]), {})]
    for position in range(500):
        rowset, rows = history[-1] if random.random() < 0.98 else random.choice(history[-20:])
        made = changes(random, rows, position)
        history.append((rowset.changed(made), {name: row for name, row in (rows | made).items() if row}))
        check(*history[-1])
    assert len({frozenset(rowset.layers()[0]) for rowset, _ in history}) > 3, "changes were never folded"
    for rowset, rows in history[::25]:
        check(rowset, rows)
        base, changed = rowset.layers()
        check(RowSet.of(base.values()).changed(changed), rows)
        last, last_rows = history[-1]
        differing = {(old or new)[IDENTITY] for old, new in last.differences(rowset)}
        assert differing == {name for name in rows | last_rows if rows.get(name) != last_rows.get(name)}
