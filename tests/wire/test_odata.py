"""tests/wire/real/test_odata.py has a real service, of both versions."""

import email
import json

import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import ORIGIN, entry

PORTS = {"oslo": "Norway", "st john's": "Canada", "cork": "Ireland"}
SHIPS = [(1, "Petrel", 900, "cork"), (2, "Skua", 350, "oslo"), (3, "Tern", 1200, "st john's"), (4, "Auk", 75, "oslo")]


def port(code):
    return {"Code": code, "Country": PORTS[code]}


def ship(key, name, tons, home, expanded=False):
    return {"Id": key, "Name": name, "Tons": tons} | ({"Home": port(home)} if expanded else {})


def listing(context, rows, **controls):
    named = {f"@odata.{name}": value for name, value in controls.items()}
    return {"@odata.context": f"{ORIGIN}/fleet/$metadata#{context}", **named, "value": rows}


def entity(context, row):
    return {"@odata.context": f"{ORIGIN}/fleet/$metadata#{context}/$entity", **row}


def get(path, answer, **more):
    return entry("GET", f"/fleet/{path}", answer, **more)


def create(key, name, tons, home):
    sent = {"Name": name, "Tons": tons, "Home@odata.bind": f"Ports('{home}')"}
    answer, location = entity("Ships", ship(key, name, tons, home)), f"{ORIGIN}/fleet/Ships({key})"
    return entry("POST", "/fleet/Ships", answer, sent=sent, status=201, headers={"Location": location})


def berth(dock, number, metres):
    return {"Dock": dock, "Number": number, "Metres": metres}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    later = [*SHIPS, (5, "Gull", 60, "cork"), (6, "Shag", 410, "oslo")]
    berths = [berth("A", 1, 90), berth("A", 2, 140), berth("B", 1, 60), berth("B", 2, 200)]
    return Copy(
        tmp_path_factory.mktemp("odata"),
        get("Ships", listing("Ships", [ship(*one) for one in SHIPS])),
        get("Ports", listing("Ports", [port(code) for code in PORTS])),
        get("Berths", listing("Berths", berths)),
        get("Ships?$expand=Home", listing("Ships(Home())", [ship(*one, True) for one in SHIPS])),
        get("Ships?$select=Name", listing("Ships(Name)", [{"Name": one[1]} for one in SHIPS])),
        get("Ships?$top=1&$count=true", listing("Ships", [ship(*SHIPS[0])], count=4)),
        get("Ships?$filter=Tons lt 400", listing("Ships", [ship(*one) for one in SHIPS[1::2]])),
        get("Ships/$count", "4"),
        get("Ships(2)", entity("Ships", ship(*SHIPS[1]))),
        get("Ships(9)", {"error": {"code": "404", "message": "None"}}, status=404),
        *(get(f"Ships({one[0]})/Home", entity("Ports", port(one[3]))) for one in SHIPS[:2]),
        get("Ports('oslo')", entity("Ports", port("oslo"))),
        get("Berths(Dock='A',Number=2)", entity("Berths", berths[1])),
        create(*later[4]),
        create(*later[5]),
        entry("PATCH", "/fleet/Berths(Dock='B',Number=1)", sent={"Metres": 65}, status=204),
        get("Berths", listing("Berths", [*berths[:2], berth("B", 1, 65), berths[3]])),
        get("Ships?$expand=Home", listing("Ships(Home())", [ship(*one, True) for one in later])),
    )


@pytest.fixture
def fleet(built):
    built.episode.reset()
    return built


def test_keys_are_the_parameters_of_tools(fleet):
    assert fleet.dialects == ["odata-keys", "odata"]
    assert fleet.gives_back("odata-keys")
    result = fleet.episode.call("get_fleet_berths_by_dock_number", {"dock": "B", "number": "2"})
    assert result.body == entity("Berths", berth("B", 2, 200))


def test_every_recorded_call_gets_its_answer_again(fleet):
    assert fleet.replays()


@pytest.mark.parametrize("key", ["('st john''s')", "(Code='st%20john''s')", "%28%27st%20john%27%27s%27%29"])
def test_a_text_key_in_any_spelling(fleet, key):
    assert fleet.http.get(f"/fleet/Ports{key}").json() == entity("Ports", port("st john's"))


