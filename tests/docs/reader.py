"""A reader who types in what a page shows."""

import ast
import asyncio
import os
import re
import signal
import subprocess
import time
from collections import defaultdict
from contextlib import suppress

from tests.support.paths import ROOT
from tests.support.ports import free_port

INSTALL = re.compile("python3 -m venv ")
"""Not repeated here: .ci/run runs the README's, and .ci/install.d makes the trainers' virtualenvs."""
PARSED_ONLY = re.compile(r"agent-env run |python -m tests\.")
"""These need Docker, or minutes. With `--help` added, they still refuse an option that they do not have."""
SERVER = re.compile(r"reapipe serve (?!.*--stdio)|reapipe record http|python docs/tutorial/|\S+ -m \S+\.openenv ")
READY = re.compile(r"MCP transport listening|Recording\.|Uvicorn running")

_PORT = re.compile(r"\b(?:3000|8000|8080|8100|8765)\b")
_CURL = 'curl() { command curl --noproxy "*" --write-out "%{stderr}[curl %{http_code}]" "$@"; }\n'


class Reader:
    """Works in the current folder. Each port that a page names stands for a free one, or for one in `ports`."""

    def __init__(self, logs):
        self.ports = defaultdict(free_port)
        self.names = {}
        self.seen = ""
        self._logs, self._functions, self._servers = logs, _CURL, {}

    def type(self, command):
        command = self.localised(re.sub(r"\s+# .*| &$", "", command))
        if INSTALL.match(command):
            return
        if re.match(r"\w+\(\) \{", command):
            self._functions += command + "\n"
        elif export := re.match(r"export (\w+)=", command):
            os.environ[export[1]] = self._run(f"{command}; printenv {export[1]}").strip()
        elif SERVER.match(command):
            self._start(command)
        elif PARSED_ONLY.match(command):
            assert "Usage" in self._run(f"{command} --help", cwd=ROOT)
        else:
            printed = self._run(command)
            assert not re.search(r'\[curl [^2]|"jsonrpc".*"error":|"isError":true', printed), f"{command}\n{printed}"
            self.seen += printed

    def evaluate(self, code):
        """Run Python as `python -m asyncio` would, where `await` needs no function around it."""
        compiled = compile(self.localised(code), "<manual>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if coroutine := eval(compiled, self.names):
            asyncio.run(coroutine)

    def localised(self, text):
        return _PORT.sub(lambda port: str(self.ports[port[0]]), text)

    def leave(self):
        while self._servers:
            _stop(self._servers.popitem()[1])

    def _run(self, command, cwd=None):
        shell = ["bash", "-e", "-o", "pipefail", "-c", self._functions + command]
        done = subprocess.run(shell, cwd=cwd, input="", capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    def _start(self, command):
        """Start a server in another terminal, in place of the one that has its port."""
        port = (re.search(r"--port \d+", command) or [command])[0]
        if port in self._servers:
            _stop(self._servers[port])
        log = self._logs / f"{len(self._servers)}.log"
        with log.open("w") as file:
            server = subprocess.Popen(["bash", "-c", command], stdout=file, stderr=file, start_new_session=True)
        self._servers[port], deadline = server, time.monotonic() + 300
        while not READY.search(log.read_text()):
            assert server.poll() is None and time.monotonic() < deadline, f"{command}\n{log.read_text()}"
            time.sleep(0.05)


def _stop(server):
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    server.wait()
