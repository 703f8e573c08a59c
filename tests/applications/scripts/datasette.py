"""Datasette: the rows and tables of one database, through its JSON API. All is scripted."""

from urllib.parse import quote

from tests.applications.datasette import Datasette

APPLICATION = Datasette
CLOCKS, COUNTERS = (), ()


def rows(api, table, expected=None, /, **query):
    return api.get(f"/market/{table}.json", params=query, status=expected)


def row(api, table, key, status=None):
    api.get(f"/market/{table}/{key}.json", status=status)


def insert(api, table, *new, status=None):
    return api.post(f"/market/{table}/-/insert", {"rows": new, "return": True}, status=status).get("rows")


def upsert(api, table, *new, status=None):
    api.post(f"/market/{table}/-/upsert", {"rows": new}, status=status)


def update(api, table, key, expected=None, /, **values):
    api.post(f"/market/{table}/{key}/-/update", {"update": values, "return": True}, status=expected)


def delete(api, table, key, status=None):
    api.post(f"/market/{table}/{key}/-/delete", {}, status=status)


def create_table(api, table, status=None, **kinds):
    columns = [{"name": name, "type": kind} for name, kind in ({"id": "integer"} | kinds).items()]
    api.post("/market/-/create", {"table": table, "columns": columns, "pk": "id"}, status=status)


def drop(api, table, status=None):
    api.post(f"/market/{table}/-/drop", {"confirm": True}, status=status)


def capture(api):
    api.get("/-/actor.json")
    api.get("/market.json")
    for table in ("fruit", "growers", "orders", "depots"):
        rows(api, table)
    rows(api, "fruit", colour="red")
    rows(api, "fruit", name__contains="berry", _sort="price")
    rows(api, "fruit", price__gt=10, _sort_desc="price")
    rows(api, "fruit", 400, _sort="cost")
    rows(api, "orders", status="open", _sort="due")
    rows(api, "orders", _size=5, _next=rows(api, "orders", _size=5)["next"])
    rows(api, "orders", _facet="status", _size=3)
    rows(api, "growers", region="north", _extra="count")
    rows(api, "fruits", 404)
    for table, key in (("fruit", 1), ("fruit", 7), ("orders", 3), ("growers", 2), ("depots", "col")):
        row(api, table, key)
    row(api, "fruit", 70, 404)

    insert(api, "fruit", {"name": "Fig", "colour": "purple", "price": 18, "grower_id": 4})
    row(api, "fruit", 17)
    insert(api, "fruit", {"name": "Kiwi", "color": "green"}, status=400)
    insert(api, "fruit", {"name": "Kiwi", "colour": "green", "price": 5}, {"name": "Sloe", "colour": "blue"})
    update(api, "fruit", 2, price=6)
    update(api, "fruit", 17, colour="black", price=17)
    delete(api, "fruit", 9)
    row(api, "fruit", 9, 404)
    rows(api, "fruit")

    insert(api, "orders", {"crates": 8, "due": "2026-09-25"}, status=400)
    insert(api, "orders", {"customer": "Tea room", "crates": 8, "due": "2026-09-25"})
    update(api, "orders", 1, status="packed")
    update(api, "orders", 41, 404, crates=5)
    delete(api, "orders", 10)
    rows(api, "orders", status="packed")

    insert(api, "growers", {"name": "Hill Farm", "region": "east"}, status=400)
    insert(api, "growers", {"name": "Lake Farm", "region": "east", "hectares": 6.5})
    update(api, "growers", 4, hectares=5.25)
    rows(api, "growers", _sort_desc="hectares")

    insert(api, "depots", {"code": "gle", "town": "Glenside", "shelves": 18})
    upsert(api, "depots", {"code": "ash", "shelves": 45}, {"code": "hay", "town": "Hayfield", "shelves": 70})
    upsert(api, "depots", {"town": "Ivybridge"}, status=400)
    delete(api, "depots", "dun")
    rows(api, "depots")

    create_table(api, "vans", plate="text", crates="integer")
    insert(api, "vans", {"plate": "AB 123", "crates": 40})
    rows(api, "vans")
    create_table(api, "notes", body="text")
    api.get("/market.json")
    drop(api, "notes")
    rows(api, "notes", 404)
    api.get("/market.json")


