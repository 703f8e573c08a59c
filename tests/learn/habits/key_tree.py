from tests.support.mockups import Mockup, Refused, found, route


class KeyTree(Mockup):
    """Values under paths of any depth. A folder is only the start of some paths, and lists the next segment of each."""

    def seed(self):
        paths = ("shop/till", "shop/web/theme", "shop/web/banner", "depot/gate", "depot/vans/red", "motto")
        self.values = {path: {"text": f"Setting of {path.rpartition('/')[2]}"} for path in paths}

    @route("GET /v1/store/{path*}")
    def read(self, path):
        if "list" not in self.query:
            return {"data": found(self.values, path, "key")}
        rests = (key.removeprefix(path) for key in self.values if key.startswith(path))
        if names := sorted({"".join(rest.partition("/")[:2]) for rest in rests}):
            return {"data": {"keys": names}}
        raise Refused(404, {"error": "No such key"})

    @route("PUT /v1/store/{path*}")
    def write(self, path):
        self.values[path] = self.body
        return 204, None

    @route("DELETE /v1/store/{path*}")
    def delete(self, path):
        self.values.pop(path, None)
        return 204, None

    def walk(self, folder=""):
        for name in self("GET", f"/v1/store/{folder}?list=true")["data"]["keys"]:
            self.walk(folder + name) if name.endswith("/") else self("GET", f"/v1/store/{folder}{name}")

    def work(self, old, new, gone):
        for path in (old, new):
            self("PUT", f"/v1/store/{path}", {"text": f"Fresh for {path}"})
        self("DELETE", f"/v1/store/{gone}")
        self("GET", f"/v1/store/{gone}")
        self.walk()

    def capture(self):
        self.walk()
        self.work("shop/till", "shop/web/footer", "depot/gate")
        self.work("motto", "farm/hens", "shop/web/theme")

    def probe(self):
        self.work("depot/gate", "office/desk/lamp", "depot/vans/red")
