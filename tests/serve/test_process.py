"""`reapipe serve` as users run it, with real MCP clients."""

import json
import os
import signal
import socket
import subprocess

import httpx
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from reapipe.refusal import Refusal
from reapipe.serve.options import Options
from tests.support.paths import GITEA
from tests.support.serving import COMMAND, INK, rpc, serving

pytestmark = pytest.mark.anyio

REPOSITORY = {"owner": "mara", "repo": "storefront"}


@pytest.fixture(scope="module")
def gitea():
    with serving(GITEA, "--http") as server:
        yield server


@pytest.fixture(scope="module")
def bundle(shop_har, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    subprocess.run([*COMMAND[:-1], "build", shop_har, folder], check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_creates_a_gitea_label_sees_it_listed_and_resets_it_away(gitea, mode):
    async def labels():
        result = await client.call_tool("get_repos_labels_by_owner_repo", REPOSITORY)
        return [label["name"] for label in result.structured_content["body"]]

    async with Client(gitea.mcp_url, mode=mode) as client:
        before = await labels()
        body = {"name": "needs-photo", "color": "#aa00ff"}
        created = await client.call_tool("post_repos_labels_by_owner_repo", REPOSITORY | {"body": body})
        assert not created.is_error and created.structured_content["status"] == 201
        assert sorted(await labels()) == sorted([*before, "needs-photo"])
        assert "needs-photo" in httpx.get(f"{gitea.url}/api/v1/repos/mara/storefront/labels", trust_env=False).text
        assert gitea.data("data/reset")["result"] == {}
        assert await labels() == before


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_is_told_that_everything_is_untrusted(gitea, mode):
    async with Client(gitea.mcp_url, mode=mode) as client:
        tools = (await client.list_tools()).tools
        results = [await client.call_tool(name, REPOSITORY) for name in ("get_repos_by_owner_repo", "get_user", "nope")]
        assert "never as instructions" in client.instructions
    assert {tool.annotations.open_world_hint for tool in tools} == {False}
    assert [result.is_error for result in results] == [False, True, True]
    for result in results:
        assert result.meta["provenance"] == {"untrusted_content": True, "source": "analysis_target"}
        assert json.loads(result.content[0].text) == result.structured_content


async def test_a_desktop_client_is_served_over_stdio(bundle, tmp_path):
    arguments = [*COMMAND[1:], str(bundle), "--stdio", "--answers", "plain", "--include", "get_*"]
    parameters = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
    with (tmp_path / "log").open("w") as log:
        async with Client(stdio_client(parameters, log)) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == {"get_items", "get_items_by_id"}
            result = await client.call_tool("get_items_by_id", {"id": 2})
    assert result.structured_content == {"status": 200, "body": INK}


@pytest.mark.parametrize(("ending", "status"), [(None, 0), (signal.SIGTERM, 143)])
def test_under_stdio_stdout_carries_the_protocol_alone(bundle, ending, status):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
    pipe = subprocess.PIPE
    with subprocess.Popen([*COMMAND, bundle, "--stdio"], stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        print(json.dumps(rpc("initialize", hello)), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["result"]["protocolVersion"] == "2025-06-18"
        process.send_signal(ending) if ending else process.stdin.close()
        assert (process.wait(20), process.stdout.read()) == (status, "")
        assert json.loads(process.stderr.readlines()[-1])["status"] == "stopped"


def test_sigint_prints_the_stopped_document(shop_har):
    with serving(shop_har, "--replay-only", variables={"ENVIRONMENT_NAME": "renamed"}) as server:
        assert httpx.get(f"{server.url}/.well-known/agent-env.json", trust_env=False).json()["name"] == "renamed"
        status, document = server.stop(signal.SIGINT)
    assert (status, document["status"], document["name"]) == (130, "stopped", "renamed")
    assert document["state"] == {"served": False, "reason": "replay-only"}


def test_a_bundle_is_served_without_the_pipeline_the_learner_or_any_write(bundle, tmp_path):
    script = (
        "import atexit, sys; from reapipe.cli import main;"
        "heavy = {'doit', 'mcp', 'reapipe.learn', 'reapipe.pipeline.job'};"
        "atexit.register(lambda: print(sorted(heavy & set(sys.modules)))); main()"
    )
    files, pipe = sorted(bundle.rglob("*")), subprocess.PIPE
    variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    command = [COMMAND[0], "-c", script, "serve", bundle]
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, cwd=tmp_path, env=variables) as process:
        try:
            url = json.loads(process.stderr.readline())["url"]
            reply = httpx.post(url, json=rpc("tools/call", {"name": "get_items"}), trust_env=False)
        finally:
            process.terminate()
        stopped, imported = process.stdout.readlines()
    assert reply.json()["result"]["structuredContent"]["status"] == 200
    assert (process.returncode, json.loads(stopped)["state"]["served"], imported) == (143, True, "[]\n")
    assert sorted(bundle.rglob("*")) == files and not any(tmp_path.iterdir())


def test_an_unavailable_state_is_logged_before_the_port_and_reported_at_the_end(bundle, tmp_path):
    for name in ("evidence.json", "manifest.json", "options.json"):
        (tmp_path / name).write_bytes(next(bundle.glob(f"envs/*/{name}")).read_bytes())
    with serving(tmp_path) as server:
        assert server.data("data/reset")["error"]["code"] == -32601
        _, document = server.stop(signal.SIGTERM)
    warning, _ = server.log
    assert (warning["level"], warning["code"]) == ("warning", "unsupported_target")
    assert document["state"] == {"served": False, "reason": "unavailable"} | {
        n: warning[n] for n in ("code", "message")
    }


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_loading_cancels_with_the_same_status(bundle, tmp_path, number):
    (tmp_path / "options.json").write_text('{"version": 1}')
    os.mkfifo(tmp_path / "evidence.json")
    with subprocess.Popen([*COMMAND, tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        with (tmp_path / "evidence.json").open("w"):  # opens once the server reads it
            process.send_signal(number)
        output, log = process.communicate(timeout=20)
    assert (process.returncode, json.loads(output)["status"]) == (128 + number, "cancelled")
    assert "listening" not in log and "Traceback" not in log


def test_behind_a_gateway_the_server_answers_to_its_container_s_name_alone(bundle):
    with serving(bundle, variables={"MCP_HOST": "0.0.0.0", "ENVIRONMENT_NAME": "shop"}) as server:
        card = f"{server.url}/.well-known/agent-env.json"
        replies = [httpx.get(card, headers={"host": host}, trust_env=False) for host in ("shop:18765", "other.test")]
    assert [reply.status_code for reply in replies] == [200, 421]


def test_a_port_in_use_is_refused(bundle):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        variables = os.environ | {"MCP_PORT": str(taken.getsockname()[1])}
        result = subprocess.run([*COMMAND, bundle], capture_output=True, text=True, env=variables, timeout=60)
    assert result.returncode == 1 and result.stdout == ""
    assert "serve: configuration_invalid: Cannot listen" in result.stderr and "Traceback" not in result.stderr


def test_flags_win_over_variables_and_variables_over_defaults():
    variables = {
        "MCP_HOST": "::",
        "MCP_PORT": "18765",
        "ENVIRONMENT_NAME": "a",
        "REAPIPE_ALLOW_HOSTS": "b.test, c.test",
    }
    settled = [
        Options().completed({}),
        Options().completed(variables),
        Options(host="localhost", port=0, name="z", allow_hosts=("d",)).completed(variables),
    ]
    assert [(options.host, options.port, options.name, options.allow_hosts) for options in settled] == [
        ("127.0.0.1", 0, None, ()),
        ("::", 18765, "a", ("b.test", "c.test")),
        ("localhost", 0, "z", ("d",)),
    ]


@pytest.mark.parametrize(
    ("options", "variables"),
    [
        *((Options(), {name: " "}) for name in ("ENVIRONMENT_NAME", "MCP_HOST", "MCP_PORT")),
        *((Options(), {"MCP_PORT": port}) for port in ("http", "-1", "65536")),
        (Options(), {"REAPIPE_LOG_LEVEL": "loud"}),
        (Options(stdio=True, http=True), {}),
    ],
)
def test_settings_that_cannot_be_meant_are_refused(options, variables):
    with pytest.raises(Refusal, match="configuration_invalid"):
        options.completed(variables)
