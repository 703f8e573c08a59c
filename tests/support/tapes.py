"""Script a small application's traffic: each write says what was sent, and what else the application did."""

from copy import deepcopy
from datetime import timedelta

from tests.support.har import START, entry, write_har
from tests.support.learning import Copy

LONG_AGO = "2025-03-04T05:06:07Z"


class Tape:
    def __init__(self, folder):
        self.path, self.entries, self.collections = folder / "capture.har", [], []

    def __call__(self, method, url, answer=None, **options):
        self.entries.append(entry(method, url, answer, **options))

    @property
    def now(self):
        """The time of the next call."""
        return (START + timedelta(seconds=len(self.entries))).strftime("%Y-%m-%dT%H:%M:%SZ")

    def collection(self, url, *rows, key="id"):
        self.collections.append(Collection(self, url, rows, key))
        return self.collections[-1]

    def learn(self):
        """End by listing every collection, since a write is served only once a read has confirmed it."""
        for collection in self.collections:
            collection.list()
        return Copy(write_har(self.path, *self.entries))


class Collection:
    """Rows under one URL. It is listed once to begin with, and its first row is read."""

    def __init__(self, tape, url, rows, key):
        self.tape, self.url, self.key = tape, url, key
        self.rows = {row[key]: deepcopy(row) for row in rows}
        self.list()
        self.get(rows[0][key])

    def list(self):
        self.tape("GET", self.url, list(self.rows.values()))

    def get(self, key):
        self.tape("GET", f"{self.url}/{key}", self.rows[key])

    def create(self, sent, **made):
        row = sent | made
        self.rows[row[self.key]] = row
        self.tape("POST", self.url, row, sent=sent, status=201)

    def update(self, key, sent, method="PATCH", **made):
        self.rows[key] |= sent | made
        self.tape(method, f"{self.url}/{key}", self.rows[key], sent=sent)

    def act(self, key, action, sent=None, method="POST", **made):
        self.rows[key] |= made
        self.tape(method, f"{self.url}/{key}/{action}", self.rows[key], sent=sent)

    def delete(self, key):
        del self.rows[key]
        self.tape("DELETE", f"{self.url}/{key}", status=204)


def named(*names, first=1, **columns):
    """Rows with serial ids and these names. Each further column gives a value for each row."""
    return [
        {"id": first + place, "name": name} | {column: values[place] for column, values in columns.items()}
        for place, name in enumerate(names)
    ]
