"""Serve an environment in a test: as the real command, or as an ASGI application in this process."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from reapipe.episodes.session import Session
from reapipe.pipeline.sources import resolve
from reapipe.serve.app import App
from reapipe.serve.site import Site
from tests.support.har import entry, write_har

COMMAND = [sys.executable, "-c", "from reapipe.cli import main; main()", "serve"]
MCP_HEADERS = {"accept": "application/json, text/event-stream", "content-type": "application/json"}

PEN, INK, PAD = ({"id": number, "name": name} for number, name in enumerate(["pen", "ink", "pad"], 1))
CUP = {"id": 4, "name": "cup"}
SHOP = (
    entry("GET", "/api/items", [PEN, INK]),
    entry("GET", "/api/items/1", PEN),
    entry("GET", "/api/items/2", INK),
    entry("GET", "/api/items/99", {"message": "no such item"}, status=404),
    entry("POST", "/api/items", {"message": "name is required"}, sent={}, status=422),
    entry("POST", "/api/items", PAD, sent={"name": "pad"}, status=201),
    entry("GET", "/api/items/3", PAD),
    entry("GET", "/api/items", [PEN, INK, PAD]),
    entry("POST", "/api/items", CUP, sent={"name": "cup"}, status=201),
    entry("GET", "/api/items/4", CUP),
    entry("GET", "/api/items", [PEN, INK, PAD, CUP]),
    entry("DELETE", "/api/items/3", status=204),
    entry("GET", "/api/items/3", {"message": "no such item"}, status=404),
    entry("GET", "/api/items", [PEN, INK, CUP]),
)


def served_from(folder, *entries, **options):
    """An environment built from these HAR entries."""
    return resolve(write_har(folder / "shop.har", *entries), cache=folder / "cache", **options)


def client_of(served, guard=None, episode=None, **options):
    """An async httpx client of a fresh site, with no socket between them."""
    session = Session(served)
    session.engine = episode or session.engine
    transport = httpx.ASGITransport(App(Site(session, **options), guard))
    return httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8000")


def rpc(method, params=None, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}}


@dataclass
class Server:
    process: subprocess.Popen
    log: list
    """The JSON lines up to the one that announced the port."""

    @property
    def mcp_url(self):
        return self.log[-1]["url"]

    @property
    def url(self):
        return self.mcp_url.removesuffix("/mcp")

    @property
    def browser_url(self):
        return self.log[-1]["browser_url"]

    def missing(self):
        return httpx.get(f"{self.url}/_reapipe/missing", trust_env=False).json()["missing"]

    def episodes(self, action, episodes):
        """The results of a call of the episode protocol."""
        reply = httpx.post(f"{self.url}/_reapipe/episodes/{action}", json={"episodes": episodes}, trust_env=False)
        return reply.json()["episodes"]

    def data(self, method, params=None):
        """The reply to a data-plane call."""
        return httpx.post(f"{self.url}/agentenv", json=rpc(method, params), trust_env=False).json()

    def stop(self, signal):
        """The exit status and the stopped document."""
        self.process.send_signal(signal)
        output, _ = self.process.communicate(timeout=20)
        return self.process.returncode, json.loads(output)


@contextmanager
def serving(*arguments, variables=None):
    """Run `reapipe serve` on a free port until the block ends."""
    command, pipe = [*COMMAND, *map(str, arguments)], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=os.environ | (variables or {})) as process:
        try:
            lines = []
            for line in process.stderr:
                lines.append(line)
                if "MCP transport listening" in line:
                    break
            else:
                raise AssertionError(f"The server ended with status {process.wait()}:\n{''.join(lines)}")
            yield Server(process, [json.loads(line) for line in lines if line.startswith("{")])
        finally:
            process.kill()
