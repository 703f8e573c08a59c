"""A bundle of the release keeps its tools and its answers, and a rebuilt capture keeps its tools' names."""

import re
import sys

import httpx
import pytest

import reapipe
from tests.release.fixtures import EXAMPLES, TOOLS, differing, read
from tests.support.commands import invoke
from tests.support.paths import capture_of
from tests.support.ports import free_port
from tests.support.processes import call_tool, listening
from tests.support.serving import rpc


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_old_bundle_keeps_its_tools(old_bundle, example):
    assert [tool.name for tool in old_bundle(example).tools] == TOOLS[example]["served"]


@pytest.mark.parametrize("recording", ["capture", "probe-reads", "probe-writes", "probe-errors"])
@pytest.mark.parametrize("example", EXAMPLES)
def test_an_old_bundle_keeps_its_answers(released, old_bundle, example, recording):
    answers = read(released / "examples" / example / "answers.json")[recording]
    assert differing(old_bundle(example).start(), answers) == []


def test_an_old_bundle_still_recalls_a_value_by_the_hash_of_a_body(released, old_bundle):
    folder = released / "examples/mailpit"
    assert '"fingerprint"' in (folder / "bundle/envs/mailpit/state.json").read_text(encoding="utf-8")

    def size_after(arguments):
        episode = old_bundle("mailpit").start()
        episode.call("post_send", arguments)
        return episode.diff()[0].after["Size"]

    calls = read(folder / "answers.json")["capture"]
    sent = [arguments for tool, arguments, answer in calls if tool == "post_send" and answer["status"] == 200]
    others = [{"body": arguments["body"] | {"Subject": "Never recorded"}} for arguments in sent]
    assert len(set(map(size_after, sent))) > 1
    assert len(set(map(size_after, others))) == 1


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.integration
def test_a_rebuilt_capture_keeps_the_names_of_its_tools(rebuilt, example, tmp_path):
    assert set(TOOLS[example]["served"]) - {tool.name for tool in rebuilt(example).tools} == set()
    manifest = invoke("manifest", capture_of(example), "--json", cwd=tmp_path).json["result"]
    assert set(TOOLS[example]["all"]) - {tool["name"] for tool in manifest["tools"]} == set()


@pytest.mark.parametrize("command", ["coverage", "explain", "report", "tasks"])
def test_the_commands_read_an_old_bundle(released, command, tmp_path):
    done = invoke(command, released / "examples/mailpit/bundle", cwd=tmp_path)
    shown = (tmp_path / "report.html").read_text(encoding="utf-8") if command == "report" else done.stdout
    assert "message" in shown


def test_an_old_bundle_is_compared_with_a_probe(released, tmp_path):
    probe = capture_of("mailpit").with_name("probe-reads.har.gz")
    invoke("compare", released / "examples/mailpit/bundle", "--probe", probe, "--at-least", 90, cwd=tmp_path)


def test_a_build_replaces_an_old_bundle_that_nobody_changed(shop):
    (shop / "build").mkdir()
    (shop / "exam").rename(shop / "build/shop")
    invoke("build", "shop", cwd=shop)
    assert not (shop / "build/shop/evals").exists()
    assert reapipe.load(shop / "build/shop").start().call("get_items").status == 200


def test_the_command_of_an_old_image_runs_and_scores_an_old_agent_task(shop):
    dockerfile = (shop / "exam/envs/shop/Dockerfile").read_text(encoding="utf-8")
    (module,) = re.findall(r'CMD \["python", "-m", "(.+)", "/env"\]', dockerfile)
    seed = read(min((shop / "exam/artifacts").glob("seed-*/*.json")))
    task, port = seed["reapipe_task"], free_port()

    with listening([sys.executable, "-m", module, shop / "exam/envs/shop"], port, env={"MCP_PORT": port}) as base:
        add = rpc("data/add", {"parts": [{"kind": "data", "data": seed}]})
        assert httpx.post(f"{base}/agentenv", json=add, trust_env=False).json()["result"] == {}
        for step in task["solution"]:
            call_tool(base, step["tool"], step.get("arguments"))
        call_tool(base, "submit_answer", {"answer": task["expected"].get("answer")})
        got = httpx.post(f"{base}/agentenv", json=rpc("data/get"), trust_env=False).json()
    assert got["result"]["parts"][0]["data"]["reapipe_score"]["reward"] == 1
