"""Roundup's classic tracker on SQLite, with 14 issues, 7 messages, 7 keywords and 5 users besides its own two."""

import base64
import os
import subprocess

from tests.applications.application import Application

PASSWORD = "throwaway-pears"
DATA = "/orchard/rest/data"
SETTINGS = "tracker_web={url}/orchard/,mail_domain=example.com,mail_host=127.0.0.1,mail_debug=mail.log"

USERS = {
    "picker": ("Picking crew", "Orchard"),
    "packer": ("Packing line", "Depot"),
    "driver": ("Delivery desk", "Depot"),
    "grower": ("Nursery team", "Orchard"),
    "clerk": ("Front office", "Shop"),
}
KEYWORDS = ["irrigation", "machinery", "pests", "storage", "website", "safety", "paperwork"]
ISSUES = (  # title, priority, status, assignee, keywords, first message
    ("Pump in the east field leaks", "urgent", "in-progress", "grower", ["irrigation", "machinery"], "It drips."),
    ("Aphids on the young plum trees", "bug", "chatting", "grower", ["pests"], "Rows four to nine."),
    ("Cold room is too warm", "critical", "in-progress", "packer", ["storage", "machinery"], "It reads 9 degrees."),
    ("Order form loses the address", "bug", "unread", None, ["website"], None),
    ("Replace the long ladder", "feature", "deferred", "picker", ["safety"], "Two rungs are loose."),
    ("Van needs new tyres", "urgent", "need-eg", "driver", ["machinery", "safety"], None),
    ("Print labels for pear crates", "wish", "resolved", "packer", [], None),
    ("Wasps near the cider press", "bug", "testing", "picker", ["pests", "safety"], "A trap is up."),
    ("Show opening hours on the website", "feature", "done-cbb", "clerk", ["website"], None),
    ("Drip line blocked in the pear rows", "bug", "unread", None, ["irrigation"], None),
    ("More crates for the apple harvest", "feature", "chatting", "packer", ["storage"], "About two hundred."),
    ("Scale on the packing line drifts", "urgent", "resolved", "packer", ["machinery"], "Calibrated again."),
    ("Plant a row of quince", "wish", "deferred", "grower", [], None),
    ("Gate to the east field sticks", "wish", "unread", "driver", [], None),
)


class Roundup(Application):
    program = "roundup-server"
    install = "python -m venv $TOOLS/roundup && $TOOLS/roundup/bin/pip install roundup==2.6.0"
    usual_port = 8917
    health = "/orchard/"

    def prepare(self):
        self.headers = {
            "Authorization": f"Basic {base64.b64encode(f'admin:{PASSWORD}'.encode()).decode()}",
            "Accept": "application/json",
            "X-Requested-With": "rest",
            "Origin": self.url,
            "Referer": f"{self.url}/orchard/",
        }
        admin = [self.find("roundup-admin"), "-i", self.data / "orchard"]
        settings = SETTINGS.format(url=self.url) + ",password_pbkdf2_default_rounds=1000"
        for action in (["install", "classic", "sqlite", settings], ["initialise", PASSWORD]):
            subprocess.run([*admin, *action], check=True, capture_output=True)
        self._owner = ["-u", "nobody"] if os.geteuid() == 0 else []  # it refuses to run as root
        if self._owner:
            subprocess.run(["chown", "-R", "nobody", self.data], check=True)

    def command(self):
        return ["-n", "127.0.0.1", "-p", self.port, *self._owner, f"orchard={self.data / 'orchard'}"]

    def environment(self):
        return super().environment() | {"PYTHONHASHSEED": "0"}  # some answers list a set

    def seed(self, api):
        for name, (realname, organisation) in USERS.items():
            user = {"username": name, "realname": realname, "organisation": organisation, "roles": "User"}
            api.post(f"{DATA}/user", user | {"address": f"{name}@example.com"})
        for name in KEYWORDS:
            api.post(f"{DATA}/keyword", {"name": name})
        for title, priority, status, assignee, keywords, text in ISSUES:
            issue = {"title": title, "priority": priority, "status": status, "keyword": keywords}
            if assignee:
                issue["assignedto"] = assignee
            if text:
                issue["messages"] = [api.post(f"{DATA}/msg", {"content": text, "author": "admin"})["data"]["id"]]
            api.post(f"{DATA}/issue", issue)
