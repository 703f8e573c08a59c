"""`reapipe check` while a user corrects a copy."""

import signal
from itertools import takewhile

from tests.support.commands import finish, invoke, start
from tests.support.ruled import GROSS, write_rules, write_shop

CHECK = ("check", "shop.har", "--rules", "rules.py", "--cache", "cache")
NO_SHELVES = '@rules.tool("get_shelves")\ndef no_shelves(call, state):\n    return []\n'


def test_each_check_says_what_the_last_edit_fixed_and_broke(tmp_path):
    write_shop(tmp_path), write_rules(tmp_path, GROSS)
    assert "edit" not in invoke("check", "shop.har", "--json", cwd=tmp_path).json
    assert "Your files fixed 2 calls (records 5-6), and broke 0 calls." in invoke(*CHECK, cwd=tmp_path).stdout
    write_rules(tmp_path, "def (")
    invoke(*CHECK, cwd=tmp_path, status=1)
    write_rules(tmp_path, GROSS, NO_SHELVES.replace("get_shelves", "get_items_by_id"))
    for _ in range(2):
        done = invoke(*CHECK, cwd=tmp_path)
        assert "The last edit fixed 0 calls, and broke 4 calls (records 2, 8, 10, 13)." in done.stdout
        assert "fault       the answer is that of the rule no_shelves" in done.stdout
        assert not done.ran
    write_rules(tmp_path, GROSS)
    edit = invoke(*CHECK, "--json", cwd=tmp_path).json["edit"]
    assert edit == {"since": "last-check", "fixed": [2, 8, 10, 13], "broke": []}


def test_the_cause_of_a_broken_call_comes_first(tmp_path):
    write_shop(tmp_path), write_rules(tmp_path, NO_SHELVES.replace("get_shelves", "delete_*"))
    causes = invoke(*CHECK, "--json", cwd=tmp_path).json["causes"]
    assert [cause["tools"] for cause in causes] == [["delete_items_by_id"], ["post_items"], ["post_restock"]]


def test_a_wrong_cell_is_blamed_on_the_rule_that_wrote_it(tmp_path):
    rule = """
    @rules.tool("patch_items_by_id")
    def rename(call, state, learned):
        reply = learned(call)
        state["items"].get(call.path["id"])["price"] = 0
        return reply
    """
    write_shop(tmp_path), write_rules(tmp_path, rule)
    assert "#7 PATCH /api/items/1: the rule rename wrote a wrong items.price" in invoke(*CHECK, cwd=tmp_path).stdout


def test_a_record_is_shown_in_full(tmp_path):
    write_shop(tmp_path), write_rules(tmp_path, GROSS)
    made, withheld = invoke(*CHECK, "--record", 5, "--record", 14, cwd=tmp_path).json
    assert (made["call"]["body"]["name"], made["environment"]["rules"]) == ("cap", ["gross"])
    assert (withheld["application"]["body"], withheld["environment"]) == ({"ok": True}, None)
    assert (
        "Record 99 is no judged call. The nearest is 15."
        in invoke(*CHECK, "--record", 99, cwd=tmp_path, status=1).stderr
    )


def test_watching_checks_after_each_save_and_outlives_a_mistake(tmp_path):
    write_shop(tmp_path), write_rules(tmp_path)
    process = start("reapipe", *CHECK, "--watch", cwd=tmp_path)

    def until_it_waits():
        return "".join(takewhile(lambda line: not line.startswith("Waiting"), process.stderr))

    try:
        until_it_waits()
        write_rules(tmp_path, "def (")
        assert "rules.py:4: It is not Python" in until_it_waits()
        (tmp_path / "new").mkdir()
        write_rules(tmp_path / "new", GROSS).replace(tmp_path / "rules.py")
        until_it_waits()
    finally:
        process.send_signal(signal.SIGINT)
    assert "The last edit fixed 2 calls" in finish(process).checked(130).stdout
