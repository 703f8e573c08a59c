from tests.support.mockups import Mockup, found, route


class Defaults(Mockup):
    """New shares copy a document of defaults. A POST creates or replaces, and a delete succeeds twice."""

    def seed(self):
        self.defaults = {"id": "", "label": "", "rescan": 3600, "mode": "both", "paused": False, "peers": []}
        self.shares = {}
        for key, rescan in (("fruit", 60), ("maps", 600), ("orders", 3600), ("photos", 120)):
            self.put({"id": key, "label": key.title(), "rescan": rescan, "peers": ["attic", "van"]})

    def put(self, sent, old=None):
        share = (old or self.defaults) | sent
        self.shares[share["id"]] = share | {"peers": sorted(share["peers"])}

    @route("GET /config/defaults/share")
    def show_defaults(self):
        return self.defaults

    @route("PATCH /config/defaults/share")
    def change_defaults(self):
        self.defaults |= self.body

    @route("GET /config/shares")
    def list_shares(self):
        return [self.shares[key] for key in sorted(self.shares)]

    @route("POST /config/shares")
    def create(self):
        self.put(self.body)

    @route("GET /config/shares/{id}")
    def show(self, key):
        return found(self.shares, key, "share")

    @route("PATCH /config/shares/{id}")
    def change(self, key):
        self.put(self.body, found(self.shares, key, "share"))

    @route("DELETE /config/shares/{id}")
    def delete(self, key):
        self.shares.pop(key, None)

    def work(self, old, new, defaults):
        self("PATCH", "/config/defaults/share", defaults)
        self("GET", "/config/defaults/share")
        self("POST", "/config/shares", {"id": new, "label": f"Our {new}", "peers": ["van", "cellar", "attic"]})
        self("GET", f"/config/shares/{new}")
        self("PATCH", f"/config/shares/{new}", {"paused": True, "rescan": 7 * len(new)})
        self("GET", f"/config/shares/{new}")
        self("POST", "/config/shares", {"id": old, "label": f"Other {old}"})
        self("GET", "/config/shares")
        for _ in range(2):
            self("DELETE", f"/config/shares/{old}")
        self("GET", f"/config/shares/{old}")
        self("GET", "/config/shares")

    def capture(self):
        self("GET", "/config/defaults/share")
        self("GET", "/config/shares")
        self.work("fruit", "labels", {"rescan": 900})
        self.work("maps", "bills", {"rescan": 45})

    def probe(self):
        self.work("photos", "notes", {"rescan": 1800, "mode": "send"})
