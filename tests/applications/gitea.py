"""Gitea, with 3 users, 4 repositories, 10 issues, 5 labels, 3 milestones and 4 comments. Calls are made as mara."""

import getpass
import secrets
import subprocess

from tests.applications.application import Application

SETTINGS = """\
RUN_USER = {user}
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {data}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
DISABLE_SSH = true
OFFLINE_MODE = true
GRACEFUL_HAMMER_TIME = 1s
[database]
DB_TYPE = sqlite3
PATH = {data}/gitea.db
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""
REPOSITORIES = {
    "storefront": "The web shop",
    "billing-api": "Invoices and payments",
    "design-tokens": "Colours and type",
    "mobile-app": "The shop on a phone",
}
LABELS = [
    ("storefront", "bug", "#d73a4a"),
    ("storefront", "feature", "#a2eeef"),
    ("storefront", "docs", "#0075ca"),
    ("billing-api", "bug", "#d73a4a"),
    ("billing-api", "tax", "#fbca04"),
]
MILESTONES = [("storefront", "v1.0"), ("storefront", "v1.1"), ("billing-api", "Year end")]
ISSUES = [
    ("storefront", {"title": "Cart forgets its items", "labels": [1], "milestone": 1, "closed": True}),
    ("storefront", {"title": "Checkout times out", "labels": [1], "milestone": 2, "assignees": ["jonas"]}),
    ("storefront", {"title": "Add a wish list", "labels": [2], "milestone": 2}),
    ("storefront", {"title": "Describe the release steps", "labels": [3], "assignees": ["lucia"]}),
    ("storefront", {"title": "Search ignores accents", "body": "Café finds nothing.", "labels": [1, 2]}),
    ("storefront", {"title": "Gift cards at checkout", "labels": [2], "milestone": 1, "closed": True}),
    ("storefront", {"title": "Footer links are stale"}),
    ("billing-api", {"title": "VAT is rounded twice", "labels": [4, 5], "milestone": 3, "assignees": ["mara"]}),
    ("billing-api", {"title": "Export invoices as CSV", "milestone": 3}),
    ("billing-api", {"title": "Refunds lack a reason", "labels": [4], "closed": True}),
]
COMMENTS = [
    ("storefront", 2, "It happens with more than ten items."),
    ("storefront", 2, "The payment call is the slow one."),
    ("storefront", 5, "The index needs folding."),
    ("billing-api", 1, "Round once, on the total."),
]


class Gitea(Application):
    program = "gitea"
    install = "micromamba create -p $TOOLS/gitea -c conda-forge gitea=1.25.5"
    health = "/api/healthz"

    def prepare(self):
        self.settings, token = self.folder / "app.ini", self.folder / "token"
        self.settings.write_text(SETTINGS.format(user=getpass.getuser(), data=self.data, port=self.port, url=self.url))
        if not self.seeded.exists():
            self._administer("migrate")
            self._administer("admin", "user", "create", "--admin", *self._account("mara"))
            said = self._administer("admin", "user", "generate-access-token", "-u", "mara", "--scopes", "all", "--raw")
            token.write_text(said.split()[-1])
        self.headers = {"Authorization": f"token {token.read_text()}"}

    def command(self):
        return ["web", "--config", self.settings]

    def environment(self):
        return super().environment() | {"USER": getpass.getuser(), "GITEA_WORK_DIR": str(self.data)}

    def seed(self, api):
        for login in ("jonas", "lucia"):
            user = {"username": login, "email": f"{login}@example.com", "must_change_password": False}
            api.post("/api/v1/admin/users", user | {"password": secrets.token_hex()})
        for name, description in REPOSITORIES.items():
            api.post("/api/v1/user/repos", {"name": name, "description": description})
        for login in ("jonas", "lucia"):
            api.put(f"/api/v1/repos/mara/storefront/collaborators/{login}", {"permission": "write"})
        for repository, name, color in LABELS:
            api.post(f"/api/v1/repos/mara/{repository}/labels", {"name": name, "color": color})
        for repository, title in MILESTONES:
            api.post(f"/api/v1/repos/mara/{repository}/milestones", {"title": title})
        for repository, issue in ISSUES:
            api.post(f"/api/v1/repos/mara/{repository}/issues", issue)
        for repository, number, body in COMMENTS:
            api.post(f"/api/v1/repos/mara/{repository}/issues/{number}/comments", {"body": body})

    def _account(self, login):
        return (
            "--username",
            login,
            "--email",
            f"{login}@example.com",
            "--random-password",
            "--must-change-password=false",
        )

    def _administer(self, *arguments):
        command = [self.executable, "--config", self.settings, *arguments]
        return subprocess.run(command, env=self.environment(), check=True, capture_output=True, text=True).stdout
