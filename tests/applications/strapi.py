"""Strapi on SQLite, with 14 articles, 6 writers, 5 categories and 12 products."""

import json
import secrets

from tests.applications.application import Application, tools
from tests.support.needs import need

ACCOUNT = {"email": "admin@orchard.example", "password": "Throwaway-pass-1"}


def uid(kind):
    return f"api::{kind}.{kind}"


def documents(kind):
    return f"/content-manager/collection-types/{uid(kind)}"


def link(kind):
    return {"type": "relation", "relation": "manyToOne", "target": uid(kind)}


NAME = {"type": "string", "required": True, "unique": True}
TYPES = {
    "category": ("categories", {"name": NAME, "description": {"type": "text"}}),
    "writer": ("writers", {"name": NAME, "email": {"type": "email"}, "town": {"type": "string"}}),
    "product": (
        "products",
        {
            "name": NAME,
            "price": {"type": "decimal", "min": 0},
            "stock": {"type": "integer"},
            "season": {"type": "enumeration", "enum": ["spring", "summer", "autumn"]},
        },
    ),
    "article": (
        "articles",
        {
            "title": NAME,
            "summary": {"type": "text"},
            "minutes": {"type": "integer"},
            "category": link("category"),
            "writer": link("writer"),
        },
    ),
}
"""A content type's plural and its attributes. Only articles have drafts."""
ROWS = {
    "category": (
        ("Growing", "Work among the trees"),
        ("Recipes", "From our kitchen"),
        ("News", "What happened on the farm"),
        ("Events", "Days to visit us"),
        ("Wildlife", "Our other tenants"),
    ),
    "writer": (
        ("Mara Lind", "mara@orchard.example", "Ashby"),
        ("Owen Price", "owen@orchard.example", "Newport"),
        ("Ines Duarte", "ines@orchard.example", "Ashby"),
        ("Tom Hale", "tom@orchard.example", "Elmstead"),
        ("Priya Rao", "priya@orchard.example", "Newport"),
        ("Lars Berg", "lars@orchard.example", "Foxhill"),
    ),
    "product": (
        ("Apple juice", 3.5, 140, "autumn"),
        ("Plum jam", 4.25, 60, "summer"),
        ("Cherry jam", 5, 0, "summer"),
        ("Dry cider", 6.5, 85, "autumn"),
        ("Blossom honey", 8, 24, "spring"),
        ("Pear juice", 3.75, 48, "autumn"),
        ("Quince jelly", 4.5, 12, "autumn"),
        ("Rhubarb syrup", 5.5, 30, "spring"),
        ("Dried apricots", 7, 18, "summer"),
        ("Walnut oil", 12, 9, "autumn"),
        ("Elderflower cordial", 6, 36, "spring"),
        ("Berry vinegar", 4.75, 21, "summer"),
    ),
    "article": (
        ("Pruning in winter", "Which branches to take", 6, "Growing", "Owen Price"),
        ("Making plum jam", "Less sugar, more fruit", 4, "Recipes", "Mara Lind"),
        ("Our first bees", "Two hives by the gate", 3, "Wildlife", "Ines Duarte"),
        ("Pressing cider", "From windfall to bottle", 8, "Recipes", "Tom Hale"),
        ("A late frost", "What we lost in May", 2, "News", "Owen Price"),
        ("Harvest fair", "Stalls, music and cake", 1, "Events", "Priya Rao"),
        ("Grafting pears", "A knife and some tape", 9, "Growing", "Owen Price"),
        ("Owls in the barn", "Three chicks this year", 3, "Wildlife", "Ines Duarte"),
        ("Apple crumble", "Best with sour apples", 5, "Recipes", "Mara Lind"),
        ("The new shop", "Open on Saturdays", 2, "News", "Priya Rao"),
        ("Blossom walk", "An hour among the trees", 1, "Events", "Tom Hale"),
        ("Watering young trees", "Seldom and deeply", 7, "Growing", "Mara Lind"),
        ("Winter opening hours", "Shorter days in the shop", 1, "News", "Priya Rao"),
        ("Baked pears", "With honey and walnuts", 4, "Recipes", "Ines Duarte"),
    ),
}
DRAFTS = ("Grafting pears", "Blossom walk", "Watering young trees", "Winter opening hours", "Baked pears")


