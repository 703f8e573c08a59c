"""Every command, flag, route and import path that `surface.toml` lists still works."""

import asyncio
import importlib.util
import inspect
import json
import pkgutil
import re
import shutil
import sys
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters

import reapipe
from reapipe.capture import read_capture
from reapipe.compare import compare
from reapipe.training.tasks import task_from_episode
from tests.release.fixtures import SURFACE, lacking, read, solved
from tests.support.commands import doit, invoke
from tests.support.paths import ROOT
from tests.support.ports import free_port
from tests.support.processes import call_tool, run
from tests.support.serving import rpc, serving

TOKEN = "a-token-for-this-test"
ROUTES = SURFACE["routes"]


@pytest.mark.parametrize(("command", "flags"), SURFACE["commands"].items())
def test_a_command_keeps_its_flags(command, flags, tmp_path):
    options = invoke(command, "--help", cwd=tmp_path).stdout.partition("Options:")[2]
    offered = re.findall(r"(?:^  |, |/ )(--?[a-z][a-z-]*)", options, re.MULTILINE)
    assert set(flags.split()) - set(offered) == set()


@pytest.mark.parametrize(("line", "members"), SURFACE["json"].items(), ids=list(SURFACE["json"]))
def test_a_command_keeps_its_json_members(shop, line, members):
    printed = invoke(*line.split(), "--json", cwd=shop).json
    assert lacking(printed, members) == []
    assert printed["version"] == 1


@pytest.mark.parametrize("variables", SURFACE["doit"]["variables"], ids=["capture", "env"])
def test_an_old_dodo_file_keeps_its_tasks_and_variables(shop, variables):
    listed = doit("list", "--quiet", *variables.split(), cwd=shop).stdout
    assert set(SURFACE["doit"]["tasks"].split()) - set(listed.split()) == set()


def test_the_builder_keeps_its_tools_and_the_evidence_that_it_retained(shop):
    async def talk():
        command = StdioServerParameters(
            command=sys.executable, args=["-m", "reapipe", "mcp", "--cache", f"{shop}/cache"]
        )
        source = {"kind": "retained-evidence", "evidence_id": read(shop / "capture.json")["id"]}
        async with Client(command) as client:
            return await client.list_tools(), await client.call_tool("read_environment_coverage", {"source": source})

    listed, coverage = asyncio.run(talk())
    arguments = {tool.name: tool.input_schema["properties"] for tool in listed.tools}
    assert [name for tool, names in SURFACE["builder"].items() for name in lacking(arguments[tool], names)] == []
    assert not coverage.is_error and "post_items" in json.dumps(coverage.structured_content)


@pytest.fixture(scope="module")
def server(released):
    """`reapipe serve`, set up through its environment variables."""
    variables = {
        "MCP_HOST": "127.0.0.1",
        "MCP_PORT": str(port := free_port()),
        "ENVIRONMENT_NAME": "store",
        "REAPIPE_ADMIN_TOKEN": TOKEN,
        "REAPIPE_ALLOW_HOSTS": "shop.test",
        "REAPIPE_ALLOW_ORIGINS": "https://ui.shop.test",
        "REAPIPE_LOG_LEVEL": "info",
    }
    with serving(released / "shop/exam", "--http", variables=variables) as running:
        assert running.url == f"http://127.0.0.1:{port}"
        yield running


@pytest.fixture
def http(server):
    with httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("base", ["/", "/_reapipe/envs/store", "an episode's"])
def test_each_base_keeps_mcp_the_card_the_data_plane_and_the_application_s_routes(released, server, http, base):
    is_shared = base.startswith("/")
    started = http.post("/_reapipe/episodes/start", json={"episodes": [{}]}).json()["episodes"][0]
    url = server.url + base.rstrip("/") if is_shared else f"{server.url}/_reapipe/e/{started['id']}"

    def data(method, params=None):
        return http.post(f"{url}/agentenv", json=rpc(method, params)).json()["result"]

    assert lacking(http.get(f"{url}/.well-known/agent-env.json").json(), ROUTES["card"]) == []
    assert lacking(call_tool(url, "post_items", {"body": {"name": "nib"}}), ROUTES["result"]) == []
    written = data("data/get")
    assert data("data/reset") == {} and len(http.get(f"{url}/api/items").json()) == 2
    assert data("data/add", written) == {} and len(http.get(f"{url}/api/items").json()) == 3
    data("data/reset")
    assert http.get(f"{url}/api/items").headers["Reapipe-Source"].startswith("state; view=list")
    assert http.get(f"{url}/api/absent").status_code == 501


def test_the_episode_protocol_keeps_its_routes_and_members(released, http):
    overview = http.get("/_reapipe/environments").json()
    assert lacking(overview, ROUTES["environments"]) == [] and overview["version"] == 1
    asked = {"environment": "store", "count": 1, "seed": 0, "start": 7}
    assert [task["seed"] for task in http.post("/_reapipe/tasks", json=asked).json()["tasks"]] == [7]

    task = read(released / "shop/tasks.json")["tasks"][0]
    start = {"environment": "store", "seed": None, "task": task, "log": True, "count": 1}
    started = http.post("/_reapipe/episodes/start", json={"episodes": [start]}).json()
    assert lacking(started, ROUTES["start"]) == []
    (episode,) = started["episodes"]
    call_tool(episode["url"], "post_items", {"body": {"name": "nib"}})
    for action, members in ROUTES["episodes"].items():
        (reply,) = http.post(f"/_reapipe/episodes/{action}", json={"episodes": [episode["id"]]}).json()["episodes"]
        assert lacking(reply, members) == [], action

    closed = http.get(f"{episode['url']}/api/items")
    assert closed.status_code == 410 and lacking(closed.json(), ROUTES["error"]) == []


