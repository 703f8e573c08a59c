"""An A2A agent for the framework to deploy: `scripted_agent.py '{instruction: [[name, arguments], ...]}'`."""

import json
import os
import sys

import uvicorn
from agentenv_protocol.a2a_agent import MCP_CONFIG_V1, AgentEnvAgent, AgentIdentity, TaskRequest, TaskResult, a2a_agent
from call_tools import main as call_tools


@a2a_agent(
    identity=AgentIdentity(name="scripted", description="Follows a script.", version="1"), extensions=[MCP_CONFIG_V1]
)
class Scripted(AgentEnvAgent):
    async def run(self, request: TaskRequest) -> TaskResult:
        (server,) = request.mcp_servers.values()
        await call_tools(server["url"], json.dumps(json.loads(sys.argv[1])[request.parts[0].text]))
        return TaskResult.text("Done.")


uvicorn.run(Scripted().create_app(), host=os.environ["A2A_HOST"], port=int(os.environ["A2A_PORT"]), log_level="error")
