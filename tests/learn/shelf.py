"""A small application of folders and links, which words its errors in whatever style it is given."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from tests.support.har import entry

STATES = ["unread", "reading", "done"]
TYPES = {"name": str, "title": str, "url": str, "state": str, "stars": int, "rank": int, "folder_id": int}
DEFAULTS = {
    "folder": {"name": None, "rank": 0},
    "link": {"title": None, "url": None, "folder_id": None, "state": "unread", "stars": 0},
}
UNIQUE = {"folder": "name", "link": "url"}
LONGEST, PAGE_SIZE = 40, 10


class Fault(NamedTuple):
    kind: str
    noun: str
    member: str = ""
    value: object = None
    body: object = None
    verb: str = ""


class Shelf:
    def __init__(self, style):
        self.style = style
        names, titles = ("Recipes", "Travel", "Papers", "Music"), ("Rye bread", "Night trains", "Dal", "Raft", "Paxos")
        self.rows = {
            "folder": {n: {"id": n, "name": name, "rank": n % 2} for n, name in enumerate(names, 1)},
            "link": {
                n: {"id": n, "title": title, "url": f"https://example.com/{n * 37}", "folder_id": 1 + n % 3}
                | {"state": STATES[n % 2], "stars": n % 4}
                for n, title in enumerate(titles, 11)
            },
        }

    def record(self, method, url, sent=None):
        status, answer = self(method, url, sent)
        return entry(method, url, answer, sent=sent, status=status)

    def __call__(self, method, url, sent=None):
        target = urlsplit(url)
        noun, key = re.fullmatch(r"/api/(\w+)s(?:/(\d+))?", target.path).groups()
        rows, query = self.rows[noun], dict(parse_qsl(target.query))
        if faults := list(self._faults(method, noun, key, query, sent)):
            return self.style(faults)
        if method == "GET":
            order = query.get("sort", "id")
            return 200, rows[int(key)] if key else sorted(rows.values(), key=lambda row: row[order])
        if method == "DELETE":
            del rows[int(key)]
            return 204, None
        number = int(key or max(rows) + 1)
        rows[number] = (rows.get(number) or {"id": number} | DEFAULTS[noun]) | sent
        return 200 if key else 201, rows[number]

    def _faults(self, method, noun, key, query, sent):
        if key and int(key) not in self.rows[noun]:
            yield Fault("missing", noun, value=int(key))
        elif query.get("sort", "id") not in ("id", *DEFAULTS[noun]):
            yield Fault("sort", noun, "sort", query["sort"])
        elif not query.get("limit", "1").isdigit():
            yield Fault("limit", noun, "limit", query["limit"])
        elif method == "DELETE" and noun == "folder":
            if any(link["folder_id"] == int(key) for link in self.rows["link"].values()):
                yield Fault("in-use", noun, value=int(key))
        elif method in ("POST", "PATCH"):
            kinds = {member: self._fault(noun, key, member, sent) for member in DEFAULTS[noun]}
            verb = "update" if key else "create"
            yield from (
                Fault(kind, noun, member, sent.get(member), sent, verb) for member, kind in kinds.items() if kind
            )

    def _fault(self, noun, key, member, sent):
        if member not in sent:
            return "required" if DEFAULTS[noun][member] is None and not key else None
        value, others = sent[member], [row for row in self.rows[noun].values() if str(row["id"]) != key]
        tests = {
            "type": lambda: type(value) is not TYPES[member],
            "blank": lambda: value == "",
            "url": lambda: member == "url" and not value.startswith("https://"),
            "long": lambda: member == "title" and len(value) > LONGEST,
            "choice": lambda: member == "state" and value not in STATES,
            "range": lambda: member == "stars" and not 0 <= value <= 5,
            "reference": lambda: member == "folder_id" and value not in self.rows["folder"],
            "taken": lambda: member == UNIQUE[noun] and any(row[member] == value for row in others),
        }
        return next((kind for kind, fails in tests.items() if fails()), None)
