"""Running installed programs, and talking to the servers among them."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx


def run(*command, cwd=None, env=None):
    """Everything that a command printed. It must succeed."""
    done = subprocess.run(command, cwd=cwd, env=_environment(env), capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def virtualenv(folder):
    """Make a virtualenv, and return the folder of its programs."""
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@contextmanager
def listening(command, port, *, cwd=None, env=None, ready="/.well-known/agent-env.json"):
    """Run a server for the length of the block, which gets its address once the path `ready` answers."""
    base = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, cwd=cwd, env=_environment(env)) as server:
        try:
            deadline = time.monotonic() + 120
            while not _answers(base + ready):
                assert server.poll() is None, f"{command} exited with {server.returncode}"
                assert time.monotonic() < deadline, f"{command} never answered"
                time.sleep(0.1)
            yield base
        finally:
            server.kill()


def call_tool(base, name, arguments=None, *, headers=None):
    """A tool's structured result."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments or {}}}
    headers = {"Accept": "application/json, text/event-stream", **(headers or {})}
    reply = httpx.post(f"{base}/mcp", json=call, headers=headers, trust_env=False, timeout=60)
    return reply.raise_for_status().json()["result"]["structuredContent"]


def _answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _environment(extra):
    """Without PYTHONPATH, by which an installed program could reach the checkout."""
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return inherited | {name: str(value) for name, value in (extra or {}).items()}
