"""Answer a well-formed `tools/call` or `tools/list` without the SDK, which costs several times what the answer does.

The lane never refuses anything: whatever it is not sure of goes to the SDK. A differential test holds the two together.
"""

from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType, field

from reapipe import jsontext
from reapipe.catalog.portable import encode, is_shallow
from reapipe.episodes.session import Session
from reapipe.jsontext import Json
from reapipe.serve.calls import call_tool, list_tools, server_info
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
    meta: _Meta = field(default_factory=_Meta, name="_meta")


class _CallParams(_Params, kw_only=True):
    name: str
    arguments: dict[str, Json] = {}


class _Request(_Closed, tag_field="method"):
    jsonrpc: Literal["2.0"]
    id: int | str


class _Call(_Request, tag="tools/call"):
    params: _CallParams


class _List(_Request, tag="tools/list"):
    params: _Params = field(default_factory=_Params)


_decode: Callable[[bytes], _Call | _List] = msgspec.json.Decoder(_Call | _List, float_hook=jsontext.decimal).decode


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
    stamp = None
    if _has_envelope(call, headers):
        stamp = {f"{_RESERVED}serverInfo": server_info(session.served)}
    elif headers.get(b"mcp-protocol-version") not in _HANDSHAKE_VERSIONS or call.params.meta.version is not UNSET:
        return None
    if isinstance(call, _List):
        result = encode(list_tools(session) | ({"cacheScope": "private", "ttlMs": 0, "_meta": stamp} if stamp else {}))
    elif session.offers(call.params.name) and is_shallow(call.params.arguments, incoming.body):
        result = call_tool(session, call.params.name, call.params.arguments, stamp)
    else:
        return None
    if stamp:
        result = b'{"resultType":"complete",' + result[1:]
    return Reply(200, b'{"jsonrpc":"2.0","id":%b,"result":%b}' % (jsontext.dumps(call.id), result), JSON_HEADERS)


def _has_envelope(call: _Call | _List, headers: dict[bytes, bytes]) -> bool:
    return (
        call.params.meta.version == _ENVELOPE_VERSION
        and call.params.meta.capabilities is not UNSET
        and headers.get(b"mcp-protocol-version") == _ENVELOPE_VERSION.encode()
        and headers.get(b"mcp-method") == (b"tools/list" if isinstance(call, _List) else b"tools/call")
        and (isinstance(call, _List) or headers.get(b"mcp-name") == call.params.name.encode())
    )
