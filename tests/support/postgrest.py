"""A made-up recording of a climbing club's PostgREST API, written from PostgREST's documentation."""

from tests.support.har import entry

ROOT = "/rest/v1"
ONE = {"Accept": "application/vnd.pgrst.object+json"}
SHOW = {"Prefer": "return=representation"}

CRAGS = [{"id": 1, "name": "Stanage", "rock": "grit"}, {"id": 2, "name": "Malham", "rock": "lime"}]
CRAGS += [{"id": 3, "name": "Gogarth", "rock": "quartz"}]
STYLES = [{"id": 1, "word": "crack"}, {"id": 2, "word": "slab"}, {"id": 3, "word": "roof"}]
LINKS = [{"route_id": route, "style_id": style} for route, style in [(1, 1), (1, 2), (2, 3), (4, 1), (4, 3)]]


def route(key, name, grade, crag, bolted=False, note=None):
    return {"id": key, "name": name, "grade": grade, "crag_id": crag, "bolted": bolted, "note": note}


ROUTES = [
    route(1, "Flying Buttress", 4, 1, note="polished"),
    route(2, "Raindogs", 8, 2, True),
    route(3, "Dream, The", 5, 3),
    route(4, "Quietus", 6, 1, note="steep"),
    route(5, "Consenting", 7, 2, True),
]


def call(method, path, answer=None, sent=None, status=200, span=None, asks=None):
    count = len(answer) if isinstance(answer, list) else 1
    span = span or (f"0-{count - 1}/*" if count and method in ("GET", "PATCH") else "*/*")
    headers = {"Content-Range": span} if status < 400 else {}
    media_type = ONE["Accept"] if asks == ONE and status < 400 else None
    options = {"status": status, "headers": headers, "request_headers": asks, "media_type": media_type}
    return entry(method, f"{ROOT}/{path}", answer, sent=sent, **options)


def sent_for(row):
    return {name: row[name] for name in ("name", "grade", "crag_id")}


def calls():
    made = [route(6, "Archangel", 9, 1), route(7, "Positron", 3, 3), route(8, "Zoolook", 10, 2)]
    changed = [ROUTES[0], ROUTES[1] | {"grade": 11, "note": "wet"}, ROUTES[3], ROUTES[4] | {"note": "wet"}, *made]
    no_row = {"code": "PGRST116", "details": "The result contains 0 rows", "hint": None, "message": "Not one row"}
    no_name = {"code": "23502", "details": None, "hint": None, "message": 'null value in column "name"'}
    embedded = [{"id": one["id"], "at": {"name": CRAGS[one["crag_id"] - 1]["name"]}} for one in ROUTES]
    return [
        call("GET", "routes?select=*&order=id", ROUTES),
        call("GET", "crags?select=*", CRAGS),
        call("GET", "styles", STYLES),
        call("GET", "route_styles", LINKS),
        call("GET", "routes?select=id,at:crags(name)&order=id", embedded),
        call("GET", "routes?select=name&grade=gt.6&order=id", [{"name": "Raindogs"}, {"name": "Consenting"}]),
        call(
            "GET",
            "routes?order=id&limit=2&offset=1",
            ROUTES[1:3],
            status=206,
            span="1-2/5",
            asks={"Prefer": "count=exact"},
        ),
        call("GET", "routes?id=eq.4", ROUTES[3], asks=ONE),
        call("GET", "routes?id=eq.44", no_row, status=406, asks=ONE),
        call("GET", "routes?select=grade.max()", [{"max": 8}]),
        call("POST", "routes", made[:2], [sent_for(one) for one in made[:2]], 201, asks=SHOW),
        call("POST", "routes", None, sent_for(made[2]), 201),
        call("POST", "routes", no_name, {"grade": 2, "crag_id": 1}, 400),
        call("PATCH", "routes?id=eq.2", [ROUTES[1] | {"grade": 11}], {"grade": 11}, asks=SHOW),
        call("PATCH", "routes?bolted=is.true", None, {"note": "wet"}, 204, "0-1/*"),
        call("DELETE", "routes?id=in.(3,33)", status=204),
        call("POST", "route_styles", None, {"route_id": 5, "style_id": 2}, 201),
        call("DELETE", "route_styles?route_id=eq.4&style_id=eq.1", status=204),
        call("GET", "route_styles", [*LINKS[:3], LINKS[4], {"route_id": 5, "style_id": 2}]),
        call("GET", "routes?order=id", changed),
    ]
