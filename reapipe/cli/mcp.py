"""`reapipe mcp`: the builder as an MCP server."""

from pathlib import Path

import click


@click.command()
@click.option("--cache", type=Path, metavar="DIR", help="The cache folder, where captures are retained.")
def command(cache: Path | None) -> None:
    """Let an agent record, inspect, compare and build, over MCP on stdio.

    This serves reapipe's own tools. `reapipe serve` serves an environment.
    """
    import asyncio

    from reapipe.pipeline.mcp_server import serve_builder

    asyncio.run(serve_builder(cache))
