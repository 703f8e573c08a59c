"""Play episodes at once with OpenEnv's own clients: `openenv_client.py URL '[[task id, [[tool, arguments]]]]'`."""

import asyncio
import json
import sys

from openenv.core import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient


async def play(url, task_id, calls):
    async with GenericEnvClient(url) as client:
        opening = await client.reset(task_id=task_id)
        listed = await client.step({"type": "list_tools"})
        steps = [await client.step({"type": "call_tool", "tool_name": n, "arguments": a}) for n, a in calls]
    tools = [tool["name"] for tool in listed.observation["tools"]]
    return {"opening": opening.observation, "tools": tools, "steps": [vars(step) for step in steps]}


async def main(url, plays):
    async with MCPToolClient(url) as client:
        tools = [tool.name for tool in await client.list_tools()]
    episodes = await asyncio.gather(*(play(url, *one) for one in json.loads(plays)))
    print(json.dumps({"tools": tools, "episodes": episodes}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
