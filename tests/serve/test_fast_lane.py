"""Whatever the fast lane answers, the SDK would have answered alike."""

import copy
import json
import random

import pytest

from reapipe.serve import fast_lane
from tests.support.serving import MCP_HEADERS, client_of, rpc

pytestmark = pytest.mark.anyio

ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {"roots": {"listChanged": True}, "sampling": {}},
}
CALLS = [
    {"name": "get_items"},
    {"name": "get_items_by_id", "arguments": {"id": 2}},
    {"name": "get_items_by_id", "arguments": {"id": 2**70, "select": "/name"}},
    {"name": "get_items", "arguments": {"misspelt": None}},
    {"name": "post_items", "arguments": {"body": {"name": 'é"\n\U0001f600', "n": 1.5}}},
]
ODD_VALUES = [None, True, 0, -1, 1.0, 1.5, 10**30, "", "2.0", "get_items", "2026-07-28", "\ud800", [], {}, {"a": None}]
ODD_VALUES += [float("nan"), json.loads("[" * 230 + "]" * 230)]
ODD_NAMES = [
    "extra",
    "cursor",
    "_meta",
    "task",
    "progressToken",
    "arguments",
    "id",
    "result",
    "agentenv.io/role",
    *ENVELOPE,
]
ODD_HEADERS = {
    "accept": ["*/*", "application/json", "text/event-stream", "text/html"],
    "content-type": ["text/plain", "application/json; charset=utf-8"],
    "mcp-protocol-version": ["2024-11-05", "2025-06-18", "2026-07-28", "1999-01-01"],
    "mcp-method": ["tools/list", "tools/call"],
    "mcp-name": ["get_items", "other"],
    "mcp-session-id": ["stale"],
    "mcp-param-id": ["3"],
}


def well_formed():
    yield {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, MCP_HEADERS
    yield rpc("tools/list"), MCP_HEADERS | {"mcp-protocol-version": "2025-11-25"}
    routing = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/list"}
    yield rpc("tools/list", {"_meta": ENVELOPE}), MCP_HEADERS | routing
    for params in CALLS:
        yield rpc("tools/call", params), MCP_HEADERS
        gateway = {"_meta": {"agentenv.io/role": "agent", "agentenv.io/session": "s", "progressToken": 1}}
        yield rpc("tools/call", params | gateway, "é"), MCP_HEADERS | {"mcp-protocol-version": "2025-11-25"}
        routing = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": params["name"]}
        yield rpc("tools/call", params | {"_meta": ENVELOPE}, 10**30), MCP_HEADERS | routing


def objects_in(value):
    if isinstance(value, dict):
        yield value
        for member in value.values():
            yield from objects_in(member)


def mutated(chance, message, headers):
    message, headers = copy.deepcopy(message), list(headers.items())
    target = chance.choice(list(objects_in(message)))
    name = chance.choice([*target, chance.choice(ODD_NAMES)])
    header = chance.choice(list(ODD_HEADERS))
    match chance.randrange(7):
        case 0:
            target.pop(name, None)
        case 1:
            headers = [pair for pair in headers if pair[0] != header]
        case 2:
            headers = list((dict(headers) | {header: chance.choice(ODD_HEADERS[header])}).items())
        case 3:
            headers.insert(0, (header, chance.choice(ODD_HEADERS[header])))
        case _:
            target[name] = chance.choice(ODD_VALUES)
    content = json.dumps(message).encode()
    return content[: chance.randrange(len(content))] if chance.random() < 0.03 else content, headers


@pytest.fixture
def both_ways(shop, monkeypatch):
    """Send a request with the lane open and with it shut, check that nothing differs, and say if the lane took it."""
    lane = fast_lane.answer

    async def send(content, headers):
        taken, outcomes = [], []

        def watched(*arguments):
            taken.append(lane(*arguments))
            return taken[-1]

        for answer in (watched, lambda *_: None):
            monkeypatch.setattr(fast_lane, "answer", answer)
            episode = shop.environment.start()
            async with client_of(shop, episode=episode) as client:
                reply = await client.post("/mcp", content=content, headers=headers)
            body = reply.json() if reply.content.startswith(b"{") else reply.content
            outcomes.append((reply.status_code, reply.headers.get("content-type"), body, episode.dump()))
            assert reply.status_code < 500, content
            if not taken[0]:
                return False
        assert outcomes[0] == outcomes[1], (content, headers)
        assert outcomes[0][2]["result"].get("structuredContent", {}).get("error") != "internal-error", content
        return True

    return send


async def test_the_calls_that_clients_make_take_the_lane(both_ways):
    for message, headers in well_formed():
        assert await both_ways(json.dumps(message).encode(), headers)


async def test_fuzzed_calls_get_the_sdk_s_answer(both_ways):
    chance, seeds = random.Random(2), list(well_formed())
    taken = [await both_ways(*mutated(chance, *chance.choice(seeds))) for _ in range(700)]
    assert 100 < sum(taken) < 600
