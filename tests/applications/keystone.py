"""Keystone on SQLite, with the lists of keystone_config.ts: 6 authors, 16 posts and 7 tags."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from functools import cached_property
from pathlib import Path

from tests.applications.application import Api, Application, tools
from tests.support.needs import need

ROUTE = "/api/graphql"
TABLES = """
CREATE TABLE Author (id TEXT PRIMARY KEY, name TEXT NOT NULL DEFAULT '', email TEXT NOT NULL DEFAULT '',
    active BOOLEAN NOT NULL DEFAULT false);
CREATE TABLE Post (id TEXT PRIMARY KEY, title TEXT NOT NULL DEFAULT '', status TEXT DEFAULT 'draft', words INTEGER,
    author TEXT REFERENCES Author (id) ON DELETE SET NULL ON UPDATE CASCADE);
CREATE TABLE Tag (id TEXT PRIMARY KEY, name TEXT NOT NULL DEFAULT '');
CREATE TABLE _Post_tags (A TEXT NOT NULL REFERENCES Post (id) ON DELETE CASCADE ON UPDATE CASCADE,
    B TEXT NOT NULL REFERENCES Tag (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE UNIQUE INDEX Author_email_key ON Author (email);
CREATE INDEX Post_author_idx ON Post (author);
CREATE UNIQUE INDEX Tag_name_key ON Tag (name);
CREATE UNIQUE INDEX _Post_tags_AB_unique ON _Post_tags (A, B);
CREATE INDEX _Post_tags_B_index ON _Post_tags (B);
"""
"""Prisma would make these with a program that no package holds."""
AUTHORS = ("Mara Lind", "Owen Price", "Ines Duarte", "Tom Hale", "Priya Rao", "Lars Berg")
TAGS = ("fruit", "recipes", "tools", "winter", "bees", "market", "soil")
POSTS = (
    ("Pruning pear trees", "published", 900, "mara", "fruit", "winter"),
    ("Plum jam for beginners", "published", 650, "ines", "fruit", "recipes"),
    ("A year with bees", "review", 2100, "tom", "bees"),
    ("Sharpening shears", "draft", 300, "owen", "tools"),
    ("Cider from windfalls", "published", 1200, "ines", "fruit", "recipes"),
    ("Life on clay", "review", 1500, "mara", "soil"),
    ("Our first market day", "published", 800, "priya", "market"),
    ("Storing apples", "draft", 450, "mara", "fruit", "winter"),
    ("Honey cake", "published", 380, "ines", "recipes", "bees"),
    ("Choosing a ladder", "review", 720, "owen", "tools"),
    ("Compost in a hurry", "draft", 560, "lars", "soil"),
    ("Pricing by the crate", "published", 1050, "priya", "market"),
    ("Frost and young trees", "review", 980, "tom", "winter"),
    ("Grafting old apples", "published", 1750, "mara", "fruit", "tools"),
    ("Quince paste", "draft", 240, "ines", "recipes"),
    ("Feeding bees in March", "draft", 610, "tom", "bees", "winter"),
)
"""A title, a status, a number of words, an author and tags."""


def email(name):
    return f"{name.split()[0].lower()}@orchard.example"


class AdminApi(Api):
    """Sends the capture's own documents. Most have no name, so one is found by pieces of its text."""

    @cached_property
    def bodies(self):
        requests = [entry["request"] for entry in json.loads(self.capture.read_bytes())["log"]["entries"]]
        return [json.loads(request["postData"]["text"]) for request in requests if request["url"].endswith(ROUTE)]

    def ask(self, *pieces, fails=False, **variables):
        body = next(body for body in self.bodies if all(piece in body["query"] for piece in pieces))
        answer = self.post(ROUTE, body | {"variables": variables})
        assert ("errors" in answer) == fails, f"{pieces} answered {str(answer)[:300]}"
        return answer.get("data")


class Keystone(Application):
    program = "node"
    install = (
        "npm install --prefix $TOOLS/keystone --ignore-scripts @keystone-6/core@8.1.0 prisma@7.10.1"
        " @prisma/client@7.10.1 @prisma/adapter-libsql@7.10.1 next@16.5.3 react@19.3.1 react-dom@19.3.1"
        " typescript@5.9.3 @types/react@19.3.4 @types/node@20.19.43"
    )
    usual_port = 3000
    api_paths = (ROUTE,)

    def client(self, url=None):
        api = AdminApi(url or self.url, self.headers)
        api.capture = self.folder.parent / "capture.har"
        return api

    def prepare(self):
        self.site = tools() / "keystone"
        self.script = self.site / "node_modules/.bin/keystone"
        need(self.script.exists(), f"Keystone is not installed: {self.install}")
        if not (self.site / ".keystone/admin/.next/BUILD_ID").exists():
            shutil.copy(Path(__file__).with_name("keystone_config.ts"), self.site / "keystone.ts")
            subprocess.run([self.executable, self.script, "build"], cwd=self.site, env=self.environment(), check=True)
        with closing(sqlite3.connect(self.data / "magazine.db")) as database:
            database.executescript(TABLES)

    def command(self):
        return [self.script, "start"]

    def launch(self, command, ready):
        super().launch(command, ready, cwd=self.site)

    def environment(self):
        return super().environment() | {
            "NODE_ENV": "production",
            "PORT": str(self.port),
            "DATABASE_URL": f"file:{self.data}/magazine.db",
            "NEXT_TELEMETRY_DISABLED": "1",
            "CHECKPOINT_DISABLE": "1",
            "PRISMA_SCHEMA_ENGINE_BINARY": shutil.which("false"),  # nothing here migrates
        }

    def seed(self, api):
        def create(kind, **data):
            query = f"mutation ($data: {kind}CreateInput!) {{ create{kind}(data: $data) {{ id }} }}"
            answer = api.post(ROUTE, {"query": query, "variables": {"data": data}})
            assert "errors" not in answer, answer

        for position, name in enumerate(AUTHORS):
            create("Author", name=name, email=email(name), active=position % 3 != 2)
        for name in TAGS:
            create("Tag", name=name)
        for title, status, words, author, *tags in POSTS:
            links = {"author": {"connect": {"email": email(author)}}, "tags": {"connect": [{"name": t} for t in tags]}}
            create("Post", title=title, status=status, words=words, **links)
