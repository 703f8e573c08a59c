"""JSON Lines, event streams and CSV."""

import json

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.wire.marina import Marina

LINES, EVENTS, CSV = "application/jsonl", "text/event-stream", "text/csv"
WANTS_CSV = {"accept": CSV}


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def in_lines(method, url, answer, **how):
    if isinstance(answer, list):
        return entry(method, url, lines(answer), media_type=LINES, **how)
    return entry(method, url, answer, **how)


def events(row):
    return f"id:1\r\ndata:queued\r\ndata:second\r\n\r\nevent:made\r\ndata:{json.dumps(row)}\r\n\r\ndata:[DONE]\r\n\r\n"


def in_events(method, url, answer, **how):
    if method == "POST":
        return entry(method, url, events(answer), media_type=EVENTS, **how)
    return entry(method, url, answer, **how)


def table(rows, headings="id;name;rig;feet"):
    return "".join(f"{line}\n" for line in (headings, *(";".join(map(str, row.values())) for row in rows)))


def with_table(headings):
    marina = Marina().work()
    for rig in ("", "ketch", "sloop"):
        rows = [row for row in marina.rows.values() if rig in ("", row["rig"])]
        url = "/api/boats" + (rig and f"?rig={rig}")
        marina.note("GET", url, table(rows, headings), media_type=CSV, request_headers=WANTS_CSV)
    return marina.entries


def test_json_lines(tmp_path):
    marina = Marina(in_lines).work()
    marina.list("junk")
    copy = Copy(tmp_path, *marina.entries)
    row = copy.http.patch("/api/boats/14", json={"name": "Måke"}).json()
    listed = copy.http.get("/api/boats?rig=yawl")
    assert (listed.text, listed.headers["content-type"]) == (lines([row]), LINES) and is_sure(listed)
    assert copy.episode.call("get_boats", {"rig": "yawl"}).content["body"] == [row]
    assert copy.http.get("/api/boats?rig=junk").text == ""


def test_json_lines_round_trip_and_requests(tmp_path):
    marina = Marina(in_lines).browse()
    marina.note("POST", "/api/import", {"ok": True}, sent=lines([{"name": "Skua"}, {"name": "Tern"}]), sent_type=LINES)
    copy = Copy(tmp_path, *marina.entries)
    assert copy.gives_back("json-lines")
    (call,) = [call for call in copy.environment.served.catalog.api.calls if call.request.method == "POST"]
    assert call.request.body.value == [{"name": "Skua"}, {"name": "Tern"}]
    assert copy.wire.transport.exchange(call.request, call.response)[0].body.value == lines(call.request.body.value)


def test_event_stream(tmp_path):
    copy, sent = Copy(tmp_path, *Marina(in_events).work().entries), {"name": "Skua", "rig": "yawl", "feet": 19}
    assert copy.gives_back("event-stream")
    assert copy.http.post("/api/boats", json=sent).text == events({"id": 16} | sent)
    assert copy.episode.call("post_boats", {"body": sent}).content["body"] == [
        {"id": "1", "data": "queued\nsecond"},
        {"event": "made", "data": {"id": 17} | sent},
        {"data": "[DONE]"},
    ]
    assert copy.http.get("/api/boats/17").json() == {"id": 17} | sent


def test_a_subscription_is_not_an_answer(tmp_path):
    live = entry("GET", "/api/live", 'event: tide\ndata: {"metres": 2}\n\n', media_type=EVENTS)
    assert Copy(tmp_path, *Marina().browse().entries, live).dialects == []


def test_accept_chooses_csv(tmp_path):
    copy = Copy(tmp_path, *with_table("id;name;rig;feet"))
    assert copy.gives_back("csv")
    copy.http.patch("/api/boats/14", json={"name": 'The "Auk"; II'})
    listed = copy.http.get("/api/boats?rig=yawl", headers=WANTS_CSV)
    assert listed.text == 'id;name;rig;feet\n14;"The ""Auk""; II";yawl;36\n' and is_sure(listed)
    assert copy.http.get("/api/boats?rig=yawl").json()[0]["feet"] == 36
    copy.http.delete("/api/boats/14")
    assert copy.http.get("/api/boats?rig=yawl", headers=WANTS_CSV).text == table([])
    assert not is_sure(copy.http.get("/api/boats/11", headers=WANTS_CSV))
    assert not any("accept" in tool.input_schema["properties"] for tool in copy.environment.tools)


def test_csv_with_headings_of_its_own_is_another_tool(tmp_path):
    copy = Copy(tmp_path, *with_table("Id;Name;Rig;Feet"))
    assert copy.gives_back("csv") and "get_boats" in copy.tools
    (name,) = [name for name in copy.tools if "csv" in name]
    assert list(copy.episode.call(name, {}).content["body"][0]) == ["Id", "Name", "Rig", "Feet"]
    (logged,) = copy.episode.har()["log"]["entries"]
    assert logged["response"]["content"]["text"].startswith("Id;Name;Rig;Feet\n")
    assert copy.http.get("/api/boats").json()[0]["name"] == "Petrel"


def test_stored_files_are_not_rows(tmp_path):
    files = entry("GET", "/api/files/1", "a,b\n1,2\n", media_type=CSV), entry("GET", "/api/files/2", "Low tide")
    assert Copy(tmp_path, *Marina().browse().entries, *files).dialects == []
