"""n8n on SQLite, with 8 workflows, 6 tags and 5 credentials."""

import time

from tests.applications.application import Application, tools
from tests.support.needs import need

ACCOUNT = {"email": "owner@orchard.example", "password": "Throwaway-pass-1"}
TAGS = ("billing", "reports", "sales", "support", "urgent", "legacy")
WORKFLOWS = {
    "Send invoices": ("billing",),
    "Chase late invoices": ("billing", "urgent"),
    "Weekly sales report": ("reports", "sales"),
    "Monthly stock report": ("reports",),
    "Welcome new customers": ("sales",),
    "Sort support tickets": ("support", "urgent"),
    "Archive old tickets": ("support", "legacy"),
    "Back up the database": (),
}
CREDENTIALS = {
    "Shop login": ("httpBasicAuth", {"user": "shop", "password": "throwaway-1"}),
    "Warehouse login": ("httpBasicAuth", {"user": "warehouse", "password": "throwaway-2"}),
    "Courier header": ("httpHeaderAuth", {"name": "X-Courier", "value": "throwaway-3"}),
    "Helpdesk header": ("httpHeaderAuth", {"name": "X-Helpdesk", "value": "throwaway-4"}),
    "Weather query": ("httpQueryAuth", {"name": "station", "value": "throwaway-5"}),
}


def node(name, kind, x):
    return {"name": name, "type": f"n8n-nodes-base.{kind}", "typeVersion": 1, "position": [x, 300], "parameters": {}}


class N8n(Application):
    program = "node"
    install = (
        'mkdir -p "$TOOLS/n8n" && cd "$TOOLS/n8n" && echo \'{"overrides": {"xlsx": "0.18.5"}}\' > package.json'
        " && npm install --ignore-scripts --legacy-peer-deps --no-audit n8n@1.60.1 && npm rebuild sqlite3"
    )
    usual_port = 5678
    health = "/healthz/readiness"
    api_paths = ("/rest/",)

    def prepare(self):
        self.script = tools() / "n8n/node_modules/n8n/bin/n8n"
        need(self.script.exists(), f"n8n is not installed: {self.install}")

    def command(self):
        return [self.script, "start"]

    def environment(self):
        return super().environment() | {
            "N8N_USER_FOLDER": str(self.data),
            "N8N_HOST": "127.0.0.1",
            "N8N_LISTEN_ADDRESS": "127.0.0.1",
            "N8N_PORT": str(self.port),
            "N8N_SECURE_COOKIE": "false",
            "N8N_DIAGNOSTICS_ENABLED": "false",
            "N8N_VERSION_NOTIFICATIONS_ENABLED": "false",
            "N8N_TEMPLATES_ENABLED": "false",
            "N8N_PERSONALIZATION_ENABLED": "false",
        }

    def sign_in(self, api):
        deadline = time.monotonic() + 120  # It calls itself ready before it has its routes.
        while api.request("GET", "/rest/settings").is_error and time.monotonic() < deadline:
            time.sleep(0.1)
        if self.seeded.exists():
            api.post("/rest/login", ACCOUNT)
        else:
            api.post("/rest/owner/setup", ACCOUNT | {"firstName": "Mara", "lastName": "Lindqvist"})
        self.headers = {"Cookie": f"n8n-auth={api.cookies['n8n-auth']}"}

    def seed(self, api):
        tags = {name: api.post("/rest/tags", {"name": name})["data"]["id"] for name in TAGS}
        for name, names in WORKFLOWS.items():
            body = {
                "name": name,
                "active": False,
                "nodes": [node("Start by hand", "manualTrigger", 600), node(name, "noOp", 820)],
                "connections": {"Start by hand": {"main": [[{"node": name, "type": "main", "index": 0}]]}},
                "settings": {"executionOrder": "v1"},
                "tags": [tags[tag] for tag in names],
            }
            api.post("/rest/workflows", body)
        for name, (kind, data) in CREDENTIALS.items():
            api.post("/rest/credentials", {"name": name, "type": kind, "data": data})