class Strapi(Application):
    program = "node"
    install = (
        "micromamba create -p $TOOLS/strapi -c conda-forge nodejs=22 && export PATH=$TOOLS/strapi/bin:$PATH"
        " && mkdir $TOOLS/strapi/app && cd $TOOLS/strapi/app && npm init -y && npm install --ignore-scripts"
        " @strapi/strapi@5.61.0 better-sqlite3@12 react@18 react-dom@18 react-router-dom@6 styled-components@6"
        " && npm_config_nodedir=$TOOLS/strapi npm rebuild better-sqlite3 --build-from-source && npx strapi build"
    )
    usual_port = 1337
    health = "/_health"
    api_paths = (
        "/content-manager/",
        *(f"/admin/{start}" for start in ("users", "init", "information", "project-type", "homepage", "guided-tour")),
    )

    def prepare(self):
        installed = tools() / "strapi/app"
        need((installed / "build").exists(), f"Strapi is not installed: {self.install}")
        for name in ("node_modules", "build", "package.json"):
            (self.folder / name).unlink(missing_ok=True)
            (self.folder / name).symlink_to(installed / name)
        (self.folder / "public/uploads").mkdir(parents=True, exist_ok=True)
        self._write_settings()
        for kind, (plural, attributes) in TYPES.items():
            schema = {
                "kind": "collectionType",
                "collectionName": plural,
                "info": {"singularName": kind, "pluralName": plural, "displayName": kind.title()},
                "options": {"draftAndPublish": kind == "article"},
                "attributes": attributes,
            }
            self._write(f"src/api/{kind}/content-types/{kind}/schema.json", schema)

    def _write_settings(self):
        secret = secrets.token_hex()
        server = {"host": "127.0.0.1", "port": self.port, "app": {"keys": [secret]}}
        self._write("config/server.json", server | {"logger": {"updates": {"enabled": False}}})
        database = {"client": "sqlite", "connection": {"filename": str(self.data / "data.db")}}
        self._write("config/database.json", {"connection": database | {"useNullAsDefault": True}})
        admin = {
            "auth": {"secret": secret},
            "apiToken": {"salt": secret},
            "transfer": {"token": {"salt": secret}},
            "secrets": {"encryptionKey": secret},
            "flags": {"nps": False, "promoteEE": False},
            "rateLimit": {"enabled": False},
        }
        self._write("config/admin.json", admin)

    def _write(self, name, value):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(json.dumps(value))

    def command(self):
        return ["node_modules/@strapi/strapi/bin/strapi.js", "start"]

    def environment(self):
        return super().environment() | {"NODE_ENV": "production", "STRAPI_TELEMETRY_DISABLED": "true"}

    def sign_in(self, api):
        if self.seeded.exists():
            answer = api.post("/admin/login", ACCOUNT)
        else:
            answer = api.post("/admin/register-admin", ACCOUNT | {"firstname": "Robin", "lastname": "Ash"})
        self.headers = {"Authorization": f"Bearer {answer['data']['token']}"}

    def seed(self, api):
        made = {}
        for kind, rows in ROWS.items():
            for row in rows:
                values = dict(zip(TYPES[kind][1], row, strict=True))
                values |= {name: {"connect": [made[values[name]]]} for name in values.keys() & TYPES.keys()}
                action = "/actions/publish" if kind == "article" and row[0] not in DRAFTS else ""
                document = api.post(documents(kind) + action, values)["data"]
                made[row[0]] = {"id": document["id"], "documentId": document["documentId"]}
