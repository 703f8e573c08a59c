"""Eve: growers, products, shops, orders and reviews."""

import json
import time
from urllib.parse import urlencode

from tests.applications.eve import Eve, shop

APPLICATION = Eve
CLOCKS, COUNTERS = ("_created", "_updated"), ()
KINDS = ("growers", "products", "shops", "orders", "reviews")


def get(api, path, status=None, **query):
    written = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in query.items()}
    return api.get(f"/{path}?{urlencode(written)}".rstrip("?"), status=status)


def rows(api, kind, **query):
    return get(api, kind, **query)["_items"]


def by_name(api, kind):
    return {row["name"]: row for row in rows(api, kind)}


def named(api, kind, name):
    (row,) = rows(api, kind, where={"name": name})
    return row


def show(api, row, status=None, **query):
    return get(api, row["_links"]["self"]["href"], status, **query)


def write(api, method, row, body=None, status=None):
    path = f"/{row['_links']['self']['href']}"
    return api.call(method, path, body, headers={"If-Match": f'"{row["_etag"]}"'}, status=status)


def capture(api):
    api.get("/")
    growers, products, shops = (by_name(api, kind) for kind in KINDS[:3])
    orders, reviews = rows(api, "orders"), rows(api, "reviews")
    for row in (growers["River Farm"], growers["Windy Ridge"], shops["Corner Greens"], shops["Daily Basket"]):
        show(api, row)
    for row in (products["Apple"], products["Plum"], products["Lemon"], orders[0], orders[3], reviews[0], reviews[4]):
        show(api, row)
    show(api, products["Apple"], embedded={"grower": 1})
    show(api, orders[2], embedded={"shop": 1, "product": 1})
    for where in (
        *({"name": "Pear"}, {"name": "Cherry"}, {"tags": "stone"}, {"tags": "citrus"}, {"stock": 0}),
        *({"price": {"$gt": 30}}, {"price": {"$lt": 17}}, {"stock": {"$gte": 60}}),
        *({"grower": growers["Sunny Slopes"]["_id"]}, {"tags": "summer", "price": {"$lt": 30}}),
    ):
        get(api, "products", where=where)
    for order in ("name", "-price", "price"):
        get(api, "products", sort=order)
    for page in (1, 2, 3):
        get(api, "products", max_results=5, page=page)
    get(api, "products", sort="-stock", max_results=3)
    get(api, "products", projection={"name": 1, "price": 1})
    get(api, "products", embedded={"grower": 1})
    for where in ({"region": "south"}, {"organic": True}, {"name": "Windy Ridge"}):
        get(api, "growers", where=where)
    get(api, "growers", sort="name")
    get(api, "shops", where={"address.town": "Ashford"})
    get(api, "shops", where={"name": "Corner Greens"})
    for where in ({"status": "open"}, {"status": "delivered"}, {"shop": shops["Corner Greens"]["_id"]}):
        get(api, "orders", where=where)
    get(api, "orders", sort="-crates", max_results=4)
    get(api, "orders", where={"status": "open"}, embedded={"product": 1})
    get(api, "reviews", where={"product": products["Apple"]["_id"]})
    get(api, "reviews", where={"stars": {"$gte": 4}}, sort="-stars")

    def create(kind, *bodies):
        made = [show(api, api.post(f"/{kind}", body)) for body in bodies]
        get(api, kind)
        return made

    valley, cliff = create(
        "growers", {"name": "Green Valley", "region": "east", "organic": True}, {"name": "Cliff Top", "region": "west"}
    )
    apricot, melon, lime = create(
        "products",
        {"name": "Apricot", "grower": valley["_id"], "price": 31, "stock": 24, "tags": ["stone"]},
        {"name": "Melon", "grower": growers["River Farm"]["_id"], "price": 9.5, "stock": 50, "tags": ["summer"]},
        {"name": "Lime", "grower": growers["Sunny Slopes"]["_id"], "price": 23},
    )
    stall, kiosk = create(
        "shops", shop("Park Stall", "1 Park Gate", "Elmstead"), shop("Kiosk", "5 Dock End", "Newport")
    )
    first, second = create(
        "orders",
        {"shop": stall["_id"], "product": apricot["_id"], "crates": 4},
        {"shop": shops["Daily Basket"]["_id"], "product": melon["_id"], "crates": 9, "status": "packed"},
    )
    praise, moan = create(
        "reviews",
        {"product": apricot["_id"], "stars": 5, "comment": "Smells of summer"},
        {"product": products["Lemon"]["_id"], "stars": 1, "comment": "Dry"},
    )

    time.sleep(1.2)
    for row, change in (
        (products["Apple"], {"price": 13}),
        (apricot, {"stock": 20, "tags": ["stone", "summer"]}),
        (products["Plum"], {"stock": 45}),
        (cliff, {"organic": True}),
        (growers["River Farm"], {"name": "River Bend Farm"}),
        (first, {"status": "packed"}),
        (orders[1], {"crates": 7, "status": "packed"}),
        (stall, {"address": {"street": "3 Park Gate"}}),
        (praise, {"stars": 4}),
    ):
        show(api, write(api, "PATCH", row, change))
    show(api, write(api, "PUT", shops["Corner Greens"], shop("Corner Greens", "40 High Street", "Ashford")))
    show(api, write(api, "PUT", melon, {"name": "Watermelon", "grower": valley["_id"], "price": 11}))
    get(api, "products", embedded={"grower": 1})
    get(api, "orders", where={"status": "packed"})

    for kind in ("growers", "shops", "reviews"):
        get(api, kind)
    for row in (products["Cherry"], products["Gooseberry"], growers["Sunny Slopes"], orders[4], orders[6], reviews[2]):
        show(api, row)
    for name, crates in (("Cherry", 2), ("Gooseberry", 6)):
        order = show(
            api, api.post("/orders", {"shop": stall["_id"], "product": products[name]["_id"], "crates": crates})
        )
        get(api, "orders", where={"shop": stall["_id"]})
        show(api, write(api, "PATCH", order, {"status": "delivered"}))
    get(api, "orders", embedded={"shop": 1}, max_results=6)
    get(api, "orders", embedded={"shop": 1}, max_results=6, page=2)
    get(api, "products", where={"grower": valley["_id"]})
    get(api, "products", projection={"name": 1, "tags": 1}, sort="name")
    get(api, "reviews", embedded={"product": 1})
    get(api, "shops", sort="-name")

    for row in (lime, products["Fig"], second, orders[0], moan, reviews[3], kiosk, show(api, cliff)):
        write(api, "DELETE", row)
    for kind in KINDS:
        get(api, kind)

    show(api, lime, 404)
    show(api, second, 404)
    api.post("/products", {"name": "Pear", "grower": valley["_id"], "price": 15}, status=422)
    api.post("/products", {"name": "Damson", "grower": valley["_id"]}, status=422)
    api.post("/growers", {"name": "Inland Acres", "region": "central"}, status=422)
    api.post("/orders", {"shop": stall["_id"], "product": lime["_id"], "crates": 2}, status=422)
    write(api, "PATCH", reviews[0], {"stars": 6}, 422)
    write(api, "PATCH", products["Apple"], {"price": 14}, 412)
    api.patch(f"/products/{products['Pear']['_id']}", {"stock": 55}, status=428)
    get(api, "products")


