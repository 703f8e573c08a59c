from tests.support.mockups import Mockup, found, route


class FlatList(Mockup):
    """One list holds sheets and the steps on them. A sheet's own route nests its steps."""

    def seed(self):
        self.rows = {}
        for label in ("Picking", "Pressing", "Bottling", "Selling"):
            steps = [{"type": "timer", "name": f"Start {label}", "every": 5}, {"type": "log", "name": f"End {label}"}]
            self.store(self.token(), {"label": label, "nodes": [{"id": self.token()} | step for step in steps]})

    def store(self, key, sheet):
        steps = {step["id"]: step | {"sheet": key} for step in sheet["nodes"]}
        self.rows = {name: row for name, row in self.rows.items() if row.get("sheet") != key or name in steps}
        self.rows |= {key: {"id": key, "type": "sheet", "label": sheet["label"], "disabled": False}} | steps
        return {"id": key}

    @route("GET /plans")
    def everything(self):
        return list(self.rows.values())

    @route("GET /plan/{id}")
    def sheet(self, key):
        sheet = found(self.rows, key, "plan")
        steps = [row for row in self.rows.values() if row.get("sheet") == key]
        return {"id": key, "label": sheet["label"], "disabled": sheet["disabled"], "nodes": steps}

    @route("POST /plan")
    def create(self):
        return self.store(self.token(), self.body)

    @route("PUT /plan/{id}")
    def replace(self, key):
        found(self.rows, key, "plan")
        return self.store(key, self.body)

    @route("DELETE /plan/{id}")
    def delete(self, key):
        found(self.rows, key, "plan")
        self.rows = {name: row for name, row in self.rows.items() if key not in (name, row.get("sheet"))}
        return 204, None

    def work(self, old, label, keys):
        steps = [
            {"id": keys[0], "type": "timer", "name": f"Wake for {label}", "every": len(label)},
            {"id": keys[1], "type": "log", "name": f"Note {label}"},
        ]
        new = self("POST", "/plan", {"label": label, "nodes": steps})["id"]
        self("GET", f"/plan/{new}")
        self("GET", "/plans")
        steps = [steps[0] | {"every": 60}, {"id": keys[2], "type": "log", "name": f"Print {label}"}]
        self("PUT", f"/plan/{new}", {"label": f"{label} again", "nodes": steps})
        self("GET", f"/plan/{new}")
        self("GET", f"/plan/{old}")
        self("DELETE", f"/plan/{old}")
        self("GET", f"/plan/{old}")
        self("GET", "/plans")

    def capture(self):
        rows = self("GET", "/plans")
        self.work(rows[0]["id"], "Pruning", ["a1f03c77e2b94d10", "5be8d2047c19af36", "90c4e1b7d3a2f658"])
        self.work(rows[3]["id"], "Grafting day", ["3d7a90e5c1f2b486", "e62b18f4a09d7c53", "47f9c0a3b5e1d822"])

    def probe(self):
        rows = self("GET", "/plans")
        self.work(rows[9]["id"], "Weeding out", ["c81d5f2a6e0b3947", "2e9b74c0d8f1a563", "f50a3c6d91e7b284"])
