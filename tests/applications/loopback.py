"""LoopBack 4 serving loopback_service.js, with 6 authors, 16 books, 7 members and 10 loans."""

from pathlib import Path

from tests.applications.application import Application, tools
from tests.support.needs import need

ROWS = {
    "authors": (
        ("name", "country", "born"),
        ("Edith Marsh", "Ireland", 1948),
        ("Paulo Neves", "Portugal", 1971),
        ("Sigrid Holm", "Norway", 1962),
        ("Colm Avery", "Ireland", 1985),
        ("Nadia Karam", "Lebanon", 1977),
        ("Jonas Vik", "Norway", 1990),
    ),
    "books": (
        ("title", "genre", "year", "copies", "authorId"),
        ("The Salt Road", "novel", 1994, 3, 1),
        ("Night Ferry", "crime", 2011, 2, 3),
        ("Small Hours", "poetry", 2003, 1, 5),
        ("South by Rail", "travel", 2016, 2, 2),
        ("A House of Rain", "novel", 2001, 4, 1),
        ("Cold Harbour", "crime", 2014, 5, 3),
        ("River Songs", "poetry", 2019, 1, 4),
        ("The Last Orchard", "novel", 2021, 6, 4),
        ("Islands on Foot", "travel", 2008, 0, 2),
        ("The Night Porter", "crime", 2022, 3, 6),
        ("Cedar and Stone", "novel", 2012, 2, 5),
        ("Winter Light", "poetry", 1988, 0, 1),
        ("The Coast Road", "travel", 2023, 4, 6),
        ("No Witness", "crime", 1999, 1, 3),
        ("The Glass House", "novel", 2018, 2, 2),
        ("Letters from the River", "travel", 2005, 1, 5),
    ),
    "members": (
        ("name", "email", "active"),
        ("Mara Lind", "mara@mail.example", True),
        ("Owen Price", "owen@mail.example", True),
        ("Ines Duarte", "ines@mail.example", False),
        ("Tom Hale", "tom@mail.example", True),
        ("Priya Rao", "priya@mail.example", True),
        ("Lars Berg", "lars@mail.example", False),
        ("Yuki Mori", "yuki@mail.example", True),
    ),
    "loans": (
        ("bookId", "memberId", "due", "returned"),
        (1, 1, "2026-08-14T00:00:00.000Z", True),
        (6, 1, "2026-09-18T00:00:00.000Z", False),
        (8, 2, "2026-09-04T00:00:00.000Z", False),
        (3, 3, "2026-07-30T00:00:00.000Z", True),
        (10, 4, "2026-09-25T00:00:00.000Z", False),
        (8, 5, "2026-09-11T00:00:00.000Z", False),
        (4, 5, "2026-08-21T00:00:00.000Z", True),
        (2, 6, "2026-06-12T00:00:00.000Z", True),
        (13, 2, "2026-10-02T00:00:00.000Z", False),
        (5, 4, "2026-08-28T00:00:00.000Z", False),
    ),
}


class LoopBack(Application):
    program = "node"
    install = (
        "npm install --prefix $TOOLS/loopback --ignore-scripts @loopback/core@7.0.15 @loopback/repository@8.0.15"
        " @loopback/rest@15.0.16 @loopback/rest-crud@0.19.11"
    )
    usual_port = 3000
    health = "/books/count"

    def prepare(self):
        self.modules = tools() / "loopback/node_modules"
        need(self.modules.exists(), f"LoopBack is not installed: {self.install}")

    def command(self):
        return [Path(__file__).with_name("loopback_service.js"), self.port, "data/library.json"]

    def environment(self):
        return super().environment() | {"NODE_PATH": str(self.modules)}

    def seed(self, api):
        for table, (names, *rows) in ROWS.items():
            for row in rows:
                api.post(f"/{table}", dict(zip(names, row, strict=True)))
