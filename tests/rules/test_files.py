"""Mistakes in a rules file, and the file in the pipeline and in a bundle."""

import json
import sys

import httpx
import pytest

import reapipe
from reapipe.serve.in_process import transport_of
from reapipe.training.evaluation.packing import pack, unpack
from tests.support.commands import invoke
from tests.support.ports import free_port
from tests.support.processes import call_tool, listening
from tests.support.ruled import GROSS, ruled_shop, write_rules, write_shop

TOOL = '@rules.tool("{}")\ndef rule({}): return {{}}\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def f(:\n", "4: It is not Python"),
        ("pass\nimport nowhere\n", "5: ModuleNotFoundError: No module named 'nowhere'"),
        ("more = reapipe.Rules()\n", " It makes 2 Rules."),
        ("@rules.tool\ndef f(call, state): pass\n", "4: TypeError: Name the tool"),
        (TOOL.format("get_itmes", "call, state"), "4: Unknown tool 'get_itmes'. Did you mean 'get_items'?"),
        (TOOL.format("get_items", "call"), "4: rule must take (call, state) or (call, state, learned)."),
        (TOOL.format("get_items", "call, state") * 2, "6: rule answers get_items already."),
        (TOOL.format("post_restock", "call, state, learned"), "4: post_restock is withheld"),
        (GROSS.replace('"gross"', '"gros"'), "4: Unknown column of items 'gros'. Did you mean 'gross'?"),
        (GROSS.replace('"items"', '"item"'), "4: Unknown table 'item'. Did you mean 'items'?"),
        (GROSS.replace('"gross"', '"id"'), "4: id is the key of items"),
        (GROSS.replace('row["price"]', 'row["name"]'), "6: in gross: TypeError"),
        (
            GROSS.replace("return", "row['price'] = 1; return"),
            "6: in gross: A column's rule cannot write, and nor can a checker.",
        ),
        ('@rules.tool("a", ["b"])\ndef f(call, state): pass\n', "4: TypeError: A name must be a str, and ['b'] is not"),
        ('rules.add_columns("items", [("a", 1)])\n', "4: TypeError: A name must be a str"),
        ('rules.table("items", key="id")\n', "4: There is a table 'items' already."),
        ('rules.table("a", key="id", references={"b": "shelfs"})\n', "4: Unknown table 'shelfs'. Did you mean"),
        ('rules.add_columns("items", ["name"])\n', "4: items has a column 'name' already."),
        ('@rules.route("GET /api/items/{key}")\ndef f(call, state): pass\n', "4: get_items_by_id has this route."),
        ('@rules.route("/api/a")\ndef f(call, state): pass\n', "4: Begin the route with its method"),
        ("@rules.start\ndef f(state):\n    state.recorded('get_item')\n", "6: in f: Unknown tool 'get_item'. Did you"),
    ],
)
def test_a_mistake_has_its_file_line_and_cause(tmp_path, text, message):
    done = invoke("build", write_shop(tmp_path), "--rules", write_rules(tmp_path, text), cwd=tmp_path, status=1)
    assert f"rules: configuration_invalid: rules.py:{message}" in done.stderr


def test_an_edit_rebuilds_the_bundle_without_learning_again(tmp_path):
    (folder := tmp_path / "pipelines").mkdir()
    write_shop(folder), write_rules(folder)
    (folder / "shop.toml").write_text('[[environment]]\ncapture = "shop.har"\nrules = "rules.py"\n')
    assert invoke("build", "shop", "--json", cwd=tmp_path).json["reproduction"]["reproduced"] == 12
    write_rules(folder, GROSS)
    built = invoke("build", "shop", "--json", cwd=tmp_path)
    assert built.ran == {"authenticate:shop", "verifier:shop", "bundle:shop"}
    assert built.json["reproduction"]["reproduced"] == 14
    assert invoke("build", "shop", cwd=tmp_path).ran == set()


def test_coverage_and_the_http_header_name_the_rules(tmp_path):
    shop = ruled_shop(tmp_path, GROSS, TOOL.format("post_restock", "call, state").replace("{}", '{"ok": True}'))
    report = invoke("coverage", "shop.har", "--rules", "rules.py", "--json", cwd=tmp_path).json
    tools = {tool["tool"]: (tool["source"], tool["rules"]) for tool in report["tools"]}
    assert tools["post_items"] == ("state", ["gross"])
    assert (tools["post_restock"], tools["get_shelves"]) == (("rule", ["rule"]), ("state", []))
    with httpx.Client(transport=transport_of(shop.start()), base_url="http://shop.test") as client:
        assert client.get("/api/items/1").headers["reapipe-source"] == "state; view=item; rules=gross"


def test_a_bundle_runs_its_rules_only_when_allowed(tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    write_rules(tmp_path, GROSS, f"open({str(ran)!r}, 'w').close()\n")
    invoke("build", write_shop(tmp_path), "out", "--rules", "rules.py", "--name", "shop", cwd=tmp_path)
    ran.unlink(), (tmp_path / "rules.py").unlink()
    for command in ("check", "coverage", "tasks", "explain", "report", "serve"):
        assert "--allow-rules" in invoke(command, "out", cwd=tmp_path, status=1).stderr
    with pytest.raises(reapipe.Refusal, match="allow_rules=True"):
        reapipe.load(tmp_path / "out")
    assert not ran.exists()

    assert json.loads((tmp_path / "out/envs/shop/options.json").read_text())["version"] == 2
    assert "REAPIPE_ALLOW_RULES=1" in (tmp_path / "out/envs/shop/Dockerfile").read_text()
    for command in ("coverage", "tasks", "explain", "report"):
        invoke(command, "out", "--allow-rules", cwd=tmp_path)
    assert "reproduces 14 of" in invoke("check", "out", "--allow-rules", cwd=tmp_path).stdout
    allowed = reapipe.load(tmp_path / "out", allow_rules=True)
    monkeypatch.setenv("REAPIPE_ALLOW_RULES", "1")
    for shop in (allowed, reapipe.load(tmp_path / "out"), unpack(pack(allowed))):
        assert shop.start().call("patch_items_by_id", {"id": 1, "body": {"price": 50}}).body["gross"] == 69


def test_what_a_rule_prints_stays_out_of_stdout(tmp_path):
    write_rules(tmp_path, GROSS.replace("    return", "    print('at', row['name'])\n    return"))
    done = invoke("check", write_shop(tmp_path), "--rules", "rules.py", "--json", cwd=tmp_path)
    assert (done.json["reproduction"]["reproduced"], "at pen" in done.stderr) == (14, True)


@pytest.mark.integration
def test_a_served_bundle_answers_by_its_rules_over_mcp(tmp_path):
    write_rules(tmp_path, GROSS)
    invoke("build", write_shop(tmp_path), "out", "--rules", "rules.py", cwd=tmp_path)
    port = free_port()
    with listening(
        [sys.executable, "-m", "reapipe", "serve", tmp_path / "out", "--allow-rules", "--port", str(port)], port
    ) as base:
        answer = call_tool(base, "get_items")
    assert ([item["gross"] for item in answer["body"]], answer["state"]["rules"]) == ([19, 39, 9], ["gross"])
