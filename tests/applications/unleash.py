"""Unleash on PostgreSQL, with 14 flags (2 archived), 10 strategies, 5 segments, 9 context fields and 5 tag types."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from tests.applications.application import Application
from tests.support.ports import free_port

PASSWORD = "Throwaway-pears-42"
POSTGRES = Path("/usr/lib/postgresql/15/bin")
ADMIN = "/api/admin"
PROJECT = f"{ADMIN}/projects/default"
FLAGS = f"{PROJECT}/features"

TAG_TYPES = {
    "team": "Who looks after the flag",
    "area": "The part of the shop",
    "quarter": "When it should ship",
    "risk": "How much can go wrong",
}
CONTEXT_FIELDS = {
    "region": ("Where the order is delivered", ["north", "south", "east", "west"]),
    "plan": ("The customer's subscription", ["free", "weekly", "family"]),
    "device": ("What the customer shops on", ["phone", "tablet", "desktop"]),
    "warehouse": ("Where the order is packed", []),
}
SEGMENTS = {
    "Northern customers": ("Deliveries in the north", "region", ["north"]),
    "Subscribers": ("Everyone who pays", "plan", ["weekly", "family"]),
    "Small screens": ("Phones and tablets", "device", ["phone", "tablet"]),
    "Coastal routes": ("Served by the coast road", "region", ["east", "west"]),
    "Trial accounts": ("Not paying yet", "plan", ["free"]),
}
SEEDED_FLAGS = {  # type, description, tags, and the rollout in each environment that is on
    "basket-redesign": ("release", "A basket in one column", ["team:web", "area:checkout"], {"development": 100}),
    "express-delivery": ("release", "Delivery in two hours", ["team:depot"], {"development": 100, "production": 25}),
    "fruit-of-the-week": ("experiment", "A banner on the front page", ["team:web"], {"development": 50}),
    "gift-boxes": ("release", "Wrapped boxes with a card", ["area:catalogue", "quarter:spring"], {}),
    "loyalty-points": ("experiment", "Points for each order", ["area:checkout"], {"production": 10}),
    "pause-orders": ("kill-switch", "Stop taking orders", ["risk:high", "team:depot"], {}),
    "price-cache": ("operational", "Keep prices for a minute", [], {"development": 100, "production": 100}),
    "recipe-search": ("release", "Search recipes by fruit", ["area:catalogue"], {"development": 75}),
    "refund-button": ("permission", "Refunds without a call", ["risk:high"], {"development": 100}),
    "ripeness-filter": ("experiment", "Filter by ripeness", ["team:web", "quarter:summer"], {}),
    "route-planner": ("operational", "Plan delivery rounds at night", ["team:depot"], {"production": 60}),
    "wholesale-prices": ("permission", "Prices by the crate", [], {}),
    "old-checkout": ("release", "The checkout in three pages", [], {}),
    "winter-banner": ("experiment", "Snow on the front page", [], {}),
}
ARCHIVED = ["old-checkout", "winter-banner"]


def constraint(field, values):
    return {"contextName": field, "operator": "IN", "values": values, "caseInsensitive": False, "inverted": False}


def rollout(flag, percent, segments=()):
    parameters = {"rollout": str(percent), "stickiness": "default", "groupId": flag}
    return {
        "name": "flexibleRollout",
        "constraints": [],
        "parameters": parameters,
        "variants": [],
        "segments": list(segments),
        "disabled": False,
    }


def tag(text):
    return dict(zip(("type", "value"), text.split(":"), strict=True))


class Unleash(Application):
    program = "node"
    install = (
        "apt-get install postgresql-15 && micromamba create -p $TOOLS/unleash -c conda-forge nodejs=22 && "
        "micromamba run -p $TOOLS/unleash npm install --global unleash-server@8.2.0"
    )
    usual_port = 4242
    health = "/health"
    api_paths = ("/api/",)

    def prepare(self):
        self._database, self._database_port = self.data / "postgres", free_port()
        self._owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root
        self._database.mkdir()
        if self._owner:
            shutil.chown(self._database, **self._owner)
        command = [POSTGRES / "initdb", "--username=unleash", "--encoding=UTF8", "--no-locale", "--no-sync", "."]
        subprocess.run(command, cwd=self._database, check=True, capture_output=True, **self._owner)

    def start_services(self):
        address = ["-h", "127.0.0.1", "-p", str(self._database_port)]
        self.launch(
            [POSTGRES / "postgres", "-D", self._database, *address, "-k", "", "-F"],
            lambda: subprocess.run([POSTGRES / "pg_isready", "-q", "-U", "unleash", *address]).returncode == 0,
            stop=signal.SIGINT,
            **self._owner,
        )

    def command(self):
        return [Path(self.executable).parents[1] / "lib/node_modules/unleash-server/dist/server.js"]

    def environment(self):
        return super().environment() | {
            "NODE_ENV": "production",
            "DATABASE_URL": f"postgres://unleash@127.0.0.1:{self._database_port}/postgres",
            "DATABASE_SSL": "false",
            "HTTP_HOST": "127.0.0.1",
            "HTTP_PORT": str(self.port),
            "UNLEASH_URL": self.url,
            "UNLEASH_DEFAULT_ADMIN_USERNAME": "admin",
            "UNLEASH_DEFAULT_ADMIN_PASSWORD": PASSWORD,
            "SEARCH_FEATURES_RATE_LIMIT_PER_MINUTE": "10000",  # a script clicks faster than the default allows
            "CHECK_VERSION": "false",
            "SEND_TELEMETRY": "false",
        }

    def sign_in(self, api):
        api.post("/auth/simple/login", {"username": "admin", "password": PASSWORD})
        self.headers = {"Cookie": f"unleash-session={api.cookies['unleash-session']}"}

    def client(self, url=None):
        """A flag's lifecycle follows its writes by up to a second, and Unleash crashes if the flag is gone by then."""

        def wait_after_write(response):
            if response.request.method != "GET" and response.request.url.path.startswith(PROJECT):
                time.sleep(1.5)

        api = super().client(url)
        api.event_hooks["response"].append(wait_after_write)
        return api

    def seed(self, api):
        for name, description in TAG_TYPES.items():
            api.post(f"{ADMIN}/tag-types", {"name": name, "description": description, "color": "#FFFFFF"})
        for name, (description, values) in CONTEXT_FIELDS.items():
            legal = [{"value": value, "description": ""} for value in values]
            field = {"name": name, "description": description, "legalValues": legal, "stickiness": False}
            api.post(f"{ADMIN}/context", field)
        for name, (description, field, values) in SEGMENTS.items():
            segment = {"name": name, "description": description, "constraints": [constraint(field, values)]}
            api.post(f"{ADMIN}/segments", segment)
        segments = {"express-delivery": [1], "loyalty-points": [2]}
        for name, (kind, description, tags, rollouts) in SEEDED_FLAGS.items():
            api.post(FLAGS, {"name": name, "type": kind, "description": description, "impressionData": False})
            for text in tags:
                api.post(f"{ADMIN}/features/{name}/tags", tag(text))
            for environment, percent in rollouts.items():
                place = f"{FLAGS}/{name}/environments/{environment}"
                api.post(f"{place}/strategies", rollout(name, percent, segments.get(name, ())))
                api.post(f"{place}/on")
        for name in ARCHIVED:
            api.delete(f"{FLAGS}/{name}")
