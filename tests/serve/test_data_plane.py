"""`/agentenv`: JSON-RPC, what `data/add` takes, and the response budget."""

import base64
import copy
import json
import os
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from reapipe import limits
from tests.support.serving import INK, PEN, client_of, rpc

pytestmark = pytest.mark.anyio


@pytest.fixture
async def client(shop):
    async with client_of(shop, http=True) as client:
        yield client


@pytest.fixture
def edited(shop):
    """The shop's state, in which the pen is a quill."""
    return json.loads(json.dumps(shop.environment.start().dump()).replace('"pen"', '"quill"'))


async def send(client, message):
    reply = await client.post("/agentenv", json=message)
    assert reply.status_code == 200
    return reply.json()


async def first_name(client):
    return (await client.get("/api/items/1")).json()["name"]


def add(part, id=1):
    return rpc("data/add", {"parts": [part]}, id)


def file(**members):
    return {"kind": "file", "file": members}


async def test_get_add_and_reset(client, edited):
    (part,) = (await send(client, rpc("data/get")))["result"]["parts"]
    assert part["kind"] == "data" and [row["fields"] for row in part["data"]["rea_state"]["entities"]] == [PEN, INK]
    assert await send(client, add({"kind": "data", "data": edited}, "a")) == {"jsonrpc": "2.0", "id": "a", "result": {}}
    assert await first_name(client) == "quill"
    assert (await send(client, rpc("data/reset")))["result"] == {}
    assert await first_name(client) == "pen"
    assert (await send(client, add(part)))["result"] == {}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("how", ["bytes", "uri", "localhost"])
async def test_a_state_arrives_as_a_file(client, edited, tmp_path, how, encoding):
    path = tmp_path / "a state é.json"
    path.write_text(json.dumps(edited, indent=1), encoding=encoding, newline="\r\n")
    source = {
        "bytes": {"bytes": base64.encodebytes(path.read_bytes()).decode()},
        "uri": {"uri": path.as_uri()},
        "localhost": {"uri": path.as_uri().replace("file://", "file://localhost")},
    }[how]
    part = file(**source, mimeType="application/json", name="state.json") | {"metadata": {}}
    assert (await send(client, add(part)))["result"] == {}
    assert await first_name(client) == "quill"


@pytest.mark.parametrize(
    "parts",
    [
        *(None, [], [{}], ["private"], [{"kind": "text", "text": "private"}], [{"kind": "data"}]),
        [{"kind": "data", "data": {}}] * 2,
        *([file()], [file(bytes="e30=", uri="file:///private")], [file(bytes="e30=", mimeType="text/private")]),
        *([file(bytes="private!")], [file(bytes=base64.b64encode(b"private").decode())]),
        *([file(uri=uri)] for uri in ("private", "file:private", "file:///private%00", "https://", "https://[private")),
        [file(uri="http://127.0.0.1/private")],
    ],
)
async def test_anything_else_is_invalid_params_and_is_not_echoed(client, parts):
    reply = await send(client, rpc("data/add", {"parts": parts}))
    assert reply["error"]["code"] == -32602 and "private" not in json.dumps(reply)


@pytest.mark.parametrize("start", ["file://elsewhere.test", "file:///", "file:///%2F"])
async def test_a_file_on_another_machine_is_refused_unopened(client, edited, tmp_path, start):
    (tmp_path / "state.json").write_text(json.dumps(edited))
    error = (await send(client, add(file(uri=f"{start}{tmp_path}/state.json"))))["error"]
    assert error["code"] == -32602 and "this machine" in error["message"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: None, "not-found"),
        (Path.mkdir, "not-regular-file"),
        (os.mkfifo, "not-regular-file"),
        (lambda path: path.symlink_to(path), "read-failed"),
        (lambda path: path.touch() or os.truncate(path, limits.MAX_STATE_BYTES + 1), "too-large"),
    ],
)
async def test_a_file_that_cannot_be_read_gives_a_category(client, tmp_path, make, reason):
    make(tmp_path / "private")
    error = (await send(client, add(file(uri=(tmp_path / "private").as_uri()))))["error"]
    assert error["data"] == {"reason": reason} and "private" not in error["message"]


