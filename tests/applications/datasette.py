"""Datasette with its JSON write API, on one SQLite file of 4 tables and 42 rows."""

import sqlite3
import subprocess
from contextlib import closing

from tests.applications.application import Application

SECRET = "throwaway-pears"
SCHEMA = """
create table growers (id integer primary key, name text not null unique, region text, hectares real);
create table fruit (
    id integer primary key, name text not null, colour text, price integer, grower_id integer references growers(id)
);
create table orders (
    id integer primary key, customer text not null, status text default 'open', crates integer, due text
);
create table depots (code text primary key, town text, shelves integer);
"""
ROWS = {
    "growers": [
        (1, "Hill Farm", "north", 12.5),
        (2, "River Bend", "south", 8.0),
        (3, "Old Meadow", "north", 21.25),
        (4, "Sunny Side", "south", 4.5),
        (5, "Top Field", "east", 30.0),
        (6, "Walled Garden", "west", 0.75),
    ],
    "fruit": [
        (1, "Apple", "red", 3, 1),
        (2, "Pear", "green", 4, 1),
        (3, "Plum", "purple", 5, 2),
        (4, "Cherry", "red", 9, 3),
        (5, "Quince", "yellow", 6, 6),
        (6, "Apricot", "orange", 7, 4),
        (7, "Gooseberry", "green", 8, 3),
        (8, "Blackberry", "purple", 12, 5),
        (9, "Lemon", "yellow", 2, 4),
        (10, "Raspberry", "red", 11, 5),
        (11, "Peach", "orange", 10, 2),
        (12, "Lime", "green", 1, 4),
        (13, "Damson", "purple", 14, 1),
        (14, "Strawberry", "red", 13, 2),
        (15, "Greengage", "green", 16, 6),
        (16, "Medlar", None, 15, None),
    ],
    "orders": [
        (1, "Corner shop", "open", 4, "2026-09-03"),
        (2, "School canteen", "packed", 12, "2026-09-01"),
        (3, "Jam kitchen", "open", 20, "2026-09-15"),
        (4, "Harbour cafe", "delivered", 2, "2026-08-21"),
        (5, "Market stall", "packed", 9, "2026-09-05"),
        (6, "Cider press", "open", 35, "2026-10-02"),
        (7, "Station kiosk", "delivered", 1, "2026-08-28"),
        (8, "Hill hotel", "open", 7, "2026-09-11"),
        (9, "Corner shop", "delivered", 5, "2026-08-14"),
        (10, "Ferry bar", "cancelled", 3, "2026-08-30"),
        (11, "Jam kitchen", "packed", 18, "2026-09-02"),
        (12, "Village bakery", "open", 6, "2026-09-20"),
        (13, "Hill hotel", "cancelled", 10, "2026-08-25"),
        (14, "Juice van", "open", 15, "2026-09-08"),
    ],
    "depots": [
        ("ash", "Ashby", 40),
        ("bri", "Bridgend", 25),
        ("col", "Coldwater", 90),
        ("dun", "Dunmore", 12),
        ("elm", "Elmstead", 60),
        ("fox", "Foxhill", 33),
    ],
}


class Datasette(Application):
    program = "datasette"
    install = "python -m venv $TOOLS/datasette && $TOOLS/datasette/bin/pip install datasette==1.0a41"
    usual_port = 8001
    health = "/-/versions.json"

    def prepare(self):
        with closing(sqlite3.connect(self.data / "market.db")) as database, database:
            database.executescript(SCHEMA)
            for table, rows in ROWS.items():
                database.executemany(f"insert into {table} values ({', '.join('?' * len(rows[0]))})", rows)
        token = subprocess.check_output([self.executable, "create-token", "root", "--secret", SECRET], text=True)
        self.headers = {"Authorization": f"Bearer {token.strip()}"}

    def command(self):
        patient = ["--setting", "sql_time_limit_ms", "20000", "--setting", "facet_time_limit_ms", "20000"]
        return ["serve", "data/market.db", "--port", self.port, "--root", "--secret", SECRET, *patient]
