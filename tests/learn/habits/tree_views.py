from tests.support.mockups import Mockup, Refused, found, route


class TreeViews(Mockup):
    """One tree of values, with a word before the path that says which side of an entry is meant."""

    def seed(self):
        self.entries_by_path = {}
        for path in ("shop/till", "shop/web/theme", "shop/web/banner", "depot/gate", "depot/vans/red", "motto"):
            self.store(path, f"Setting of {path.rpartition('/')[2]}")

    def store(self, path, text):
        entry = self.entries_by_path.setdefault(path, {"version": 0, "owner": None})
        entry |= {"text": text, "version": entry["version"] + 1}

    @route("GET /v1/safe/data/{path*}")
    def read(self, path):
        entry = found(self.entries_by_path, path, "key")
        return {"data": {"version": entry["version"], "text": entry["text"]}}

    @route("GET /v1/safe/metadata/{path*}")
    def describe(self, path):
        if "list" not in self.query:
            entry = found(self.entries_by_path, path, "key")
            return {"data": {"owner": entry["owner"], "current_version": entry["version"]}}
        rests = (key.removeprefix(path) for key in self.entries_by_path if key.startswith(path))
        if names := sorted({"".join(rest.partition("/")[:2]) for rest in rests}):
            return {"data": {"keys": names}}
        raise Refused(404, {"error": "No such key"})

    @route("PUT /v1/safe/data/{path*}")
    def write(self, path):
        self.store(path, self.body["text"])
        return 204, None

    @route("POST /v1/safe/metadata/{path*}")
    def annotate(self, path):
        found(self.entries_by_path, path, "key").update(self.body)
        return 204, None

    @route("DELETE /v1/safe/metadata/{path*}")
    def delete(self, path):
        self.entries_by_path.pop(path, None)
        return 204, None

    def walk(self, folder=""):
        for name in self("GET", f"/v1/safe/metadata/{folder}?list=true")["data"]["keys"]:
            if name.endswith("/"):
                self.walk(folder + name)
            else:
                self("GET", f"/v1/safe/data/{folder}{name}")
                self("GET", f"/v1/safe/metadata/{folder}{name}")

    def work(self, old, new, gone, owner):
        for path in (old, new):
            self("PUT", f"/v1/safe/data/{path}", {"text": f"Fresh for {owner}"})
        self("POST", "/v1/safe/metadata/motto", {"owner": owner})
        self("DELETE", f"/v1/safe/metadata/{gone}")
        self("GET", f"/v1/safe/data/{gone}")
        self.walk()

    def capture(self):
        self.walk()
        self.work("shop/till", "shop/web/footer", "depot/gate", "Mara")
        self.work("shop/till", "farm/hens", "shop/web/theme", "Olu")

    def probe(self):
        self.work("depot/gate", "office/desk/lamp", "depot/vans/red", "Ines")