def casual(api):
    growers, products, shops = (by_name(api, kind) for kind in KINDS[:3])
    orders, reviews = rows(api, "orders"), rows(api, "reviews")
    show(api, products["Apple"], embedded={"grower": 1})
    show(api, orders[2], embedded={"shop": 1, "product": 1})
    for where in ({"name": "Pear"}, {"tags": "stone"}, {"price": {"$gt": 30}}, {"stock": {"$gte": 60}}):
        get(api, "products", where=where)
    get(api, "products", where={"grower": growers["Sunny Slopes"]["_id"]}, embedded={"grower": 1})
    get(api, "products", sort="-price")
    get(api, "products", max_results=5, page=2)
    get(api, "products", projection={"name": 1, "price": 1})
    for where in ({"region": "south"}, {"organic": True}, {"name": "Windy Ridge"}):
        get(api, "growers", where=where)
    get(api, "growers", sort="name")
    get(api, "shops", where={"address.town": "Ashford"})
    get(api, "shops", where={"name": "Corner Greens"})
    get(api, "orders", where={"status": "open"}, embedded={"product": 1})
    get(api, "orders", where={"shop": shops["Corner Greens"]["_id"]})
    get(api, "orders", sort="-crates", max_results=4)
    get(api, "reviews", where={"product": products["Apple"]["_id"]})
    get(api, "reviews", where={"stars": {"$lt": 5}})

    def create(kind, body):
        return show(api, api.post(f"/{kind}", body))["_id"]

    valley = create("growers", {"name": "Green Valley", "region": "east", "organic": True})
    apricot = create("products", {"name": "Apricot", "grower": valley, "price": 31, "stock": 24, "tags": ["stone"]})
    stall = create("shops", shop("Park Stall", "1 Park Gate", "Elmstead"))
    create("orders", {"shop": stall, "product": apricot, "crates": 4})
    create("reviews", {"product": apricot, "stars": 5, "comment": "Smells of summer"})
    for row, change in (
        (products["Apple"], {"price": 13}),
        (growers["River Farm"], {"name": "River Bend Farm"}),
        (orders[1], {"status": "packed"}),
        (shops["Daily Basket"], {"name": "Weekly Basket"}),
    ):
        show(api, write(api, "PATCH", row, change))
    show(api, write(api, "PUT", shops["Corner Greens"], shop("Corner Greens", "40 High Street", "Ashford")))
    for kind, row in (
        ("products", products["Gooseberry"]),
        ("growers", growers["Windy Ridge"]),
        ("orders", orders[0]),
        ("reviews", reviews[3]),
    ):
        write(api, "DELETE", row)
        get(api, kind)