def test_the_server_keeps_its_headers(server, http):
    named = {"Reapipe-Episode": "mine", "Reapipe-Admin-Token": TOKEN, "Authorization": "Bearer the-application-s"}
    assert http.post("/api/items", json={"name": "nib"}, headers=named).status_code == 201
    assert [len(http.get("/api/items", headers=headers).json()) for headers in (named, {})] == [3, 2]
    assert http.get("/_reapipe/environments", headers={"Authorization": "Bearer other"}).status_code == 401
    allowed, others = {"Host": "shop.test", "Origin": "https://ui.shop.test"}, {"Host": "other.test"}
    assert [http.get("/api/items", headers=headers).status_code for headers in (allowed, others)] == [200, 421]


@pytest.mark.parametrize(("path", "parameters"), SURFACE["callables"].items(), ids=list(SURFACE["callables"]))
def test_an_import_path_keeps_its_parameters(path, parameters):
    in_order, _, keywords = (part.split() for part in parameters.partition("*"))
    signature = inspect.signature(pkgutil.resolve_name(path))
    assert list(signature.parameters)[: len(in_order)] == in_order
    signature.bind_partial(*in_order, **dict.fromkeys(keywords))


def test_the_exported_classes_keep_their_attributes(released):
    environment = reapipe.load(released / "shop/exam")
    task = environment.read_tasks(released / "shop/tasks.json")[0]
    episode = solved(environment, task)
    with pytest.raises(reapipe.Refusal) as refused:
        reapipe.load(released / "shop")
    (rollout,) = reapipe.rollouts(environment, [task], lambda episode, sample: None)
    found = [environment, episode, episode.diff()[0], episode.call("get_items"), episode.score(), task, rollout]

    for name, attributes in SURFACE["attributes"].items():
        (one,) = [one for one in (*found, refused.value) if isinstance(one, getattr(reapipe, name))]
        assert [attribute for attribute in attributes.split() if not hasattr(one, attribute)] == []
    tool = environment.tools[0]
    assert tool.name and tool.description and tool.input_schema and tool.annotations
    assert issubclass(reapipe.ServerError, Exception)


def test_the_functions_that_the_manual_calls_by_path_do_their_work(released):
    environment = reapipe.load(released / "shop/exam")
    report = compare(environment.served, {"own": read_capture(released / "shop/pipelines/shop.har")})
    assert [len(probe.steps) for probe in report.probes] == [14]
    episode = environment.start()
    episode.call("post_items", {"body": {"name": "nib"}})
    assert solved(environment, task_from_episode(episode, "Add a nib.")).score().reward == 1


@pytest.mark.parametrize(("module", "name"), SURFACE["adapters"].items())
def test_an_adapter_stays_at_its_path(module, name):
    assert name in Path(importlib.util.find_spec(module).origin).read_text(encoding="utf-8")


def test_pytest_keeps_its_fixtures_its_mark_and_its_setting(shop):
    (shop / "pytest.ini").write_text("[pytest]\nreapipe_source = exam\n")
    (shop / "test_shop.py").write_text(
        """
import httpx, pytest

def test_all_three_share_an_episode(reapipe_episode, reapipe_transport, reapipe_url):
    with httpx.Client(transport=reapipe_transport, base_url="https://shop.test") as client:
        client.post("/api/items", json={"name": "nib"})
    assert len(httpx.get(f"{reapipe_url}/api/items", trust_env=False).json()) == 3
    assert len(reapipe_episode.diff()) == 1

@pytest.mark.reapipe("exam/envs/shop", seed=3)
def test_the_mark(reapipe_episode):
    assert reapipe_episode.seed == 3
"""
    )
    assert "2 passed" in run(sys.executable, "-m", "pytest", "test_shop.py", cwd=shop)


def run_with_a_copy(path, script, folder, *flags):
    """What a script prints, beside a copy of one file and with no way to import reapipe or its other dependencies."""
    shutil.copy(ROOT / path, folder)
    barred = "import sys; sys.modules.update(dict.fromkeys(['reapipe', 'msgspec', 'orjson', 'pydantic', 'mcp']))"
    return run(sys.executable, *flags, "-c", f"{barred}\n{script}", cwd=folder).strip()


def test_the_client_works_when_it_is_copied_out_alone(server, tmp_path):
    script = f"""
import asyncio, client

async def main():
    async with client.Client({server.url!r}, {TOKEN!r}) as remote:
        (task,) = await remote.tasks(1, environment="store")
        (episode,) = await remote.start_many([{{"environment": "store", "task": task}}])
        assert episode.instruction == task["instruction"] and episode.mcp_url
        for step in task["solution"]:
            await episode.call(step["tool"], step.get("arguments"))
        await episode.call("submit_answer", {{"answer": task["expected"].get("answer")}})
        (score,) = await remote.score([episode])
        await remote.close([episode])
        try:
            await episode.score()
        except client.ServerError as error:
            print(score["reward"], error.reason)

asyncio.run(main())
"""
    assert run_with_a_copy("reapipe/training/client.py", script, tmp_path) == "1.0 closed"


def test_the_marking_works_when_it_is_copied_out_alone(released, tmp_path):
    environment, file = reapipe.load(released / "shop/exam"), released / "shop/tasks.json"
    states = [environment.start().dump(), solved(environment, environment.read_tasks(file)[0]).dump()]
    (tmp_path / "given.json").write_text(json.dumps([read(file)["tasks"][0]["expected"], *states]))
    script = """
import json
from marking import mark, tables_of
expected, start, final = json.load(open("given.json"))
print(*(mark(expected, tables_of(start), tables_of(end), None)["value"] for end in (start, final)))
"""
    assert run_with_a_copy("reapipe/training/tasks/marking.py", script, tmp_path, "-S") == "0.0 1.0"
