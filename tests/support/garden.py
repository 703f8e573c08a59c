"""A small application with a few rules that no capture gives away, to record and to hold a copy against."""

import hashlib
from copy import deepcopy
from urllib.parse import parse_qsl, urlsplit

from tests.support.har import entry, write_har
from tests.support.learning import Copy

BEDS = [{"id": 31, "name": "South wall"}, {"id": 32, "name": "Pond side"}, {"id": 33, "name": "Cold frame"}]
PLANTS = [
    {"id": 101, "name": "Rose", "note": "Prune in March", "price": 1250, "stage": "flowering", "bed_id": 31},
    {"id": 102, "name": "Iris", "note": "Likes wet feet", "price": 480, "stage": "dormant", "bed_id": 32},
    {"id": 103, "name": "Sage", "note": "Cut for tea", "price": 310, "stage": "flowering", "bed_id": 31},
    {"id": 104, "name": "Fern", "note": "Shade only", "price": 905, "stage": "dormant", "bed_id": 32},
    {"id": 105, "name": "Mint", "note": "Keep in a pot", "price": 199, "stage": "flowering", "bed_id": 32},
]
LOOK = [("GET", "/api/beds"), ("GET", "/api/plants"), ("GET", "/api/plants/101"), ("GET", "/api/beds/31")]
WRITES = [
    ("POST", "/api/plants", {"name": "Dill", "note": "Sow thinly", "price": 150, "stage": "dormant", "bed_id": 31}),
    ("POST", "/api/plants", {"name": "Lily", "note": "Mind the cat", "price": 760, "stage": "flowering", "bed_id": 32}),
    ("PATCH", "/api/plants/101", {"name": "Tea rose"}),
    ("PATCH", "/api/plants/102", {"name": "Flag iris"}),
    ("DELETE", "/api/beds/33"),
]
FILTERS = [("GET", "/api/plants?stage=dormant"), ("GET", "/api/plants?bed_id=31"), ("GET", "/api/plants?bed_id=32")]
USUAL = [*LOOK, *FILTERS, ("GET", "/api/plants/999"), *(call for write in WRITES for call in (write, *LOOK[:2]))]


def with_tax(plant):
    """The rate follows from a tariff that no answer shows."""
    rate = 100 + hashlib.sha256(str(plant["price"]).encode()).digest()[0] % 25
    return {"price_with_tax": plant["price"] * rate // 100}


class Garden:
    """`derive` gives the members that it works out for a plant."""

    def __init__(self, derive=lambda plant: {}):
        self.tables, self.derive = {"beds": deepcopy(BEDS), "plants": deepcopy(PLANTS)}, derive

    def __call__(self, method, url, sent=None):
        target = urlsplit(url)
        table, *key = target.path.split("/")[2:]
        rows, query = self.tables[table], dict(parse_qsl(target.query))
        if method == "POST":
            rows.append({"id": max(row["id"] for row in rows) + 1} | sent)
            return 201, self.shown(table, rows[-1])
        if not key:
            return 200, [self.shown(table, row) for row in rows if all(str(row[k]) == v for k, v in query.items())]
        if (row := next((row for row in rows if str(row["id"]) == key[0]), None)) is None:
            return 404, {"error": f"No such {table[:-1]}"}
        if method == "DELETE":
            rows.remove(row)
            return 204, None
        row.update(sent or {})
        return 200, self.shown(table, row)

    def shown(self, table, row):
        return row | (self.derive(row) if table == "plants" else {})

    def record(self, calls):
        answers = ((call, self(*call)) for call in calls)
        return [entry(m, url, body, sent=sent[0] if sent else None, status=s) for (m, url, *sent), (s, body) in answers]


def copy_of(folder, entries):
    return Copy(write_har(folder / "garden.har", *entries))


def doubts(answer):
    """The pointers that each reason concerns."""
    found = {}
    for doubt in answer.doubts:
        found.setdefault(doubt.reason, set()).update(doubt.pointers)
    return found
