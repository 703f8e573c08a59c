"""How fast a bundle is served, beside servers that do next to nothing."""

import json
import re
import subprocess
import sys
import time
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from statistics import median

from reapipe.episodes.loading import load_bundle
from reapipe.episodes.recent import MOST_RESULTS
from reapipe.model.exchange import Request
from tests.benchmarks.figures import Figure, in_turns
from tests.benchmarks.wire import client_of
from tests.benchmarks.workbench import ISSUE, REAPIPE, gitea_bundle, gitea_har, new_folder, peers
from tests.support.ports import free_port

ROUNDS = 15
SDK = "the SDK"
MITMDUMP = "import uvloop; uvloop.install(); from mitmproxy.tools.main import mitmdump; mitmdump()"
INITIALIZE = {
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}},
}


def mcp():
    with (
        _ours() as ours,
        _ours() as crowded,
        _constant("sdk", _result()) as sdk,
        _constant("starlette", ours.send(ours.request("/mcp", _call()))) as bare,
    ):
        calls = [(client, [client.request("/mcp", _call())]) for client in (ours, sdk, bare)]
        calls.append((crowded, [crowded.request("/mcp", _call(path)) for path in _add_copies(crowded)]))
        sizes = [len(client.send(call)) for client, requests in calls for call in requests]
        assert max(sizes) - min(sizes) < sizes[0] / 50, sizes
        rate, sdk_rate, bare_rate, new_rate = _rates(calls)
    return [
        Figure("`tools/call` of an issue, repeated", "calls/s", rate, sdk_rate, SDK, at_least=2),
        Figure("`tools/call` of an issue, repeated", "calls/s", rate, bare_rate, "a Starlette route", at_least=0.8),
        Figure(
            "`tools/call` of another issue each time", "calls/s", new_rate, bare_rate, "a Starlette route", at_least=0.8
        ),
    ]


def http():
    with _ours("--http") as ours:
        body = ours.send(ours.request(ISSUE))
        with _constant("starlette", body) as bare, _replaying(bare.port) as replay:
            calls = [(client, [client.request(ISSUE)]) for client in (ours, bare, replay)]
            assert {json.loads(client.send(call))["id"] for client, [call] in calls} == {json.loads(body)["id"]}
            rate, bare_rate, replay_rate = _rates(calls)
    return [
        Figure("`--http` read of an issue", "calls/s", rate, bare_rate, "a Starlette route", at_least=0.65),
        Figure("`--http` read of an issue", "calls/s", rate, replay_rate, "mitmproxy's replay", at_least=3),
    ]


def start():
    """From the start of the process, through the handshake and the list of tools, to the first call's answer."""

    def first_answer(started):
        with started() as client:
            for message in (INITIALIZE, {"method": "tools/list"}, _call()):
                assert "result" in json.loads(client.send(client.request("/mcp", message)))
            seconds = time.perf_counter() - client.began
            return seconds, int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(client.pid)])) / 1024

    runs = in_turns(10, partial(first_answer, _ours), partial(first_answer, partial(_constant, "sdk", _result())))
    seconds, memory = ([median(run[figure] for run in side) for side in runs] for figure in (0, 1))
    return [
        Figure("First MCP answer from a bundle", "s", *seconds, SDK, at_most=1.3),
        Figure("Idle memory", "MiB", *memory, SDK, at_most=1.3),
    ]


def _rates(calls):
    return [median(rates) for rates in in_turns(ROUNDS, *(partial(client.rate, cycle(sent)) for client, sent in calls))]


def _add_copies(client):
    """Add more copies of the issue than a server remembers results, and give their paths."""

    def data(method, **params):
        return json.loads(client.send(client.request("/agentenv", {"method": method, "params": params})))["result"]

    (part,), (issues, _, number) = data("data/get")["parts"], ISSUE.rpartition("/")
    entities, numbers = part["data"]["rea_state"]["entities"], range(1000, 1000 + 2 * MOST_RESULTS)
    issue = next(one for one in entities if one["collection"] == issues and one["fields"]["number"] == int(number))
    del issue["record_ordinals"]
    entities += (issue | {"id": str(n), "fields": issue["fields"] | {"id": n, "number": n}} for n in numbers)
    data("data/add", parts=[part])
    return [f"{issues}/{n}" for n in numbers]


@cache
def _catalog():
    return load_bundle(gitea_bundle()).catalog


def _call(path=ISSUE):
    name, arguments = _catalog().arguments(Request("GET", path))
    return {"method": "tools/call", "params": {"name": name, "arguments": arguments}}


@cache
def _result():
    """Our own answer, which the SDK's server then gives as its constant."""
    with _ours() as client:
        result = json.loads(client.send(client.request("/mcp", _call())))["result"]
    assert (result["structuredContent"]["status"], result["structuredContent"]["state"]["source"]) == (200, "state")
    return json.dumps(result).encode()


def _ours(*flags):
    return client_of([*REAPIPE, "serve", gitea_bundle(), "--port", port := free_port(), *flags], port)


def _constant(kind, content):
    (file := new_folder() / "constant").write_bytes(content)
    return client_of([sys.executable, Path(__file__).with_name("peers.py"), kind, file, port := free_port()], port)


def _replaying(upstream):
    """mitmproxy needs an upstream, so it gets our own Starlette server. It forwards nothing: a miss is killed."""
    folder, origin, port = new_folder(), f"http://127.0.0.1:{upstream}", free_port()
    har = json.loads(re.sub(r"127\.0\.0\.1:\d+", f"127.0.0.1:{upstream}", gitea_har().read_text()))
    for response in (entry["response"] for entry in har["log"]["entries"]):
        length = len(response["content"].get("text", "").encode())  # Otherwise it would close each connection.
        headers = {"content-type": "application/json; charset=utf-8", "content-length": str(length)}
        response["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
    (folder / "replay.har").write_text(json.dumps(har))
    settings = {"server_replay_reuse": "true", "server_replay_extra": "kill", "connection_strategy": "lazy"}
    flags = [f"--set={name}={value}" for name, value in (settings | {"confdir": folder}).items()]
    flags += ["-q", "-S", folder / "replay.har", "--mode", f"reverse:{origin}@127.0.0.1:{port}"]
    return client_of([peers() / "python", "-W", "ignore", "-c", MITMDUMP, *flags], port)