@pytest.mark.parametrize("reason", ["permission", "changed"])
async def test_a_file_that_is_locked_or_being_written_gives_a_category(client, tmp_path, monkeypatch, reason):
    path, real_open = tmp_path / "state.json", Path.open
    path.write_text("{}")

    def interfering(self, *arguments, **options):
        if reason == "permission":  # root, as in a container, can read any real file
            raise PermissionError
        os.truncate(self, 1)
        return real_open(self, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", interfering)
        reply = await send(client, add(file(uri=path.as_uri())))
    assert reply["error"]["data"] == {"reason": reason}


async def test_an_invalid_state_is_named_by_pointer_and_changes_nothing(client, edited):
    edited["rea_state"]["entities"][1]["type"] = "/nowhere"
    error = (await send(client, add({"kind": "data", "data": edited})))["error"]
    assert (error["code"], error["data"]) == (-32602, {"path": "/rea_state/entities/1/type"})
    assert await first_name(client) == "pen"


async def test_a_state_that_would_not_load_again_is_refused(shop, edited):
    async with client_of(replace(shop, max_state_bytes=50), http=True) as client:
        assert (await send(client, add({"kind": "data", "data": edited})))["error"]["code"] == -32602
        assert await first_name(client) == "pen"


@pytest.mark.parametrize("depth", [300, 1000])
async def test_a_deep_state_is_refused_or_can_be_read_back(client, edited, depth):
    content = json.dumps(add({"kind": "data", "data": edited})).replace('"quill"', "[" * depth + "]" * depth)
    reply = (await client.post("/agentenv", content=content)).json()
    assert "result" in reply or reply["error"]["code"] in (-32602, -32700)
    assert (await client.post("/agentenv", json=rpc("data/get"))).status_code == 200
    assert (await client.get("/api/items")).status_code == 200


async def test_a_batch_runs_in_order_and_its_notifications_get_no_reply(client, edited):
    load = {name: value for name, value in add({"kind": "data", "data": edited}).items() if name != "id"}
    replies = await send(client, [load, rpc("data/get", id=None), 7, rpc("data/reset", id=10**30), rpc("nope", id="x")])
    assert [reply["id"] for reply in replies] == [None, None, 10**30, "x"]
    assert [reply.get("error", {}).get("code") for reply in replies] == [None, -32600, None, -32601]
    assert "quill" in json.dumps(replies[0]) and await first_name(client) == "pen"
    alone = await client.post("/agentenv", json=load)
    assert (alone.status_code, alone.content, await first_name(client)) == (202, b"", "quill")


@pytest.mark.parametrize(
    "message",
    [
        *([], [rpc("data/reset")] * 101, "text", {"method": "data/reset", "id": 1}, rpc(5)),
        *(rpc("data/reset", id=odd) for odd in (True, [], {})),
        rpc("data/reset", "text"),
    ],
)
async def test_what_is_no_request_is_refused(client, message):
    assert (await send(client, message))["error"]["code"] == -32600


@pytest.mark.parametrize("number", [b"1.5", b"-0.25", b"0.1234567890123456789012", b"1e-400"])
async def test_an_id_with_a_fraction_is_echoed_exactly(client, number):
    reply = await client.post("/agentenv", content=b'{"jsonrpc":"2.0","id":%b,"method":"data/reset"}' % number)
    assert reply.content == b'{"jsonrpc":"2.0","id":%b,"result":{}}' % number


@pytest.mark.parametrize("content", [b"", b"{", b"\xff", b"NaN", b"[" * 10**5, b"[" * 10**5 + b"1" * 30])
async def test_what_is_not_json_is_refused(client, content):
    reply = await client.post("/agentenv", content=content)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, -32700)


async def test_a_response_never_passes_its_budget_and_keeps_small_replies(client, edited, monkeypatch):
    large = json.loads(json.dumps(edited).replace("quill", "q" * 1000))
    await send(client, add({"kind": "data", "data": large}))
    size = len((await client.post("/agentenv", json=rpc("data/get"))).content)
    batch = [rpc("data/get")] * 4 + [rpc("data/get", id="x" * 200), rpc("data/add", {"parts": []})]
    kept = set()
    for budget in range(size, 4 * size, 37):
        monkeypatch.setattr(limits, "max_data_plane_bytes", lambda _, budget=budget: budget)
        response = await client.post("/agentenv", json=batch)
        *reads, _, last = response.json()
        assert len(response.content) <= budget or not any("result" in reply for reply in reads)
        errors = [reply["error"]["data"] for reply in reads if "error" in reply]
        assert errors and all(data == {"max_response_bytes": budget, "reply_bytes": size} for data in errors)
        assert last["error"]["code"] == -32602
        kept.add(sum("result" in reply for reply in reads))
    assert kept == {0, 1, 2, 3}


async def test_fuzzed_messages_get_a_json_rpc_reply_and_a_refused_one_changes_nothing(client, edited):
    def slots(value):
        for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
            yield value, key
            yield from slots(value[key])

    chance = random.Random(1)
    odd = [None, True, -1, 1.5, 10**30, "", "data", "file", "data/get", [], {}, [[]], {"kind": "file"}]
    seeds = [add({"kind": "data", "data": edited}), add(file(bytes="e30=")), rpc("data/get"), rpc("data/reset")]
    codes = set()
    for _ in range(400):
        message = copy.deepcopy(chance.choices(seeds, [5, 2, 1, 1])[0])
        holder, key = chance.choice(list(slots(message)))
        holder[key] = chance.choice(odd)
        before, reply, after = await send(client, [rpc("data/get"), message, rpc("data/get")])
        assert reply.keys() in ({"jsonrpc", "id", "result"}, {"jsonrpc", "id", "error"})
        assert "result" in reply or before == after
        codes.add(reply.get("error", {}).get("code"))
    assert codes == {None, -32600, -32601, -32602}
