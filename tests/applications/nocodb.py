"""NocoDB on SQLite, with 2 bases, 5 tables, 36 rows, 3 saved views and 6 comments."""

from tests.applications.application import Application, tools
from tests.support.needs import need

SERVER = """\
const app = require("express")();
const { Noco } = require("nocodb");
const server = app.listen(process.env.PORT, "127.0.0.1", async () => app.use(await Noco.init({}, server, app)));
"""
ACCOUNT = {"email": "admin@orchard.example", "password": "Throwaway-pass-1"}
META = "/api/v1/db/meta"
TEXT, NUMBER, CHECKBOX, DATE = "SingleLineText", "Number", "Checkbox", "Date"
BASES = {
    "Orchard": {
        "Fruit": (
            {"Name": TEXT, "Colour": TEXT, "Price": NUMBER, "Ripe": CHECKBOX},
            ("Apple", "red", 3, True),
            ("Pear", "green", 4, False),
            ("Plum", "purple", 5, True),
            ("Cherry", "red", 9, True),
            ("Quince", "yellow", 6, False),
            ("Apricot", "orange", 7, True),
            ("Gooseberry", "green", 8, False),
            ("Blackberry", "purple", 12, True),
            ("Lemon", "yellow", 2, True),
            ("Raspberry", "red", 11, False),
            ("Peach", "orange", 10, False),
            ("Lime", "green", 1, True),
        ),
        "Orders": (
            {"Customer": TEXT, "Status": TEXT, "Crates": NUMBER, "Due": DATE},
            ("Corner shop", "open", 4, "2026-09-03"),
            ("School canteen", "packed", 12, "2026-09-01"),
            ("Jam kitchen", "open", 20, "2026-09-15"),
            ("Harbour cafe", "delivered", 2, "2026-08-21"),
            ("Market stall", "packed", 9, "2026-09-05"),
            ("Cider press", "open", 35, "2026-10-02"),
            ("Station kiosk", "delivered", 1, "2026-08-28"),
            ("Hill hotel", "open", 7, "2026-09-11"),
        ),
        "Plots": (
            {"Name": TEXT, "Soil": TEXT, "Trees": NUMBER},
            ("North slope", "clay", 120),
            ("River bend", "loam", 85),
            ("Old meadow", "sand", 40),
            ("Walled garden", "loam", 16),
            ("Top field", "clay", 210),
        ),
    },
    "Workshop": {
        "Tools": (
            {"Name": TEXT, "Shelf": TEXT, "Count": NUMBER},
            ("Ladder", "wall", 3),
            ("Pruning saw", "top", 5),
            ("Rake", "wall", 4),
            ("Shears", "top", 8),
            ("Twine", "drawer", 20),
            ("Grafting knife", "drawer", 2),
        ),
        "Repairs": (
            {"Item": TEXT, "Hours": NUMBER, "Done": CHECKBOX},
            ("Tractor tyre", 2, True),
            ("Gate hinge", 1, False),
            ("Water pump", 6, False),
            ("Barn roof", 16, False),
            ("Wheelbarrow", 3, True),
        ),
    },
}
VIEWS = {
    "Fruit": ("Red fruit", "Colour", "red", "Price"),
    "Orders": ("Open orders", "Status", "open", "Due"),
    "Tools": ("Top shelf", "Shelf", "top", "Name"),
}
"""A title, a column and the value that it must have, and the column to sort by."""
COMMENTS = {
    "Fruit": ((1, "Keeps until March"), (1, "Best from the north slope"), (4, "Net the trees in June")),
    "Orders": ((2, "Use the side door"), (6, "Windfalls will do")),
    "Repairs": ((3, "Needs a new seal"),),
}


def column(title, kind):
    return {"title": title, "column_name": title.lower(), "uidt": kind}


class NocoDB(Application):
    program = "node"
    install = (
        'mkdir -p "$TOOLS/nocodb" && cd "$TOOLS/nocodb" && echo \'{"overrides": {"xlsx": "0.18.5"}}\' > package.json'
        " && npm install --ignore-scripts nocodb@0.262.5 && npm rebuild sqlite3"
    )
    usual_port = 8080
    health = "/api/v1/health"
    api_paths = ("/api/v1/db/", "/api/v1/auth/user/me", "/api/v1/notifications", "/api/v1/version", "/api/v2/")

    def prepare(self):
        self.modules = tools() / "nocodb/node_modules"
        need(self.modules.exists(), f"NocoDB is not installed: {self.install}")
        (self.folder / "server.js").write_text(SERVER)

    def command(self):
        return ["server.js"]

    def environment(self):
        return super().environment() | {
            "NODE_PATH": str(self.modules),
            "PORT": str(self.port),
            "NC_TOOL_DIR": str(self.data),
            "NC_DISABLE_TELE": "true",
            "NC_DISABLE_ERR_REPORTS": "true",
        }

    def sign_in(self, api):
        step = "signin" if self.seeded.exists() else "signup"
        self.headers = {"xc-auth": api.post(f"/api/v1/auth/user/{step}", ACCOUNT)["token"], "xc-gui": "true"}

    def seed(self, api):
        for base in api.get(f"{META}/projects/")["list"]:
            api.delete(f"{META}/projects/{base['id']}")
        for name, tables in BASES.items():
            base = api.post(f"{META}/projects/", {"title": name})["id"]
            for title, (kinds, *rows) in tables.items():
                columns = [column("Id", "ID"), *(column(*pair) for pair in kinds.items())]
                body = {"title": title, "table_name": title.lower(), "columns": columns}
                table = api.post(f"{META}/projects/{base}/tables", body)
                api.post(f"/api/v2/tables/{table['id']}/records", [dict(zip(kinds, row, strict=True)) for row in rows])
                for row, text in COMMENTS.get(title, ()):
                    api.post(f"{META}/comments", {"fk_model_id": table["id"], "row_id": str(row), "comment": text})
                if title in VIEWS:
                    self._seed_view(api, table, *VIEWS[title])

    def _seed_view(self, api, table, title, filtered, value, ordered):
        columns = {row["title"]: row["id"] for row in table["columns"]}
        view = api.post(f"{META}/tables/{table['id']}/grids", {"title": title})["id"]
        condition = {"fk_column_id": columns[filtered], "comparison_op": "eq", "value": value, "logical_op": "and"}
        api.post(f"{META}/views/{view}/filters", condition)
        api.post(f"{META}/views/{view}/sorts", {"fk_column_id": columns[ordered], "direction": "asc"})
