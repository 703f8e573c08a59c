"""Feathers serving feathers_service.js on SQLite, with 7 customers, 16 tickets and 9 replies."""

from pathlib import Path

from tests.applications.application import Application, tools
from tests.support.needs import need

ROWS = {
    "customers": (
        ("name", "email", "city"),
        ("Mara Lind", "mara@mail.example", "Ashby"),
        ("Owen Price", "owen@mail.example", "Newport"),
        ("Ines Duarte", "ines@mail.example", "Ashby"),
        ("Tom Hale", "tom@mail.example", "Elmstead"),
        ("Priya Rao", "priya@mail.example", "Newport"),
        ("Lars Berg", "lars@mail.example", "Foxhill"),
        ("Yuki Mori", "yuki@mail.example", "Ashby"),
    ),
    "tickets": (
        ("subject", "status", "priority", "customerId"),
        ("Late delivery", "open", 3, 1),
        ("Wrong apples in the crate", "waiting", 2, 2),
        ("Invoice sent twice", "closed", 1, 3),
        ("Basket empties itself", "open", 5, 4),
        ("Refund for broken jars", "open", 4, 1),
        ("Standing order for pears", "waiting", 2, 5),
        ("Old prices on the jam page", "closed", 3, 3),
        ("Delivery on Saturdays", "open", 1, 6),
        ("New address for invoices", "closed", 2, 5),
        ("Crates not collected", "open", 4, 2),
        ("Photos load slowly", "waiting", 1, 4),
        ("Card was refused", "open", 5, 3),
        ("Gift voucher has expired", "closed", 3, 6),
        ("Cider is cloudy", "open", 2, 1),
        ("Cannot sign in", "waiting", 4, 5),
        ("Missing receipt", "open", 3, 2),
    ),
    "replies": (
        ("text", "ticketId"),
        ("The van broke down", 1),
        ("It is on its way now", 1),
        ("Which kind did you get?", 2),
        ("Please ignore the second", 3),
        ("Which browser is it?", 4),
        ("Could you send a photo?", 5),
        ("The refund is approved", 5),
        ("We will come on Friday", 10),
        ("Try the new link", 15),
    ),
}


class Feathers(Application):
    program = "node"
    install = (
        "npm install --prefix $TOOLS/feathers @feathersjs/feathers@5.0.50 @feathersjs/koa@5.0.50"
        " @feathersjs/knex@5.0.50 @feathersjs/schema@5.0.50 @feathersjs/typebox@5.0.50 knex@3.3.0"
        " better-sqlite3@12.11.1"
    )
    usual_port = 3030
    health = "/customers"

    def prepare(self):
        self.modules = tools() / "feathers/node_modules"
        need(self.modules.exists(), f"Feathers is not installed: {self.install}")

    def command(self):
        return [Path(__file__).with_name("feathers_service.js"), self.port, "data/desk.sqlite"]

    def environment(self):
        return super().environment() | {"NODE_PATH": str(self.modules), "NODE_ENV": "production"}

    def seed(self, api):
        for table, (names, *rows) in ROWS.items():
            for row in rows:
                api.post(f"/{table}", dict(zip(names, row, strict=True)))