def test_a_key_of_two_values_in_either_order(fleet):
    assert fleet.http.patch("/fleet/Berths(Number=2,Dock='B')", json={"Metres": 210}).status_code == 204
    assert [row["Metres"] for row in fleet.http.get("/fleet/Berths").json()["value"]] == [90, 140, 60, 210]


def test_a_bound_entity_can_be_expanded_and_navigated_to(fleet):
    sent = {"Name": "Loon", "Tons": 5, "Home@odata.bind": f"{ORIGIN}/fleet/Ports('st john''s')"}
    assert fleet.http.post("/fleet/Ships", json=sent).headers["location"].endswith("/fleet/Ships(5)")
    assert fleet.http.get("/fleet/Ships(5)/Home").json() == entity("Ports", port("st john's"))
    answer = fleet.http.get("/fleet/Ships(5)?$select=Tons&$expand=Home($select=Country)")
    assert answer.json() == entity("Ships(Tons,Home(Country))", {"Tons": 5, "Home": {"Country": "Canada"}})


def test_counts_follow_filters_and_writes(fleet):
    fleet.http.post("/fleet/Ships", json={"Name": "Loon", "Tons": 5000, "Home@odata.bind": "Ports('cork')"})
    answer = fleet.http.get("/fleet/Ships?$filter=Tons gt 800&$top=1&$count=true&$select=Name")
    assert answer.json() == listing("Ships(Name)", [{"Name": "Petrel"}], count=3)
    counted = fleet.http.get("/fleet/Ships/$count")
    assert (counted.text, is_sure(counted)) == ("5", True)
    assert fleet.http.get("/fleet/Ports/$count").text == "3"


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("Ships?$select=Flag", "no property Flag"),
        ("Ships?$select=Country", "never shows Country"),
        ("Ports?$expand=Home", "never shows Home"),
        ("Ships?$expand=Home($top=1)", "but not $top"),
        ("Ships?$apply=aggregate(Tons with sum as All)", "cannot read $apply"),
        ("Berths(Dock='A')", "The key of Berths is written"),
        ("Ports('oslo)", "Cannot read"),
        ("$batch", "make each call on its own"),
    ],
)
def test_what_cannot_be_translated_is_refused(fleet, path, words):
    answer = fleet.http.get(f"/fleet/{path}")
    assert answer.status_code == 400
    assert words in answer.json()["message"]


def test_version_2_wraps_its_answers_and_defers_what_is_not_expanded(tmp_path):
    def old(key, name, tons, _):
        uri = f"{ORIGIN}/fleet/Ships({key})"
        links = {"__metadata": {"uri": uri, "type": "Fleet.Ship"}, "Home": {"__deferred": {"uri": f"{uri}/Home"}}}
        return ship(key, name, tons, "") | links

    copy = Copy(
        tmp_path,
        get("Ships?$format=json", {"d": {"results": [old(*one) for one in SHIPS]}}),
        get("Ships?$top=2&$inlinecount=allpages", {"d": {"results": [old(*one) for one in SHIPS[:2]], "__count": "4"}}),
        get("Ships(1)", {"d": old(*SHIPS[0])}),
        entry("DELETE", "/fleet/Ships(2)", status=204),
        get("Ships", {"d": {"results": [old(*one) for one in SHIPS if one[0] != 2]}}),
    )
    assert copy.replays()
    copy.episode.reset()
    assert copy.http.get("/fleet/Ships(3)").json() == {"d": old(*SHIPS[2])}
    copy.http.delete("/fleet/Ships(1)")
    answer = copy.http.get("/fleet/Ships?$top=1&$inlinecount=allpages").json()
    assert answer == {"d": {"results": [old(*SHIPS[1])], "__count": "3"}}


def test_a_key_that_holds_a_flag(tmp_path):
    rows = [{"ID": key, "Active": True, "Name": name} for key, name, *_ in SHIPS]
    copy = Copy(
        tmp_path,
        get("Ships", listing("Ships", rows)),
        get("Ships(ID=1,Active=true)", entity("Ships", rows[0])),
        entry("DELETE", "/fleet/Ships(ID=2,Active=true)", status=204),
        get("Ships", listing("Ships", [rows[0], *rows[2:]])),
    )
    assert copy.http.get("/fleet/Ships(ID=4,Active=false)").status_code == 404
    assert copy.http.delete("/fleet/Ships(ID=4,Active=true)").status_code == 204
    assert copy.http.get("/fleet/Ships").json() == listing("Ships", rows[:3])


