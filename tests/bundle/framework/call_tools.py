"""Make tool calls with the framework's own MCP client: `call_tools.py URL '[[name, arguments], ...]'`."""

import asyncio
import json
import sys

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def main(url, calls):
    async with streamable_http_client(url) as (read, write, _), ClientSession(read, write) as session:
        await session.initialize()
        tools = [tool.name for tool in (await session.list_tools()).tools]
        results = [(await session.call_tool(*call)).structuredContent for call in json.loads(calls)]
    print(json.dumps({"tools": tools, "results": results}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
