"""Vault on files, with 12 versioned entries, 5 policies, 8 entities and 4 groups. No entry holds a real secret."""

import json
import time

from tests.applications.application import Application

STORE, POLICIES, IDENTITY = "/v1/orchard", "/v1/sys/policies/acl", "/v1/identity"
ENTRIES = {  # the versions of each, oldest first
    "shop/database": [{"host": "oak", "port": "5432"}, {"host": "elm", "port": "5432"}],
    "shop/mailer": [{"host": "ash", "sender": "orders"}],
    "shop/payments": [{"currency": "EUR", "mode": "test"}, {"currency": "EUR", "mode": "live"}],
    "shop/search": [{"host": "yew", "index": "fruit"}],
    "depot/scanner": [{"model": "S1"}, {"model": "S2"}, {"model": "S2", "channel": "6"}],
    "depot/printer": [{"host": "fir", "paper": "labels"}],
    "depot/cold-room": [{"degrees": "4"}, {"degrees": "3"}],
    "depot/vans/north": [{"driver": "Ines", "crates": "40"}],
    "depot/vans/south": [{"driver": "Tomas", "crates": "55"}],
    "office/wifi": [{"network": "orchard", "band": "5"}],
    "office/calendar": [{"host": "oak", "zone": "UTC"}],
    "motto": [{"text": "Picked this morning"}],
}
GRANTS = {
    "shop-read": ("shop", "read"),
    "shop-write": ("shop", "create", "update"),
    "depot-read": ("depot", "read"),
    "office-read": ("office", "read"),
    "summer-staff": ("depot/vans", "read"),
}
ENTITIES = {
    "ines": ("depot", ["depot-read"]),
    "tomas": ("depot", []),
    "mara": ("shop", ["shop-write"]),
    "olu": ("shop", ["shop-read"]),
    "petra": ("office", ["office-read"]),
    "sven": ("office", []),
    "yuki": ("shop", []),
    "zaid": ("depot", ["summer-staff"]),
}
GROUPS = {
    "drivers": (["depot-read"], ["ines", "tomas"]),
    "developers": (["shop-read", "shop-write"], ["mara", "olu"]),
    "clerks": (["office-read"], ["petra"]),
    "visitors": ([], []),
}


def policy(folder, *capabilities):
    return {"policy": f'path "orchard/data/{folder}/*" {{ capabilities = {json.dumps(capabilities)} }}'}


def entity(name, team, policies=()):
    return {"name": name, "metadata": {"team": team}, "policies": list(policies)}


def group(name, policies, members):
    return {"name": name, "type": "internal", "policies": policies, "member_entity_ids": members}


class Vault(Application):
    program = "vault"
    install = 'micromamba create --yes --prefix "$TOOLS/vault" --channel conda-forge vault=2.0.1'
    usual_port = 8200
    health = "/v1/sys/seal-status"
    api_paths = ("/v1/",)

    def prepare(self):
        settings = {
            "storage": {"file": {"path": "data/storage"}},
            "listener": {"tcp": {"address": f"127.0.0.1:{self.port}", "tls_disable": True}},
            "api_addr": self.url,
            "disable_mlock": True,
        }
        (self.folder / "vault.json").write_text(json.dumps(settings))

    def command(self):
        return ["server", "-config", "vault.json"]

    def sign_in(self, api):
        saved = self.data / "keys.json"
        if not saved.exists():
            saved.write_text(json.dumps(api.put("/v1/sys/init", {"secret_shares": 1, "secret_threshold": 1})))
        keys = json.loads(saved.read_text())
        api.put("/v1/sys/unseal", {"key": keys["keys"][0]})
        self.headers = {"X-Vault-Token": keys["root_token"]}

    def seed(self, api):
        api.post("/v1/sys/mounts/orchard", {"type": "kv", "description": "Settings", "options": {"version": "2"}})
        time.sleep(2)  # a new store refuses calls while it sets itself up
        for path, versions in ENTRIES.items():
            for data in versions:
                api.post(f"{STORE}/data/{path}", {"data": data})
        for path, owner in (("shop/database", "mara"), ("depot/printer", "ines"), ("office/wifi", "petra")):
            api.post(f"{STORE}/metadata/{path}", {"custom_metadata": {"owner": owner}})
        for name, grant in GRANTS.items():
            api.put(f"{POLICIES}/{name}", policy(*grant))
        ids = {
            name: api.post(f"{IDENTITY}/entity", entity(name, *rest))["data"]["id"] for name, rest in ENTITIES.items()
        }
        for name, (policies, members) in GROUPS.items():
            api.post(f"{IDENTITY}/group", group(name, policies, [ids[member] for member in members]))
