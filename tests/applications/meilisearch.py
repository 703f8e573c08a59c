"""Meilisearch, with 3 indexes and 26 documents. Its writes are queued, and a client here waits for each to finish."""

import secrets
import time

from tests.applications.application import Application

INDEXES = {
    "books": (
        ("id", "title", "author", "year", "genre"),
        (1, "Middlemarch", "Eliot", 1871, "novel"),
        (2, "Frankenstein", "Shelley", 1818, "horror"),
        (3, "The Time Machine", "Wells", 1895, "scifi"),
        (4, "Dracula", "Stoker", 1897, "horror"),
        (5, "Emma", "Austen", 1815, "novel"),
        (6, "Leaves of Grass", "Whitman", 1855, "poetry"),
        (7, "The War of the Worlds", "Wells", 1898, "scifi"),
        (8, "Persuasion", "Austen", 1817, "novel"),
        (9, "Les Misérables", "Hugo", 1862, "novel"),
        (10, "Goblin Market", "Rossetti", 1863, "poetry"),
        (11, "The Moonstone", "Collins", 1868, "mystery"),
        (12, "The Sign of the Four", "Doyle", 1890, "mystery"),
        (13, "The Invisible Man", "Wells", 1896, "scifi"),
        (14, "Silas Marner", "Eliot", 1861, "novel"),
    ),
    "products": (
        ("sku", "name", "category", "price", "in_stock"),
        ("K-100", "Steel kettle", "kitchen", 39, True),
        ("K-220", "Bread knife", "kitchen", 24, False),
        ("G-310", "Garden hose", "garden", 18, True),
        ("G-450", "Steel spade", "garden", 32, True),
        ("L-500", "Desk lamp", "office", 45, True),
        ("L-610", "Floor lamp", "living", 89, False),
        ("O-700", "Paper tray", "office", 9, True),
        ("K-330", "Copper pan", "kitchen", 74, True),
    ),
    "stores": (
        ("id", "city", "staff"),
        (1, "Malmö", 6),
        (2, "Porto", 4),
        (3, "Ghent", 9),
        (4, "Leeds", 3),
    ),
}
SETTINGS = {
    "books": {"filterableAttributes": ["author", "genre", "year"], "sortableAttributes": ["title", "year"]},
    "products": {"filterableAttributes": ["category", "in_stock", "price"], "sortableAttributes": ["price"]},
}


class Meilisearch(Application):
    program = "meilisearch"
    install = "micromamba create -p $TOOLS/meilisearch -c conda-forge meilisearch=1.5.1"
    usual_port = 7700
    health = "/health"

    def prepare(self):
        self._key = secrets.token_hex()
        self.headers = {"Authorization": f"Bearer {self._key}"}

    def command(self):
        return ["--http-addr", f"127.0.0.1:{self.port}", "--db-path", self.data / "db", "--no-analytics"]

    def environment(self):
        return super().environment() | {"MEILI_MASTER_KEY": self._key}

    def settle(self, answer):
        while isinstance(answer, dict) and "taskUid" in answer:
            if self.api.get(f"/tasks/{answer['taskUid']}")["status"] not in ("enqueued", "processing"):
                return
            time.sleep(0.02)

    def seed(self, api):
        for uid, (columns, *rows) in INDEXES.items():
            api.post("/indexes", {"uid": uid, "primaryKey": columns[0]})
            api.post(f"/indexes/{uid}/documents", [dict(zip(columns, row, strict=True)) for row in rows])
        for uid, settings in SETTINGS.items():
            api.patch(f"/indexes/{uid}/settings", settings)