def reads(api):
    grower = named(api, "growers", "Meadow Berries")
    show(api, grower)
    berry, _ = rows(api, "products", where={"grower": grower["_id"]})
    show(api, berry)
    show(api, berry, embedded={"grower": 1})
    for where in ({"tags": "autumn"}, {"price": {"$gt": 20}}, {"stock": {"$lt": 20}}, {"name": "Banana"}):
        get(api, "products", where=where)
    get(api, "products", where={"tags": "berry", "stock": {"$gte": 22}}, sort="-name")
    get(api, "products", max_results=4, page=2)
    get(api, "products", sort="-price", max_results=2)
    get(api, "products", projection={"name": 1, "stock": 1})
    get(api, "growers", where={"region": "north"})
    get(api, "growers", where={"organic": False}, sort="-name")
    buyer = rows(api, "shops", where={"address.town": "Newport"})[1]
    show(api, buyer)
    order = rows(api, "orders", where={"shop": buyer["_id"]})[0]
    show(api, order)
    show(api, order, embedded={"shop": 1, "product": 1})
    get(api, "orders", where={"status": "packed"}, embedded={"product": 1})
    get(api, "orders", sort="crates", max_results=3)
    show(api, rows(api, "reviews", where={"product": order["product"]})[1])
    get(api, "reviews", where={"stars": {"$lt": 4}})


def writes(api):
    grower = show(api, api.post("/growers", {"name": "Lakeside Vines", "region": "south"}))
    grape = api.post("/products", {"name": "Grape", "grower": grower["_id"], "price": 27.5, "tags": ["autumn"]})
    show(api, grape)
    buyer = api.post("/shops", shop("Green Barrow", "12 Mill Lane", "Ashford"))
    get(api, "shops")
    order = show(api, api.post("/orders", {"shop": buyer["_id"], "product": grape["_id"], "crates": 11}))
    time.sleep(1.2)
    show(api, write(api, "PATCH", order, {"status": "delivered"}))
    show(api, write(api, "PATCH", named(api, "products", "Orange"), {"price": 15.25, "stock": 95}))
    show(api, write(api, "PUT", named(api, "shops", "Village Pantry"), shop("Village Larder", "9 Oak Row", "Elmstead")))
    quince = named(api, "products", "Quince")
    api.post("/reviews", {"product": quince["_id"], "stars": 3, "comment": "Hard to peel"})
    write(api, "DELETE", rows(api, "reviews", where={"product": quince["_id"]})[0])
    get(api, "reviews")
    write(api, "DELETE", grape)
    get(api, "products")
    write(api, "PATCH", grower, {"region": "east"})
    get(api, "growers", where={"region": "east"})