def test_a_name_with_parentheses_is_not_taken_for_a_key(tmp_path):
    pages = [entry("GET", f"/wiki/{name}", {"title": name}) for name in ("Mercury(planet)", "Mercury(element)", "Mars")]
    assert Copy(tmp_path, *pages).dialects == []


def multipart(boundary, *parts):
    """A part is an HTTP message, or a list of them for a change set."""
    spelt = [
        f"Content-Type: multipart/mixed; boundary=set\r\n\r\n{multipart('set', *part)}"
        if isinstance(part, list)
        else f"Content-Type: application/http\r\n\r\n{part}"
        for part in parts
    ]
    return "".join(f"--{boundary}\r\n{part}\r\n" for part in spelt) + f"--{boundary}--\r\n"


def message(line, body=None):
    return f"{line}\r\nContent-Type: application/json\r\n\r\n{json.dumps(body)}" if body else f"{line}\r\n\r\n"


def answers_in(response):
    """Each status and body, as a MIME parser finds them."""
    whole = email.message_from_string(f"Content-Type: {response.headers['content-type']}\r\n\r\n{response.text}")
    messages = (part.get_payload() for part in whole.walk() if not part.is_multipart())
    return [(int(one.split()[1]), json.loads(one.partition("\r\n\r\n")[2] or "null")) for one in messages]


@pytest.fixture
def batched(tmp_path):
    """A service that was only ever called in batches."""

    def batch(asked, given):
        types = {"sent_type": "multipart/mixed; boundary=a", "media_type": "multipart/mixed; boundary=b"}
        return entry("POST", "/fleet/$batch", multipart("b", *given), sent=multipart("a", *asked), **types)

    ships, ok, done = [ship(*one) for one in SHIPS], "HTTP/1.1 200 OK", message("HTTP/1.1 204 No Content")
    missing = message("HTTP/1.1 404 Not Found", {"error": {"message": "None"}})
    return Copy(
        tmp_path,
        batch(
            [message(f"GET {path} HTTP/1.1") for path in ("Ships", "Ships(1)", "Ships(8)", "Ships(2)")],
            [message(ok, listing("Ships", ships)), message(ok, entity("Ships", ships[0])), missing],
        ),
        batch(
            [
                [message("PATCH Ships(2) HTTP/1.1", {"Tons": 7}), message("DELETE Ships(3) HTTP/1.1")],
                message("GET Ships"),
            ],
            [[done, done], message(ok, listing("Ships", [ships[0], ships[1] | {"Tons": 7}, ships[3]]))],
        ),
    )


def post_batch(copy, *parts):
    return copy.http.post("/fleet/$batch", content=multipart("x", *parts), headers={"content-type": "multipart/mixed"})


def test_the_calls_in_a_batch_are_tools_and_can_be_mixed_anew(batched):
    assert batched.episode.call("get_fleet_ships_by_id", {"id": "4"}).body == entity("Ships", ship(*SHIPS[3]))
    changes = [message("DELETE Ships(1) HTTP/1.1"), message("PATCH /fleet/Ships(4) HTTP/1.1", {"Tons": 80})]
    reads = [message(f"GET {path} HTTP/1.1") for path in ("Ships(4)", "Ships(1)", "Ships")]
    assert answers_in(post_batch(batched, changes, *reads)) == [
        (204, None),
        (204, None),
        (200, entity("Ships", ship(4, "Auk", 80, ""))),
        (404, {"error": {"message": "None"}}),
    ]


def test_a_change_set_that_fails_midway_writes_nothing(batched):
    answer = post_batch(batched, [message("DELETE Ships(1) HTTP/1.1"), message("DELETE Ships(9) HTTP/1.1")])
    assert (answer.status_code, answer.json()["error"]) == (400, "untranslatable")
    assert batched.http.get("/fleet/Ships(1)").status_code == 200
