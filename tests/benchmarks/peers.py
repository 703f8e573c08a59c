"""Servers that return a constant: `python peers.py sdk|starlette FILE PORT`. Each imports only what it needs."""

import sys
from pathlib import Path

import uvicorn


def sdk(content):
    import mcp_types as types
    from mcp.server.lowlevel import Server

    result = types.CallToolResult.model_validate_json(content)

    async def on_list_tools(_context, _params):
        return types.ListToolsResult(tools=[types.Tool(name="constant", input_schema={"type": "object"})])

    async def on_call_tool(_context, _params):
        return result

    server = Server("constant", on_list_tools=on_list_tools, on_call_tool=on_call_tool)
    return server.streamable_http_app(stateless_http=True, json_response=True)


def starlette(content):
    from starlette.applications import Starlette
    from starlette.responses import Response
    from starlette.routing import Route

    async def issue(_request):
        return Response(content, media_type="application/json")

    async def call(request):
        await request.body()
        return Response(content, media_type="application/json")

    issues = Route("/api/v1/repos/{owner}/{repo}/issues/{number}", issue)
    return Starlette(routes=[issues, Route("/mcp", call, methods=["POST"])])


if __name__ == "__main__":
    kind, file, port = sys.argv[1:]
    app = {"sdk": sdk, "starlette": starlette}[kind](Path(file).read_bytes())
    quiet = {"access_log": False, "log_level": "warning", "proxy_headers": False, "server_header": False}
    uvicorn.run(app, port=int(port), loop="uvloop", http="httptools", ws="none", timeout_keep_alive=120, **quiet)
