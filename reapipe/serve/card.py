"""The card from which the agentenv framework discovers an environment."""

from reapipe.episodes.session import Session
from reapipe.jsontext import Json
from reapipe.serve.data_plane import OPERATIONS

_FORMAT = "rea-state/v1"
_INTAKE = {
    "uri": "urn:agentenv:intake/v1",
    "description": f"data/add takes one {_FORMAT} document in place of the whole state, and data/get writes one.",
    "params": {
        "add": [
            {"part": "data", "format": _FORMAT, "load": "replace"},
            {"part": "file", "format": _FORMAT, "mimeTypes": ["application/json"], "load": "replace"},
        ],
        "get": [{"part": "data", "format": _FORMAT}],
    },
}


def card(session: Session) -> dict[str, Json]:
    """Its URLs are relative to wherever the site is mounted, as the framework reads them."""
    has_state = session.served.environment.model is not None
    return {
        "name": session.served.name,
        "protocolVersion": "1.0",
        "url": "/agentenv",
        "preferredTransport": "JSONRPC",
        "additionalInterfaces": [{"url": "/mcp", "transport": "mcp"}],
        "capabilities": {
            "extensions": [_INTAKE] if has_state else None,
            "tools": [tool.listing() for tool in session.tools],
            "operations": list(OPERATIONS) if has_state else [],
        },
        "children_environments": None,
    }
