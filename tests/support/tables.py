"""The story of one small table, for a test to tell in its own dialect."""

import copy

NAMES = ["Anvil", "Bellows", "Chisel", "Drift", "File", "Gouge"]


def rows(first_id=1, names=NAMES):
    return [{"id": first_id + n, "name": name, "rack": "AB"[n % 2] * 3} for n, name in enumerate(names)]


def story(table):
    """Each step as its verb, the row's id, what was sent and the result. That of a missing row is None."""
    table, steps = {row["id"]: dict(row) for row in table}, []
    first, last = min(table), max(table)

    def step(verb, id=None, sent=None):
        if verb == "add":
            table[id] = {"id": id, **sent}
        if verb == "edit":
            table[id].update(sent)
        result = [*table.values()] if verb == "list" else table.pop(id) if verb == "remove" else table.get(id)
        steps.append(copy.deepcopy((verb, None if verb == "add" else id, sent, result)))

    step("list")
    for id in (first, first + 2, last + 70):
        step("get", id)
    for verb, id, sent in (
        ("add", last + 1, {"name": f"Hammer {first}", "rack": "BBB"}),
        ("add", last + 2, {"name": f"Iron {first}", "rack": "AAA"}),
        ("edit", first + 1, {"name": "Jig"}),
        ("edit", first + 2, {"name": "Knife", "rack": "BBB"}),
        ("remove", first + 3, None),
        ("remove", last + 1, None),
    ):
        step(verb, id, sent)
        step("get", id)
        step("list")
    return steps
