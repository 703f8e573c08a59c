from tests.support.mockups import Mockup, found, route


class Points(Mockup):
    """A list is the body of an upsert. Reads are POSTs that filter by a map's members or by ids, and choose members."""

    def seed(self):
        self.sets = {"fruit": {}, "tools": {}}
        for key, (colour, size) in enumerate((("red", 3), ("green", 5), ("red", 8), ("gold", 2), ("green", 9)), 1):
            self.sets["fruit"][key] = {"id": key, "payload": {"colour": colour, "size": size}, "vector": [key, 0.5]}
        for key, room in enumerate(("barn", "shed", "barn"), 1):
            self.sets["tools"][key] = {"id": key, "payload": {"room": room}, "vector": [0.25, key]}

    def matching(self, name):
        points = [point for _, point in sorted(found(self.sets, name, "set").items())]
        for test in self.body.get("filter", {}).get("must", ()):
            if "has_id" in test:
                points = [point for point in points if point["id"] in test["has_id"]]
            else:
                points = [point for point in points if point["payload"].get(test["key"]) == test["match"]["value"]]
        return points

    @route("GET /sets")
    def list_sets(self):
        return {"result": {"sets": [{"name": name} for name in self.sets]}, "status": "ok"}

    @route("GET /sets/{name}/points/{id}")
    def show(self, name, key):
        return {"result": found(found(self.sets, name, "set"), int(key), "point"), "status": "ok"}

    @route("POST /sets/{name}/points/scroll")
    def scroll(self, name):
        members = ("id", "payload", *["vector"] * self.body.get("with_vector", False))
        points = [{member: point[member] for member in members} for point in self.matching(name)]
        return {"result": {"points": points[: self.body.get("limit", 10)]}, "status": "ok"}

    @route("POST /sets/{name}/points/count")
    def count(self, name):
        return {"result": {"count": len(self.matching(name))}, "status": "ok"}

    @route("PUT /sets/{name}/points")
    def upsert(self, name):
        found(self.sets, name, "set").update({point["id"]: point for point in self.body["points"]})
        return {"result": {"state": "completed"}, "status": "ok"}

    @route("POST /sets/{name}/points/delete")
    def delete(self, name):
        for key in self.body["points"]:
            found(self.sets, name, "set").pop(key, None)
        return {"result": {"state": "completed"}, "status": "ok"}

    def ask(self, name, member, value, keys):
        by_member = {"filter": {"must": [{"key": member, "match": {"value": value}}]}}
        self("POST", f"/sets/{name}/points/scroll", {"limit": 10, "with_vector": True})
        self("POST", f"/sets/{name}/points/scroll", {"limit": 10} | by_member)
        self("POST", f"/sets/{name}/points/scroll", {"limit": 10, "filter": {"must": [{"has_id": keys}]}})
        self("POST", f"/sets/{name}/points/count", by_member)
        self("POST", f"/sets/{name}/points/count", {})
        self("GET", f"/sets/{name}/points/{keys[0]}")

    def work(self, name, member, value, keys, gone):
        self.ask(name, member, value, [1, 3])
        points = [{"id": key, "payload": {member: value}, "vector": [key / 4, 1.5]} for key in keys]
        self("PUT", f"/sets/{name}/points", {"points": points})
        self("POST", f"/sets/{name}/points/delete", {"points": gone})
        self.ask(name, member, value, keys)

    def capture(self):
        self("GET", "/sets")
        self.work("fruit", "colour", "red", [2, 11], [4])
        self.work("tools", "room", "shed", [7, 3], [2])
        self("GET", "/sets/fruit/points/4")

    def probe(self):
        self.work("fruit", "colour", "green", [9, 1, 20], [5, 2])
        self.ask("tools", "room", "barn", [2, 3])