def errors(api):
    peach, grower = named(api, "products", "Peach"), named(api, "growers", "Hillside Orchard")
    buyer = named(api, "shops", "Harbour Grocer")
    for kind in ("products", "growers", "orders"):
        get(api, f"{kind}/5f0c1a2b3c4d5e6f70819203", 404)
    for kind, body in (
        ("products", {"name": "Lemon", "grower": grower["_id"], "price": 20}),
        ("products", {"name": "Medlar", "grower": grower["_id"]}),
        ("products", {"grower": grower["_id"], "price": 8}),
        ("products", {"name": "Medlar", "grower": grower["_id"], "price": "cheap"}),
        ("growers", {"name": "Sunny Slopes", "region": "west"}),
        ("growers", {"name": "Island Groves", "region": "overseas"}),
        ("shops", shop("The Fruit Bowl", "6 New Road", "Elmstead")),
        ("orders", {"shop": buyer["_id"], "product": "5f0c1a2b3c4d5e6f70819204", "crates": 3}),
        ("reviews", {"product": peach["_id"], "stars": 10}),
    ):
        api.post(f"/{kind}", body, status=422)
    write(api, "PATCH", grower, {"region": "highlands"}, 422)
    api.patch(f"/shops/{buyer['_id']}", {"name": "Harbour Stores"}, status=428)
    api.delete(f"/products/{peach['_id']}", status=428)
    changed = write(api, "PATCH", peach, {"stock": 30})
    write(api, "PATCH", peach, {"stock": 25}, 412)
    write(api, "DELETE", peach, status=412)
    write(api, "DELETE", changed)
    show(api, peach, 404)
    write(api, "PATCH", changed, {"stock": 20}, 404)
    get(api, "growers")


def tasks(api):
    # Pack a shop's open order, and take its crates from the stock.
    buyer = named(api, "shops", "Daily Basket")
    (order,) = rows(api, "orders", where={"shop": buyer["_id"], "status": "open"})
    product = get(api, f"products/{order['product']}")
    write(api, "PATCH", order, {"status": "packed"})
    show(api, write(api, "PATCH", product, {"stock": product["stock"] - order["crates"]}))
    get(api, "orders", where={"shop": buyer["_id"]}, embedded={"product": 1})

    # A new grower takes over another's products.
    old = named(api, "growers", "Old Mill Gardens")
    new = api.post("/growers", {"name": "New Mill Gardens", "region": "east", "organic": True})
    for product in rows(api, "products", where={"grower": old["_id"]}):
        write(api, "PATCH", product, {"grower": new["_id"]})
    write(api, "DELETE", old)
    get(api, "products", where={"grower": new["_id"]}, embedded={"grower": 1})
    get(api, "growers", sort="name")

    # Order the dearest product, change the order, review the product, and clear away delivered orders.
    (dearest,) = rows(api, "products", sort="-price", max_results=1)
    order = show(api, api.post("/orders", {"shop": buyer["_id"], "product": dearest["_id"], "crates": 25}))
    write(api, "PATCH", order, {"crates": 30})
    api.post("/reviews", {"product": dearest["_id"], "stars": 5, "comment": "Worth the price"})
    get(api, "reviews", where={"product": dearest["_id"]})
    for order in rows(api, "orders", where={"status": "delivered"}):
        write(api, "DELETE", order)
    get(api, "orders", sort="-crates", max_results=5)


def all_rows(api):
    tables = {kind: {} for kind in KINDS}
    for kind, found in tables.items():
        page = 1
        while items := rows(api, kind, sort="_id", max_results=50, page=page):
            found.update({row["_id"]: row for row in items})
            page += 1
    return tables
