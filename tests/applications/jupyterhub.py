"""JupyterHub, with 13 users, 5 groups and 5 tokens. A user's server is Python's file server, which starts at once."""

import sys
from pathlib import Path

from tests.applications.application import Api, Application
from tests.support.ports import free_port

PASSWORD = "throwaway-pears"
API = "/hub/api"
SETTINGS = """\
from jupyterhub.spawner import SimpleLocalProcessSpawner


class FileServer(SimpleLocalProcessSpawner):
    def get_args(self):
        return ["-m", "http.server", "--bind", "127.0.0.1", str(self.port)]


c.JupyterHub.bind_url = "http://127.0.0.1:{port}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
c.JupyterHub.db_url = "sqlite:///{data}/hub.sqlite"
c.JupyterHub.cookie_secret_file = "{data}/cookie-secret"
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = "{password}"
c.Authenticator.admin_users = {{"admin"}}
c.JupyterHub.spawner_class = FileServer
c.FileServer.home_dir_template = "{data}/homes/{{username}}"
c.Spawner.cmd = ["{python}"]
"""
USERS = ["apple", "apricot", "cherry", "damson", "fig", "grape", "lemon", "mango", "peach", "pear"]
ADMINS = ["plum", "quince"]
GROUPS = {
    "botany": ["apple", "cherry", "fig", "plum"],
    "chemistry": ["lemon", "mango"],
    "statistics": ["apple", "grape", "peach"],
    "tutors": ["plum", "quince"],
    "visitors": [],
}
TOKENS = ["Nightly backup", "Grading script", "Laptop", "Usage report", "Old workstation"]


class JupyterHub(Application):
    program = "jupyterhub"
    install = (
        "python -m venv $TOOLS/jupyterhub && $TOOLS/jupyterhub/bin/pip install jupyterhub==6.1.1 && "
        "npm install --global --prefix $TOOLS/jupyterhub configurable-http-proxy@5.3.0"
    )
    usual_port = 8000
    health = f"{API}/"
    api_paths = (API,)

    def prepare(self):
        ports = {"hub_port": free_port(), "proxy_port": free_port()}
        settings = SETTINGS.format(port=self.port, data=self.data, password=PASSWORD, python=sys.executable, **ports)
        (self.folder / "jupyterhub_config.py").write_text(settings)

    def command(self):
        return []

    def environment(self):
        inherited = super().environment()
        path = f"{inherited['PATH']}:{Path(self.find('node')).parent}"
        return inherited | {"PATH": path, "PYTHONHASHSEED": "0"}  # some answers list a set

    def sign_in(self, _):
        with Api(self.url, {}) as browser:
            browser.get("/hub/login")
            form = {"username": "admin", "password": PASSWORD, "_xsrf": browser.cookies["_xsrf"]}
            browser.post("/hub/login?next=/hub/admin", data=form, follow_redirects=True)
            cookies = dict(browser.cookies)
        self.headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
            "X-XSRFToken": cookies["_xsrf"],
            "Accept": "application/jupyterhub-pagination+json",
        }

    def seed(self, api):
        for name in USERS + ADMINS:
            api.post(f"{API}/users", {"usernames": [name], "admin": name in ADMINS})
        for name, users in GROUPS.items():
            api.post(f"{API}/groups/{name}", {"users": users})
        api.put(f"{API}/groups/botany/properties", {"room": "B12"})
        for note in TOKENS:
            api.post(f"{API}/users/admin/tokens", {"note": note})