def casual(api):
    api.get("/market.json")
    for table in ("fruit", "growers", "orders", "depots"):
        rows(api, table)
    rows(api, "fruit", colour="red", _extra="count")
    rows(api, "fruit", name__contains="berry", _sort="price")
    rows(api, "fruit", price__gt=10, _sort_desc="price")
    rows(api, "fruit", _next=rows(api, "fruit", _size=5, _facet="colour")["next"])
    rows(api, "orders", status="open", _sort="due")
    rows(api, "orders", _sort_desc="crates")
    rows(api, "orders", _next=rows(api, "orders", _size=5, _facet="status")["next"])
    rows(api, "growers", region="north", _extra="count")
    rows(api, "growers", _sort="hectares")
    rows(api, "depots", _sort="town")
    rows(api, "depots", _sort_desc="shelves")

    for table, key, new in (
        ("fruit", "id", {"name": "Fig", "colour": "purple", "price": 18, "grower_id": 4}),
        ("orders", "id", {"customer": "Tea room", "crates": 8, "due": "2026-09-25"}),
        ("growers", "id", {"name": "Lake Farm", "region": "east", "hectares": 6.5}),
        ("depots", "code", {"code": "gle", "town": "Glenside", "shelves": 18}),
    ):
        row(api, table, insert(api, table, new)[0][key])
    for table, key, change in (
        ("fruit", 2, {"price": 6}),
        ("orders", 1, {"status": "packed"}),
        ("growers", 4, {"hectares": 5.25}),
    ):
        update(api, table, key, **change)
        row(api, table, key)
    upsert(api, "depots", {"code": "ash", "shelves": 45})
    row(api, "depots", "ash")
    for table, key in (("fruit", 9), ("orders", 10), ("depots", "dun")):
        delete(api, table, key)
        rows(api, table)
    create_table(api, "vans", plate="text", crates="integer")
    insert(api, "vans", {"plate": "AB 123", "crates": 40})
    rows(api, "vans")
    drop(api, "vans")
    api.get("/market.json")


def reads(api):
    for colour in ("green", "purple", "white"):
        rows(api, "fruit", colour=colour)
    rows(api, "fruit", name__contains="ea", _sort="name")
    rows(api, "fruit", price__gt=6, _sort="price")
    rows(api, "fruit", colour="red", _sort_desc="price", _extra="count")
    rows(api, "fruit", _size=6, _next=rows(api, "fruit", _size=6)["next"])
    rows(api, "fruit", _facet="colour", _size=2)
    rows(api, "orders", status="delivered", _sort="crates")
    rows(api, "orders", status="open", _sort_desc="due")
    rows(api, "orders", _size=4, _next=8)
    rows(api, "growers", region="south", _extra="count")
    rows(api, "growers", _sort="name")
    rows(api, "depots", _sort_desc="shelves")
    for table, keys in (
        ("fruit", (4, 12, 16)),
        ("orders", (6, 11, 13)),
        ("growers", (3, 6)),
        ("depots", ("bri", "fox")),
    ):
        for key in keys:
            row(api, table, key)


def writes(api):
    (made,) = insert(api, "fruit", {"name": "Mirabelle", "colour": "yellow", "price": 19, "grower_id": 3})
    row(api, "fruit", made["id"])
    update(api, "fruit", 11, colour="white", price=20)
    row(api, "fruit", 11)
    delete(api, "fruit", 5)
    rows(api, "fruit", colour="yellow")
    insert(api, "orders", {"customer": "Soup bar", "crates": 11, "due": "2026-10-09"})
    update(api, "orders", 8, status="packed")
    delete(api, "orders", 3)
    rows(api, "orders", status="open")
    row(api, "orders", 8)
    (made,) = insert(api, "growers", {"name": "Moor End", "region": "west", "hectares": 9.5})
    row(api, "growers", made["id"])
    update(api, "growers", 1, hectares=14.75)
    rows(api, "growers", _sort="hectares")
    insert(api, "depots", {"code": "kin", "town": "Kingsley", "shelves": 52})
    row(api, "depots", "kin")
    upsert(api, "depots", {"code": "elm", "shelves": 64}, {"code": "lea", "town": "Leaside", "shelves": 8})
    row(api, "depots", "elm")
    delete(api, "depots", "bri")
    rows(api, "depots")
    create_table(api, "hives", place="text", frames="integer")
    insert(api, "hives", {"place": "By the gate", "frames": 10})
    rows(api, "hives")
    api.get("/market.json")


