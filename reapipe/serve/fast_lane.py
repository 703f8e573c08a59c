"""Answer a well-formed `tools/call` without the SDK, which costs several times what the answer does.

The lane never refuses anything: whatever it is not sure of goes to the SDK. A differential test holds the two together.
"""

from typing import Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType, field

from reapipe import jsontext
from reapipe.catalog.portable import is_shallow
from reapipe.jsontext import Json
from reapipe.serve.calls import call_tool, server_info
from reapipe.serve.session import Session
from reapipe.serve.wire import JSON_HEADERS, Incoming, Reply

_HANDSHAKE_VERSIONS = (None, b"2024-11-05", b"2025-03-26", b"2025-06-18", b"2025-11-25")
_ENVELOPE_VERSION = "2026-07-28"
"""The revision that has no handshake, so that each request names its version and client."""
_ACCEPTS = (b"application/json, text/event-stream", b"application/json,text/event-stream", b"application/json", b"*/*")
_RESERVED = "io.modelcontextprotocol/"


class _Closed(Struct, forbid_unknown_fields=True):
    pass


class _Client(_Closed):
    name: str
    version: str
    title: str = ""


class _Roots(_Closed, rename="camel"):
    list_changed: bool = False


class _Capabilities(_Closed):
    roots: _Roots | UnsetType = UNSET
    sampling: dict[Literal["context", "tools"], _Closed] | UnsetType = UNSET
    elicitation: dict[Literal["form", "url"], _Closed] | UnsetType = UNSET


class _Meta(_Closed):
    version: str | UnsetType = field(default=UNSET, name=f"{_RESERVED}protocolVersion")
    client: _Client | UnsetType = field(default=UNSET, name=f"{_RESERVED}clientInfo")
    capabilities: _Capabilities | UnsetType = field(default=UNSET, name=f"{_RESERVED}clientCapabilities")
    progress: int | str = field(default="", name="progressToken")
    role: str | None = field(default=None, name="agentenv.io/role")
    session: str | None = field(default=None, name="agentenv.io/session")


class _Params(_Closed):
    name: str
    arguments: dict[str, Json] = {}
    meta: _Meta = field(default_factory=_Meta, name="_meta")


class _Call(_Closed):
    jsonrpc: Literal["2.0"]
    id: int | str
    method: Literal["tools/call"]
    params: _Params


_decode = msgspec.json.Decoder(_Call).decode


def answer(session: Session, incoming: Incoming) -> Reply | None:
    """The reply, or None when the request is the SDK's to judge. In that case nothing has run."""
    headers = incoming.headers
    if (
        headers.get(b"content-type") != b"application/json"
        or headers.get(b"accept") not in _ACCEPTS
        or len(headers) != len(incoming.scope["headers"])
    ):
        return None
    try:
        call = _decode(incoming.body)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
    name, arguments, meta = call.params.name, call.params.arguments, call.params.meta
    if not session.offers(name) or not is_shallow(arguments, incoming.body):
        return None
    if headers.get(b"mcp-protocol-version") in _HANDSHAKE_VERSIONS and meta.version is UNSET:
        result = call_tool(session, name, arguments)
    elif _has_envelope(call, headers):
        stamp = {f"{_RESERVED}serverInfo": server_info(session.served)}
        result = b'{"resultType":"complete",' + call_tool(session, name, arguments, stamp)[1:]
    else:
        return None
    return Reply(200, b'{"jsonrpc":"2.0","id":%b,"result":%b}' % (jsontext.dumps(call.id), result), JSON_HEADERS)


def _has_envelope(call: _Call, headers: dict[bytes, bytes]) -> bool:
    return (
        call.params.meta.version == _ENVELOPE_VERSION
        and call.params.meta.capabilities is not UNSET
        and headers.get(b"mcp-protocol-version") == _ENVELOPE_VERSION.encode()
        and headers.get(b"mcp-method") == b"tools/call"
        and headers.get(b"mcp-name") == call.params.name.encode()
    )
