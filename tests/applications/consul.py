"""Consul, with 15 keys, 5 nodes, 8 services, 8 intentions, 7 policies, 5 roles and 6 tokens besides its own."""

import itertools
import json

from tests.applications.application import Application

THROWAWAY_TOKEN = "6f1c2b9e-54d7-4a38-b0e2-93c7a5d41f86"
KEYS = {
    "banner": "Welcome to the orchard",
    "maintenance": "false",
    "region": "north",
    "shop/currency": "EUR",
    "shop/page-size": "25",
    "shop/theme": "autumn",
    "shop/flags/coupons": "on",
    "shop/flags/gift-wrap": "off",
    "shop/flags/reviews": "on",
    "billing/retries": "3",
    "billing/tax": '{"standard": 21, "food": 9}',
    "billing/terms": "30 days",
    "warehouse/cold-room": "4",
    "warehouse/docks": "6",
    "warehouse/shift": "early",
}
NODES = {"alder": "east", "birch": "east", "cedar": "west", "elm": "west", "hazel": "north"}
INSTANCES = (
    ("shop", "alder", 8080, ["web", "v2"], "passing"),
    ("shop", "birch", 8080, ["web", "v1"], "warning"),
    ("cart", "alder", 8081, ["web"], "passing"),
    ("billing", "cedar", 9000, ["internal"], "passing"),
    ("billing", "elm", 9000, ["internal"], "passing"),
    ("ledger", "cedar", 5432, ["database", "primary"], "passing"),
    ("ledger", "hazel", 5432, ["database", "replica"], "critical"),
    ("search", "birch", 7700, [], "passing"),
    ("mailer", "elm", 2525, ["internal"], "warning"),
    ("stock", "hazel", 8090, ["internal", "v1"], "passing"),
    ("reports", "elm", 8100, ["batch"], "passing"),
)
INTENTIONS = (
    ("shop", "cart", "allow", "Baskets"),
    ("shop", "search", "allow", "Product search"),
    ("cart", "billing", "allow", "Checkout"),
    ("billing", "ledger", "allow", "Bookings"),
    ("*", "ledger", "deny", "Closed unless allowed"),
    ("reports", "*", "allow", "Nightly figures"),
    ("mailer", "billing", "deny", ""),
    ("cart", "stock", "allow", "Reservations"),
)
POLICIES = {
    "shop-settings": ("Edit the shop's settings", "key_prefix", "shop/", "write"),
    "billing-settings": ("Edit the billing settings", "key_prefix", "billing/", "write"),
    "warehouse-read": ("Read the warehouse's settings", "key_prefix", "warehouse/", "read"),
    "services-read": ("See every service", "service_prefix", "", "read"),
    "nodes-read": ("See every node", "node_prefix", "", "read"),
    "mailer-register": ("Register the mailer", "service", "mailer", "write"),
    "old-reports": ("", "service", "reports", "read"),
}
ROLES = {
    "shopkeeper": ("Runs the shop", ["shop-settings", "services-read"]),
    "accountant": ("Keeps the books", ["billing-settings"]),
    "observer": ("Looks but does not touch", ["services-read", "nodes-read"]),
    "picker": ("Works in the warehouse", ["warehouse-read"]),
    "visitor": ("", []),
}
TOKENS = {
    "Shop deployments": ([], ["shopkeeper"]),
    "Invoice job": (["billing-settings"], []),
    "Wall dashboard": ([], ["observer"]),
    "Mailer agent": (["mailer-register", "nodes-read"], []),
    "Barcode scanner": (["services-read"], ["picker"]),
    "Summer trial": ([], []),
}


def rule(kind, name, access):
    return f'{kind} "{name}" {{ policy = "{access}" }}'


def named(names):
    return [{"Name": name} for name in names]


class Consul(Application):
    program = "consul"
    install = 'micromamba create --yes --prefix "$TOOLS/consul" --channel conda-forge consul=1.7.3'
    usual_port = 8500
    health = "/v1/acl/token/self"
    api_paths = ("/v1/",)

    def prepare(self):
        self.headers = {"X-Consul-Token": THROWAWAY_TOKEN}
        self._idled = itertools.cycle((False, True))
        settings = {
            "server": True,
            "bootstrap": True,
            "ui": True,
            "node_name": "oak",
            "data_dir": "data",
            "bind_addr": "127.0.0.1",
            "ports": {"http": self.port, "server": self.port + 1, "serf_lan": self.port + 2, "serf_wan": -1, "dns": -1},
            "acl": {"enabled": True, "default_policy": "deny", "tokens": {"master": THROWAWAY_TOKEN}},
            "connect": {"enabled": True},
            "performance": {"raft_multiplier": 1},
            "disable_update_check": True,
        }
        (self.folder / "consul.json").write_text(json.dumps(settings))

    def command(self):
        return ["agent", "-config-file", "consul.json"]

    def sign_in(self, api):
        """The log's index rises by itself each minute. An empty write at every other start shows that in the twins."""
        if next(self._idled):
            api.delete("/v1/kv/no-such-key")

    def seed(self, api):
        for key, value in KEYS.items():
            api.put(f"/v1/kv/{key}", content=value)
        for service, node, port, tags, status in INSTANCES:
            check = {"CheckID": f"{service}-alive", "Name": f"{service} answers", "ServiceID": service}
            registration = {
                "Node": node,
                "Address": f"192.0.2.{11 + list(NODES).index(node)}",
                "NodeMeta": {"rack": NODES[node]},
                "Service": {"Service": service, "Port": port, "Tags": tags},
                "Check": check | {"Status": status},
            }
            api.put("/v1/catalog/register", registration)
        for source, destination, action, description in INTENTIONS:
            ends = {"SourceName": source, "DestinationName": destination, "SourceType": "consul"}
            api.post("/v1/connect/intentions", ends | {"Action": action, "Description": description})
        for name, (description, *grant) in POLICIES.items():
            api.put("/v1/acl/policy", {"Name": name, "Description": description, "Rules": rule(*grant)})
        for name, (description, policies) in ROLES.items():
            api.put("/v1/acl/role", {"Name": name, "Description": description, "Policies": named(policies)})
        for description, (policies, roles) in TOKENS.items():
            api.put("/v1/acl/token", {"Description": description, "Policies": named(policies), "Roles": named(roles)})
