"""Kinto, with 3 buckets, 5 collections, 3 groups and 27 records. Calls are made as mara.

It keeps its data in memory, so each start seeds it again. The seed gives every id and clock, which Kinto allows.
"""

import base64
import itertools
import secrets
import uuid

from tests.applications.application import Application

SETTINGS = """\
[server:main]
use = egg:waitress#main
host = 127.0.0.1
port = {port}
[app:main]
use = egg:kinto
kinto.includes = kinto.plugins.accounts
kinto.storage_backend = kinto.core.storage.memory
kinto.cache_backend = kinto.core.cache.memory
kinto.permission_backend = kinto.core.permission.memory
kinto.userid_hmac_secret = {secret}
multiauth.policies = account
multiauth.policy.account.use = kinto.plugins.accounts.AccountsPolicy
kinto.account_create_principals = system.Everyone
kinto.bucket_create_principals = system.Authenticated
"""
BUCKETS = {"library": "Town library", "workshop": "Repair workshop", "archive": "Old catalogues"}
COLLECTIONS = {
    "library/books": "Books",
    "library/loans": "Loans",
    "workshop/jobs": "Open jobs",
    "workshop/parts": "Spare parts",
    "archive/maps": "Maps",
}
GROUPS = {
    "library/staff": ["account:mara", "account:jonas"],
    "library/volunteers": ["account:lucia"],
    "workshop/fitters": ["account:jonas", "account:tom"],
}
RECORDS = {
    "library/books": (
        ("title", "author", "year", "genre", "available"),
        ("Middlemarch", "Eliot", 1871, "novel", True),
        ("Frankenstein", "Shelley", 1818, "horror", False),
        ("The Time Machine", "Wells", 1895, "science fiction", True),
        ("Dracula", "Stoker", 1897, "horror", True),
        ("Emma", "Austen", 1815, "novel", True),
        ("Leaves of Grass", "Whitman", 1855, "poetry", False),
        ("The War of the Worlds", "Wells", 1898, "science fiction", False),
        ("Persuasion", "Austen", 1817, "novel", True),
        ("Les Misérables", "Hugo", 1862, "novel", False),
        ("Goblin Market", "Rossetti", 1863, "poetry", True),
        ("The Moonstone", "Collins", 1868, "mystery", True),
        ("The Sign of the Four", "Doyle", 1890, "mystery", True),
    ),
    "library/loans": (
        ("book", "reader", "days"),
        ("Frankenstein", "jonas", 14),
        ("Leaves of Grass", "lucia", 28),
        ("The War of the Worlds", "tom", 7),
        ("Les Misérables", "lucia", 21),
    ),
    "workshop/jobs": (
        ("item", "status", "priority"),
        ("Toaster", "open", 2),
        ("Bicycle", "waiting", 1),
        ("Desk lamp", "done", 4),
        ("Radio", "open", 3),
        ("Kettle", "open", 5),
    ),
    "workshop/parts": (("name", "stock"), ("Fuse", 40), ("Brake cable", 0), ("Switch", 12), ("Valve", 3)),
    "archive/maps": (("title", "year"), ("Harbour", 1902), ("Old town", 1888)),
}


def record_id(name):
    """The id of the seeded record whose first value is `name`, in the collection before the slash."""
    return str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_OID, name).bytes, version=4))


class Kinto(Application):
    program = "kinto"
    install = "pip install kinto==26.5.0"
    usual_port = 8889
    health = "/v1/__lbheartbeat__"
    persists = False

    def prepare(self):
        self._password = secrets.token_hex()
        self.headers = {"Authorization": f"Basic {base64.b64encode(f'mara:{self._password}'.encode()).decode()}"}
        (self.folder / "kinto.ini").write_text(SETTINGS.format(port=self.port, secret=secrets.token_hex()))

    def command(self):
        return ["start", "--ini", "kinto.ini", "--port", self.port]

    def seed(self, api):
        clock = itertools.count(1_767_258_000_000, 3_723_457)

        def put(path, data):
            api.put(f"/v1/buckets/{path}", {"data": data | {"last_modified": next(clock)}})

        api.put("/v1/accounts/mara", {"data": {"password": self._password}}, headers={"Authorization": ""})
        for bucket, title in BUCKETS.items():
            put(bucket, {"title": title})
        for path, title in COLLECTIONS.items():
            put(path.replace("/", "/collections/"), {"title": title})
        for path, members in GROUPS.items():
            put(path.replace("/", "/groups/"), {"members": members})
        for path, (columns, *rows) in RECORDS.items():
            for row in rows:
                key = record_id(f"{path.partition('/')[2]}/{row[0]}")
                put(f"{path.replace('/', '/collections/')}/records/{key}", dict(zip(columns, row, strict=True)))
