"""Eve on MongoDB, serving eve_service.py, with 6 growers, 12 products, 5 shops, 10 orders and 7 reviews."""

import shutil
from pathlib import Path

from tests.applications.application import Application, listens
from tests.support.ports import free_port

GROWERS = (
    ("Hillside Orchard", "north", True),
    ("River Farm", "south", False),
    ("Sunny Slopes", "south", True),
    ("Old Mill Gardens", "east", False),
    ("Windy Ridge", "west", False),
    ("Meadow Berries", "north", True),
)
PRODUCTS = (
    ("Apple", "Hillside Orchard", 12.5, 140, ["crisp", "autumn"]),
    ("Pear", "Hillside Orchard", 14, 60, ["autumn"]),
    ("Plum", "River Farm", 18, 0, ["stone", "summer"]),
    ("Cherry", "River Farm", 42, 15, ["stone", "summer"]),
    ("Peach", "Sunny Slopes", 26.5, 35, ["stone", "summer"]),
    ("Lemon", "Sunny Slopes", 21, 80, ["citrus"]),
    ("Orange", "Sunny Slopes", 16.75, 120, ["citrus", "winter"]),
    ("Quince", "Old Mill Gardens", 19, 8, ["autumn"]),
    ("Fig", "Old Mill Gardens", 38, 0, []),
    ("Gooseberry", "Windy Ridge", 29, 22, ["berry"]),
    ("Raspberry", "Meadow Berries", 48, 18, ["berry", "summer"]),
    ("Blueberry", "Meadow Berries", 45.5, 27, ["berry"]),
)
SHOPS = (
    ("Corner Greens", "4 Market Street", "Ashford"),
    ("The Fruit Bowl", "18 Quay Road", "Newport"),
    ("Daily Basket", "2 Station Lane", "Ashford"),
    ("Harbour Grocer", "71 Pier Walk", "Newport"),
    ("Village Pantry", "9 Church Row", "Elmstead"),
)
ORDERS = (
    ("Corner Greens", "Apple", 12, "delivered"),
    ("Corner Greens", "Lemon", 3, "open"),
    ("The Fruit Bowl", "Cherry", 5, "packed"),
    ("The Fruit Bowl", "Apple", 20, "open"),
    ("Daily Basket", "Orange", 15, "delivered"),
    ("Daily Basket", "Raspberry", 2, "open"),
    ("Daily Basket", "Pear", 8, "packed"),
    ("Harbour Grocer", "Peach", 6, "open"),
    ("Harbour Grocer", "Orange", 10, "packed"),
    ("Village Pantry", "Quince", 1, "delivered"),
)
REVIEWS = (
    ("Apple", 5, "Crisp and sweet"),
    ("Apple", 4, "A few were bruised"),
    ("Cherry", 5, "Sold out by noon"),
    ("Orange", 3, "Thick peel"),
    ("Peach", 2, "Picked too early"),
    ("Peach", 4, "Better this week"),
    ("Quince", 4, "Good for jelly"),
)


def shop(name, street, town):
    return {"name": name, "address": {"street": street, "town": town}}


class Eve(Application):
    program = "mongod"
    install = (
        "micromamba create -p $TOOLS/eve -c conda-forge mongodb=8.0.23 python=3.11 pip && "
        "$TOOLS/eve/bin/pip install eve==2.3.1"
    )
    usual_port = 5000

    def prepare(self):
        self._mongod, self._database_port = self.executable, free_port()
        self.executable = self.find("python")
        self.headers = {"Accept": "application/json"}
        shutil.copy(Path(__file__).with_name("eve_service.py"), self.folder)  # here, `eve` would name this module

    def start_services(self):
        address = ["--bind_ip", "127.0.0.1", "--port", self._database_port, "--nounixsocket"]
        self.launch([self._mongod, "--dbpath", self.data, *address], lambda: listens(self._database_port))

    def command(self):
        return ["eve_service.py", self.port, self._database_port]

    def seed(self, api):
        ids = {}
        for name, region, organic in GROWERS:
            ids[name] = api.post("/growers", {"name": name, "region": region, "organic": organic})["_id"]
        for name, grower, price, stock, tags in PRODUCTS:
            product = {"name": name, "grower": ids[grower], "price": price, "stock": stock, "tags": tags}
            ids[name] = api.post("/products", product)["_id"]
        for row in SHOPS:
            ids[row[0]] = api.post("/shops", shop(*row))["_id"]
        for buyer, product, crates, status in ORDERS:
            api.post("/orders", {"shop": ids[buyer], "product": ids[product], "crates": crates, "status": status})
        for product, stars, comment in REVIEWS:
            api.post("/reviews", {"product": ids[product], "stars": stars, "comment": comment})
