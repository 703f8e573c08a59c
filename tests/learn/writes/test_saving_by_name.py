"""A write that makes a row or changes the one of that name, and mostly makes one."""

import pytest

from tests.support.tapes import named

NEW = ("Cleo Park", "Dev Rao", "Eli Stone", "Fay Wong", "Gus Hale", "Hal Reed", "Ida Moss")


@pytest.mark.parametrize("last", ["Jo Birch", ""])
def test_one_call_among_many_shows_that_a_name_is_saved_over(tape, last):
    rows = {row["name"]: row for row in named("Ana Diaz", "Bo Lund", group=["work", "home"])}
    tape("POST", "/rpc/contacts.list", {"contacts": list(rows.values())}, sent={})
    tape("POST", "/rpc/contacts.info", {"contact": rows["Ana Diaz"]}, sent={"id": 1})
    for place, name in enumerate((*NEW, NEW[0], last)):
        sent = {"name": name, "group": ("club", "gym")[place % 2]}
        rows[name] = {"id": len(rows) + 1} | rows.get(name, {}) | sent
        tape("POST", "/rpc/contacts.save", {"contact": rows[name]}, sent=sent)
        tape("POST", "/rpc/contacts.info", {"contact": rows[name]}, sent={"id": rows[name]["id"]})
    call = tape.learn()

    assert len(call("POST", "/rpc/contacts.list", {})[1]["contacts"]) == 2
    assert call("POST", "/rpc/contacts.save", {"name": "Bo Lund", "group": "gym"})[1]["contact"]["id"] == 2
    assert call("POST", "/rpc/contacts.save", {"name": "Kit Vale", "group": "gym"})[1]["contact"]["id"] == 3
