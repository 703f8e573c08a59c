"""What starting, seeding and restoring have in common."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from tests.support.needs import need
from tests.support.ports import free_port


def tools():
    return Path(os.environ.get("TOOLS", "~/.cache/reapipe-ci")).expanduser()


def find_program(name, home="applications", install="see .ci/full"):
    """A program from $TOOLS/`home`, from where .ci/full puts it, or from PATH."""
    places = [str(tools() / folder / "bin") for folder in (home, "applications", "python-applications")]
    found = shutil.which(name, path=os.pathsep.join([*places, os.environ["PATH"]]))
    return need(found, f"{name} is not installed: {install}")


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def end(process, how):
    process.send_signal(how)
    with suppress(subprocess.TimeoutExpired):
        process.wait(20)
    process.kill()
    process.wait()


def copy_folder(source, target):
    """Unlike `shutil.copytree`, this keeps owners, which a database that refuses to run as root needs."""
    subprocess.run(["cp", "-a", source, target], check=True)


class Api(httpx.Client):
    """A client for scripts: a call gives the parsed answer, and raises unless it went as the script expects."""

    def __init__(self, url, headers, settle=lambda answer: None):
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False)
        self.settle = settle

    def call(self, method, path, json=None, *, status=None, **options):
        response = self.request(method, path, json=json, **options)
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
    install = "see .ci/full"
    """A shell line that installs pinned versions. $TOOLS/NAME/bin is searched, NAME being the class's in lower case."""
    usual_port = None
    """The port in recordings. Tests take a free one."""
    health = "/"
    api_paths = ("/",)
    """How the paths of API calls start. A recording keeps no others."""
    persists = True
    """Whether its data is all in its data folder. If not, restoring it means seeding it again."""

    def __init__(self, folder, port=None):
        self.executable = self.find(self.program)
        self.folder = Path(folder) / self.program
        self.data = self.folder / "data"
        self.seeded = self.folder / "seeded"
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.headers = {}
        self._running = ExitStack()

    def find(self, program):
        return find_program(program, type(self).__name__.lower(), self.install)

    def prepare(self):
        """Write what must be on disk before the first start."""

    def start_services(self):
        """`launch` what the application needs beside it, such as a database."""

    def command(self):
        raise NotImplementedError

    def sign_in(self, api):
        """Put in `self.headers` what only a running application gives out. It follows each start, unrecorded."""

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
        """Start from the seed that the folder holds, or make one."""
        shutil.rmtree(self.data, ignore_errors=True)
        self.data.mkdir(parents=True)
        try:
            self.prepare()
            if self.persists and not self.seeded.exists():
                self._start()
                self.seed(self.api)
                self._running.close()
                copy_folder(self.data, self.seeded)
            self.restore()
        except BaseException:
            self._running.close()
            raise
        return self

    def __exit__(self, *_):
        self._running.close()

    def restore(self):
        """Go back to the seeded state, with the same ids and clocks."""
        self._running.close()
        if self.persists:
            shutil.rmtree(self.data)
            copy_folder(self.seeded, self.data)
        self._start()
        if not self.persists:
            self.seed(self.api)

    def launch(self, command, ready, stop=signal.SIGTERM, **options):
        """Run a program until the application stops, and wait until `ready()`. The options are Popen's."""
        log = self.folder / "log"
        with log.open("ab") as output:
            defaults = {"cwd": self.folder, "env": self.environment(), "stdout": output, "stderr": output}
            process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **defaults | options)
        self._running.callback(end, process, stop)
        deadline = time.monotonic() + 180
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if ready():
                    return
            time.sleep(0.03)
        raise RuntimeError(f"{Path(command[0]).name} did not start:\n{log.read_text()[-2000:]}")

    def _start(self):
        self.start_services()
        with self.client() as api:
            self.launch([self.executable, *self.command()], lambda: api.request("GET", self.health).is_success)
            self.sign_in(api)
        self.api = self._running.enter_context(self.client())
