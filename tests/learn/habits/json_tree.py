from functools import reduce

from tests.support.mockups import Mockup, Refused, route


class JsonTree(Mockup):
    """One document, any part of which is read, set or removed by its path."""

    def seed(self):
        shop = {"listen": [":8080"], "root": "/srv/shop", "headers": {"server": "till", "cache": "none"}}
        depot = {"listen": [":8081", ":8082"], "root": "/srv/depot", "headers": {"server": "gate"}}
        self.tree = {"admin": {"port": 2019}, "sites": {"shop": shop, "depot": depot}}

    def at(self, steps):
        try:
            return reduce(lambda part, step: part[int(step) if isinstance(part, list) else step], steps, self.tree)
        except LookupError:
            raise Refused(404, {"error": "No such part"}) from None

    @route("GET /config/{path*}")
    def read(self, path):
        return 200, self.at(filter(None, path.split("/")))

    @route("PUT /config/{path*}")
    def write(self, path):
        *above, name = path.split("/")
        self.at(above)[name] = self.body

    @route("DELETE /config/{path*}")
    def delete(self, path):
        *above, name = path.split("/")
        del self.at(above)[name]

    def work(self, old, new):
        self("GET", f"/config/sites/{old}")
        self("PUT", f"/config/sites/{new}", {"listen": [f":90{len(new)}"], "root": f"/srv/{new}", "headers": {}})
        self("PUT", f"/config/sites/{old}/headers/frame", {"deny": new})
        self("GET", f"/config/sites/{old}/headers")
        self("GET", f"/config/sites/{new}/listen")
        self("DELETE", f"/config/sites/{old}/headers/server")
        self("GET", f"/config/sites/{old}/headers/server/name")
        self("GET", "/config/sites")
        self("GET", "/config/")

    def capture(self):
        self("GET", "/config/")
        self.work("shop", "farm")

    def probe(self):
        self.work("depot", "office")
        self("GET", "/config/admin")
