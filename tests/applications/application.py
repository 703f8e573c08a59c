"""What starting, seeding and restoring have in common."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.needs import need


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def find_program(name):
    """A program from PATH, or from where .ci/full puts it."""
    tools = Path(os.environ.get("TOOLS", "~/.cache/reapipe-ci")).expanduser()
    places = [str(tools / "applications/bin"), str(tools / "python-applications/bin"), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(places))
    return need(found, f"{name} is not installed: see .ci/full")


class Api(httpx.Client):
    """A client for scripts: a call gives the parsed answer, and raises unless it went as the script expects."""

    def __init__(self, url, headers, settle=lambda answer: None):
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False)
        self.settle = settle

    def call(self, method, path, json=None, *, status=None, headers=None):
        response = self.request(method, path, json=json, headers=headers)
        if response.status_code != status if status else response.is_error:
            raise AssertionError(f"{method} {path} answered {response.status_code}: {response.text[:300]}")
        answer = response.text
        with suppress(ValueError):
            answer = response.json()
        self.settle(answer)
        return answer

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def post(self, path, json=None, **options):
        return self.call("POST", path, json, **options)

    def put(self, path, json=None, **options):
        return self.call("PUT", path, json, **options)

    def patch(self, path, json=None, **options):
        return self.call("PATCH", path, json, **options)

    def delete(self, path, json=None, **options):
        return self.call("DELETE", path, json, **options)


class Application:
    """A context manager. The address stays the same across `restore`, since answers hold it."""

    program = ""
    health = "/"
    persists = True
    """Whether its data is all in its data folder. If not, restoring it means seeding it again."""

    def __init__(self, folder):
        self.executable = find_program(self.program)
        self.folder = Path(folder) / self.program
        self.data = self.folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.headers = {}
        self._process = None

    def prepare(self):
        """Write what must be on disk before the first start."""

    def command(self):
        raise NotImplementedError

    def seed(self, api):
        """Make the start state through the API."""

    def settle(self, answer):
        """Wait for work that a call only queued."""

    def environment(self):
        return {
            "PATH": f"{Path(self.executable).parent}{os.pathsep}{os.defpath}",
            "HOME": str(self.folder),
            "TZ": "UTC",
        }

    def client(self, url=None):
        """A signed-in client for the application, or for a proxy or a copy of it at `url`."""
        return Api(url or self.url, self.headers, self.settle)

    def __enter__(self):
        self.data.mkdir(parents=True)
        try:
            self.prepare()
            self._start()
            self.seed(self.api)
            if self.persists:
                self._stop()
                shutil.copytree(self.data, self.folder / "seeded", symlinks=True)
                self._start()
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, *_):
        self._stop()

    def restore(self):
        """Go back to the seeded state, with the same ids and clocks."""
        self._stop()
        if self.persists:
            shutil.rmtree(self.data)
            shutil.copytree(self.folder / "seeded", self.data, symlinks=True)
        self._start()
        if not self.persists:
            self.seed(self.api)

    def _start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [self.executable, *map(str, self.command())],
                cwd=self.folder,
                env=self.environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.api = self.client()
        deadline = time.monotonic() + 180
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if self.api.request("GET", self.health).is_success:
                    return
            time.sleep(0.03)
        raise RuntimeError(f"{self.program} did not start:\n{log.read_text()[-2000:]}")

    def _stop(self):
        if self._process:
            self.api.close()
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(20)
            self._process.kill()
            self._process.wait()
            self._process = None