def errors(api):
    for table, key in (("fruit", 33), ("orders", 90), ("growers", 12), ("depots", "zed")):
        row(api, table, key, 404)
    rows(api, "customers", 404)
    rows(api, "orders", 400, _sort="weight")
    rows(api, "fruit", 400, _sort="size")
    insert(api, "fruit", {"name": "Mango", "weight": 300}, status=400)
    insert(api, "fruit", {"colour": "brown", "price": 4}, status=400)
    insert(api, "orders", {"crates": 2, "due": "2026-11-01"}, status=400)
    insert(api, "orders", {"customer": "Pie shop", "boxes": 2}, status=400)
    insert(api, "growers", {"name": "Top Field", "region": "north"}, status=400)
    rows(api, "growers", region="north")
    insert(api, "depots", {"code": "fox", "town": "Foxley", "shelves": 5}, status=400)
    upsert(api, "depots", {"town": "Marsh", "shelves": 9}, status=400)
    row(api, "depots", "fox")
    update(api, "fruit", 52, 404, price=3)
    delete(api, "orders", 7)
    row(api, "orders", 7, 404)
    update(api, "orders", 7, 404, crates=4)
    delete(api, "orders", 7, 404)
    insert(api, "growers", {"name": "Mill Lane", "region": "south"})
    insert(api, "growers", {"name": "Mill Lane", "region": "west"}, status=400)
    drop(api, "depots")
    rows(api, "depots", 404)


def tasks(api):
    # Pack the largest open order, and clear away the cancelled ones.
    largest = rows(api, "orders", status="open", _sort_desc="crates")["rows"][0]
    update(api, "orders", largest["id"], status="packed")
    for order in rows(api, "orders", status="cancelled")["rows"]:
        delete(api, "orders", order["id"])
    rows(api, "orders", _facet="status", _size=2)

    # Add a grower with two fruits, and correct a price.
    (grower,) = insert(api, "growers", {"name": "Glass House", "region": "south", "hectares": 1.5})
    new = [("Melon", "green", 22), ("Grape", "purple", 21)]
    melon, _ = insert(
        api, "fruit", *({"name": n, "colour": c, "price": p, "grower_id": grower["id"]} for n, c, p in new)
    )
    update(api, "fruit", melon["id"], price=24)
    rows(api, "fruit", price__gt=15, _sort_desc="price")
    rows(api, "growers", region="south", _extra="count")

    # Close the smallest depot, and move its shelves to the largest.
    smallest, *_, biggest = rows(api, "depots", _sort="shelves")["rows"]
    upsert(api, "depots", {"code": biggest["code"], "shelves": biggest["shelves"] + smallest["shelves"]})
    delete(api, "depots", smallest["code"])
    rows(api, "depots", _sort_desc="shelves")

    # Raise the price of everything orange.
    for fruit in rows(api, "fruit", colour="orange")["rows"]:
        update(api, "fruit", fruit["id"], price=fruit["price"] + 2)
    rows(api, "fruit", colour="orange", _sort="price")

    # Keep a list for a day.
    create_table(api, "errands", what="text")
    insert(api, "errands", {"what": "Buy twine"}, {"what": "Mend the gate"})
    delete(api, "errands", 1)
    rows(api, "errands")
    drop(api, "errands")
    api.get("/market.json")


def all_rows(api):
    """The table `tables` has each table's columns."""
    tables = {"tables": {}}
    for table in api.get("/market.json")["tables"]:
        name, keys = table["name"], table["primary_keys"] or ["rowid"]
        tables["tables"][name] = {"columns": table["columns"], "primary_keys": table["primary_keys"]}
        found = api.get(f"/market/{quote(name, safe='')}.json?_size=max")
        assert not found["next"], f"{name} has more than a page of rows"
        tables[name] = {",".join(str(row[key]) for key in keys): row for row in found["rows"]}
    return tables
