"""Tools and their calls as MCP carries them, whichever way they were asked for."""

import logging
from collections.abc import Mapping

from reapipe import jsontext
from reapipe.catalog.results import failure
from reapipe.episodes.loading import Served
from reapipe.episodes.session import Session
from reapipe.jsontext import Json
from reapipe.version import installed_version

_log = logging.getLogger(__name__)


def server_info(served: Served) -> dict[str, str]:
    return {"name": served.name, "version": installed_version()}


def list_tools(session: Session) -> dict[str, Json]:
    """A `ListToolsResult`."""
    return {"tools": [tool.listing() | {"annotations": tool.annotations} for tool in session.tools]}


def call_tool(
    session: Session, name: str, arguments: Mapping[str, Json], meta: Mapping[str, Json] | None = None
) -> bytes:
    """The JSON of a `CallToolResult`. `meta` is added to its `_meta`."""
    try:
        result = session.call(name, arguments)
    except Exception:
        _log.exception("Failed to answer a call of %r", name)
        result = failure("internal-error", "reapipe failed to answer. Its log has the cause.")
    return b'{"content":[{"type":"text","text":%b}],"structuredContent":%b,"isError":%b,"_meta":%b}' % (
        jsontext.dumps(result.text),
        result.data,
        b"true" if result.is_error else b"false",
        jsontext.dumps({**result.meta, **meta} if meta else result.meta),
    )
