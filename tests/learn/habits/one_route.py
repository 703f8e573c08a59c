from tests.support.mockups import Mockup, found, route


class OneRoute(Mockup):
    """One parameter names the table, and another the row. Without that one, the answer is a list."""

    def seed(self):
        trees = [("Bramley", 4), ("Comice", 3), ("Victoria", 5), ("Morello", 2), ("Quince", 6)]
        vans = [("AB12 CDE", "Red"), ("FG34 HIJ", "Blue"), ("KL56 MNO", "Green"), ("PQ78 RST", "White")]
        self.tables = {
            "tree": {str(n): {"id": n, "variety": a, "height": b} for n, (a, b) in enumerate(trees, 1)},
            "van": {str(n): {"id": n, "plate": a, "colour": b, "seats": 2} for n, (a, b) in enumerate(vans, 1)},
        }
        self.last = {name: len(rows) for name, rows in self.tables.items()}

    @property
    def rows(self):
        return self.tables[self.query["what"]]

    @property
    def row(self):
        return found(self.rows, self.query["id"], self.query["what"])

    @route("GET /data.php")
    def read(self):
        return self.row if "id" in self.query else {"rows": list(self.rows.values()), "total": len(self.rows)}

    @route("POST /data.php")
    def write(self):
        if "id" in self.query:
            self.row.update(self.body)
            return self.row
        key = self.last[self.query["what"]] = self.last[self.query["what"]] + 1
        return self.rows.setdefault(str(key), {"id": key} | self.body)

    @route("DELETE /data.php")
    def delete(self):
        del self.rows[str(self.row["id"])]
        return {"ok": True}

    def work(self, what, old, new, change):
        url = f"/data.php?what={what}"
        self("GET", url)
        self("GET", f"{url}&id={old}")
        key = self("POST", url, new)["id"]
        self("POST", f"{url}&id={key}", change)
        self("GET", f"{url}&id={key}")
        self("DELETE", f"{url}&id={old}")
        self("GET", f"{url}&id={old}")
        self("GET", url)

    def capture(self):
        self.work("tree", 1, {"variety": "Medlar", "height": 3}, {"height": 7})
        self.work("van", 2, {"plate": "UV90 WXY", "colour": "Black", "seats": 3}, {"colour": "Grey"})
        self.work("tree", 3, {"variety": "Damson", "height": 8}, {"variety": "Bullace"})

    def probe(self):
        self.work("van", 4, {"plate": "ZA11 BCD", "colour": "Gold", "seats": 5}, {"seats": 9})
        self.work("tree", 2, {"variety": "Sloe", "height": 1}, {"height": 11})
