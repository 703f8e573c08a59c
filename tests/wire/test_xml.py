import json

import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.wire.marina import Marina

XML = "application/xml"
PROLOG = '<?xml version="1.0" encoding="UTF-8"?>'
AS_XML = {"content-type": XML}


def members(row):
    spelt = ""
    for name, value in row.items():
        if name == "flags":
            spelt += '<flags type="array">' + "".join(f"<flag>{flag}</flag>" for flag in value) + "</flags>"
        elif name != "id":
            spelt += f"<{name}/>" if value is None else f"<{name}>{value}</{name}>"
    return spelt


def boat(row, namespace=""):
    key = f' id="{row["id"]}"' if "id" in row else ""
    return f"<boat{namespace}{key}>{members(row)}</boat>"


def document(value):
    if isinstance(value, list):
        return f'{PROLOG}<boats total="{len(value)}" type="array">{"".join(map(boat, value))}</boats>'
    if "problem" in value:
        return f"{PROLOG}<faults><fault>{value['problem']}</fault></faults>"
    return PROLOG + boat(value, ' xmlns="urn:marina"')


def in_xml(method, url, answer, sent=None, **how):
    answer, sent = (None if value is None else document(value) for value in (answer, sent))
    return entry(method, url, answer, sent=sent, media_type=answer and XML, sent_type=XML, **how)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    marina = Marina(in_xml, flags=[], berth="007", notes="", sold=None).work()
    marina.change(11, {"flags": ["red"]})
    marina.change(12, {"flags": ["blue", "gold"]})
    return Copy(tmp_path_factory.mktemp("xml"), *marina.entries)


@pytest.fixture
def copy(built):
    built.episode.reset()
    return built


def test_round_trip(copy):
    assert copy.dialects == ["xml"]
    assert copy.gives_back("xml")


def test_tools_take_and_give_json(copy):
    sent, escaped = {"name": "Tern & <Co>", "flags": ["green"]}, {"name": "Tern &amp; &lt;Co&gt;"}
    changed = copy.episode.call("patch_boats_by_id", {"id": 15, "body": {"boat": sent}}).content["body"]
    row = {"id": 15, "name": "", "rig": "ketch", "feet": 52, "flags": [], "berth": "007", "notes": "", "sold": None}
    assert changed == {"boat": row | sent}
    assert copy.episode.call("get_boats", {"rig": "yawl"}).content["body"]["total"] == 1
    first = copy.episode.har()["log"]["entries"][0]
    assert first["request"]["postData"] == {"mimeType": XML, "text": document(sent | escaped)}
    assert first["response"]["content"]["text"] == document(row | sent | escaped)


def test_a_client_may_choose_its_own_prefix_and_layout(copy):
    sent = '<m:boat xmlns:m="urn:marina">\n  <m:name><![CDATA[Skua]]></m:name>\n  <m:feet>19</m:feet>\n</m:boat>'
    answer = copy.http.patch("/api/boats/14", content=sent, headers=AS_XML)
    assert "<name>Skua</name><rig>yawl</rig><feet>19</feet>" in answer.text
    assert is_sure(answer) and answer.headers["content-type"] == XML


def test_lists_of_none_and_errors(copy):
    copy.http.delete("/api/boats/14")
    assert copy.http.get("/api/boats?rig=yawl").text == document([])
    missing = copy.http.get("/api/boats/14")
    assert (missing.status_code, missing.text) == (404, document({"problem": "No such boat"}))


@pytest.mark.parametrize(
    ("sent", "why"),
    [
        ('<!DOCTYPE boat [<!ENTITY a "Skua">]><boat><name>&a;</name></boat>', "document type"),
        ("<boat><name>Skua</boat>", "not XML"),
        ("<boat>Old <name>Skua</name></boat>", "mixes text"),
        ("<boat>" * 99 + "</boat>" * 99, "deep"),
    ],
    ids=["entities", "broken", "mixed", "deep"],
)
def test_what_cannot_be_read_is_refused(copy, sent, why):
    answer = copy.http.patch("/api/boats/11", content=sent, headers=AS_XML)
    assert answer.status_code == 400 and why in answer.json()["message"]
    assert not copy.episode.diff()


def test_repeated_elements_beside_others(tmp_path):
    def page(rows):
        items = "".join(f"  <s:Boat>\n    <s:Key>{row}</s:Key>\n  </s:Boat>\n" for row in rows)
        return f'<s:Quay xmlns:s="urn:quay">\n  <s:Name>East</s:Name>\n{items}  <s:Full>false</s:Full>\n</s:Quay>\n'

    quays = {"a": ["k1", "k2"], "b": ["k1"], "c": []}
    copy = Copy(tmp_path, *(entry("GET", f"/quay?side={s}", page(r), media_type="text/xml") for s, r in quays.items()))
    assert copy.gives_back("xml")
    assert [json.dumps(call.response.body.value["Quay"]) for call in copy.environment.served.catalog.api.calls][1:] == [
        '{"Name": "East", "Boat": [{"Key": "k1"}], "Full": false}',
        '{"Name": "East", "Boat": [], "Full": false}',
    ]


def test_accept_chooses_between_xml_and_json(tmp_path):
    def wrapped(rows):
        return "<boats>" + "".join(map(boat, rows)) + "</boats>"

    marina, wanting = Marina().work(), {"request_headers": {"Accept": XML}, "media_type": XML}
    marina.note("GET", "/api/boats", wrapped(marina.rows.values()), **wanting)
    marina.note("GET", "/api/boats/11", boat(marina.rows[11]), **wanting)
    copy = Copy(tmp_path, *marina.entries)
    row = copy.http.patch("/api/boats/14", json={"feet": 37}).json()
    assert copy.http.get("/api/boats/14", headers={"accept": f"application/json;q=0.5, {XML}"}).text == boat(row)
    assert copy.http.get("/api/boats?rig=yawl", headers={"accept": XML}).text == wrapped([row])
    assert copy.http.get("/api/boats/14").json() == row


def test_numbers_keep_their_spelling(tmp_path):
    marina = Marina(in_xml, fee="12.50", draught="2.0").browse()
    marina.change(11, {"fee": "8.00", "draught": "1.25"})
    marina.change(12, {"fee": "9.95", "draught": "3.0"})
    copy = Copy(tmp_path, *marina.entries)
    assert copy.episode.call("get_boats_by_id", {"id": 13}).content["body"]["boat"]["fee"] == 12.5
    changed = copy.http.patch("/api/boats/13", content=boat({"fee": 7, "draught": 4}), headers=AS_XML)
    assert "<fee>7.00</fee><draught>4.0</draught>" in changed.text


def test_a_feed_is_not_data(tmp_path):
    feed = entry("GET", "/api/news", f"{PROLOG}<rss><channel><title>Tides</title></channel></rss>", media_type=XML)
    assert Copy(tmp_path, *Marina().browse().entries, feed).dialects == []
