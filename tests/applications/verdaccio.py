"""Verdaccio with no uplink, holding 9 made-up packages in 15 versions. npm itself publishes them."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from tests.applications.application import Application, find_program

ACCOUNT = {"name": "mara", "password": "throwaway-pears"}
SETTINGS = {
    "storage": "data/storage",
    "auth": {"htpasswd": {"file": "data/htpasswd"}},
    "packages": {"**": {"access": "$all", "publish": "$authenticated", "unpublish": "$authenticated"}},
    "web": {"gravatar": False},
}
PACKAGES = {
    "crate-counter": ("Counts crates", "1.0.0", "1.1.0", "2.0.0"),
    "crate-labels": ("Prints labels for crates", "0.1.0", "0.2.0"),
    "fruit-names": ("Fruit in twelve languages", "3.0.0"),
    "fruit-prices": ("This week's prices", "1.0.0", "1.0.1"),
    "ripeness": ("Guesses ripeness from colour", "0.9.0"),
    "van-routes": ("Plans delivery rounds", "1.2.0", "1.3.0"),
    "frost-alarm": ("Warns of cold nights", "1.0.0"),
    "@orchard/theme": ("Colours of the shop", "2.0.0", "2.1.0"),
    "@orchard/units": ("Bushels and kilograms", "1.0.0"),
}


def npm(api, *arguments, fails=False, files=()):
    """Run npm against the address that `api` calls, with an empty cache, in a folder that holds `files`."""
    with tempfile.TemporaryDirectory() as home:
        url, token = str(api.base_url).rstrip("/"), api.headers["Authorization"].split()[1]
        settings = f"registry={url}/\n{url.removeprefix('http:')}/:_authToken={token}\nupdate-notifier=false\n"
        folder = Path(home, "package")
        folder.mkdir()
        Path(home, ".npmrc").write_text(settings + "fetch-retries=0\n")
        for name, text in dict(files).items():
            (folder / name).write_text(text)
        programs = Path(find_program("verdaccio", "verdaccio")).parent
        environment = {"HOME": home, "PATH": f"{programs}{os.pathsep}{os.defpath}"}
        done = subprocess.run(
            [programs / "npm", *arguments], cwd=folder, env=environment, capture_output=True, text=True
        )
    assert bool(done.returncode) == fails, f"npm {arguments}: {done.stderr[-500:]}"


def publish(api, name, version, description, *options, fails=False):
    manifest = {"name": name, "version": version, "description": description, "author": "Mara", "license": "MIT"}
    files = {"package.json": json.dumps(manifest), "README.md": f"# {name}\n\n{description}.\n"}
    npm(api, "publish", *options, fails=fails, files=files)


class Verdaccio(Application):
    program = "verdaccio"
    install = (
        "micromamba create -p $TOOLS/verdaccio -c conda-forge nodejs=22 && "
        "micromamba run -p $TOOLS/verdaccio npm install --global verdaccio@6.10.4"
    )
    usual_port = 4873
    health = "/-/ping"

    def prepare(self):
        (self.folder / "config.yaml").write_text(json.dumps(SETTINGS))

    def command(self):
        return ["--config", self.folder / "config.yaml", "--listen", f"127.0.0.1:{self.port}"]

    def sign_in(self, api):
        saved = self.data / "token"
        if not saved.exists():
            saved.write_text(api.put("/-/user/org.couchdb.user:mara", ACCOUNT)["token"])
        self.headers = {"Authorization": f"Bearer {saved.read_text()}"}

    def seed(self, api):
        for name, (description, *versions) in PACKAGES.items():
            for version in versions:
                publish(api, name, version, description)
        npm(api, "dist-tag", "add", "crate-counter@1.1.0", "stable")
        npm(api, "dist-tag", "add", "van-routes@1.2.0", "legacy")
