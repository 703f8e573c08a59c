"""A small application of boats, whose recording a test respells in the dialect that it is about."""

from copy import deepcopy

from tests.support.har import entry

BOATS = [
    {"id": 11, "name": "Petrel", "rig": "sloop", "feet": 28},
    {"id": 12, "name": "Dunlin", "rig": "ketch", "feet": 41},
    {"id": 13, "name": "Avocet", "rig": "sloop", "feet": 33},
    {"id": 14, "name": "Merlin", "rig": "yawl", "feet": 36},
    {"id": 15, "name": "Curlew", "rig": "ketch", "feet": 52},
]
MISSING = {"problem": "No such boat"}


class Marina:
    """Each method makes a call and records it. `spell` takes the arguments of `entry`."""

    def __init__(self, spell=entry, **more):
        self.rows = {boat["id"]: boat | deepcopy(more) for boat in BOATS}
        self.entries, self._spell, self._more, self._last = [], spell, more, BOATS[-1]["id"]

    def note(self, method, url, answer=None, **how):
        self.entries.append(self._spell(method, url, deepcopy(answer), **how))

    def list(self, rig=None, **how):
        rows = [row for row in self.rows.values() if rig in (None, row["rig"])]
        self.note("GET", f"/api/boats?rig={rig}" if rig else "/api/boats", rows, **how)

    def get(self, key, **how):
        self.note(
            "GET", f"/api/boats/{key}", self.rows.get(key, MISSING), status=200 if key in self.rows else 404, **how
        )

    def add(self, members, **how):
        self._last += 1
        self.rows[self._last] = {"id": self._last} | members | deepcopy(self._more)
        self.note("POST", "/api/boats", self.rows[self._last], **{"sent": members, "status": 201} | how)
        self.get(self._last)

    def change(self, key, members, **how):
        self.rows[key] = self.rows[key] | members
        self.note("PATCH", f"/api/boats/{key}", self.rows[key], **{"sent": members} | how)
        self.get(key)

    def remove(self, *keys, answer=None, **how):
        for key in keys:
            del self.rows[key]
        self.note("DELETE", "/api/boats/" + ",".join(map(str, keys)), answer, status=200 if answer else 204, **how)
        self.get(keys[-1])
        self.list()

    def browse(self):
        self.list()
        self.list("sloop")
        self.list("ketch")
        for key in (11, 12, 99):
            self.get(key)
        return self

    def work(self):
        self.browse()
        self.add({"name": "Fulmar", "rig": "yawl", "feet": 24})
        self.add({"name": "Gannet", "rig": "sloop", "feet": 61})
        self.change(12, {"name": "Siskin"})
        self.change(14, {"rig": "ketch", "feet": 38})
        self.change(16, {"feet": 26})
        self.remove(13)
        self.remove(17)
        return self
