"""A plugin for the agentenv framework, in its own virtualenv, that runs an image's command as a plain process."""

import json
import os
import subprocess
from pathlib import Path

from agent_env.config import get_config
from agent_env.env.envs.mcp_server import MCPServerEnv
from agent_env.providers.sandbox_providers.sandbox import Sandbox
from agent_env.providers.sandbox_providers.sandbox_provider import Accepts, SandboxProvider

IMAGE = json.loads(os.environ["PROCESS_SANDBOX"])
RUNNING = {}


class ProcessSandbox(Sandbox):
    type, mode, vnc_url = "process", "container", None

    def __init__(self, env):
        kind, image = ("A2A", IMAGE["agent"]) if "A2A_PORT" in env else ("MCP", IMAGE)
        env = image["env"] | env
        address = {f"{kind}_HOST": "127.0.0.1", f"{kind}_PORT": str(image["port"])}
        self.process = subprocess.Popen(image["command"], env=env | address)
        self.sandbox_id = str(self.process.pid)
        self.tunnel_urls = {int(env[f"{kind}_PORT"]): f"http://127.0.0.1:{image['port']}"}

    async def terminate(self):
        self.process.terminate()
        self.process.wait()

    async def write_file_from_object(self, object_url, destination_path):
        content = get_config().get_object_store_at(object_url).get(object_url)
        Path(IMAGE["root"] + destination_path).write_bytes(content)


class ProcessProvider(SandboxProvider):
    CONTAINER_ACCEPTS = Accepts.NAME_OR_CONTEXT

    async def create_sandbox(self, *, env, **_):
        sandbox = ProcessSandbox(env)
        RUNNING[sandbox.sandbox_id] = sandbox
        return sandbox

    async def get_sandbox(self, sandbox_id):
        return RUNNING[sandbox_id]


async def _copy_under_root(self, artifact, copy=MCPServerEnv._copy_artifact_into_container):
    """The framework tells the server that a seed is in /data, which here is a folder under the image's root."""
    return IMAGE["root"] + await copy(self, artifact)


MCPServerEnv._copy_artifact_into_container = _copy_under_root
