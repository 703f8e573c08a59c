"""One HAR entry as a record, or the reason to leave it out."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar
from urllib.parse import quote, urlsplit

import msgspec
from msgspec.structs import replace

from reapipe.capture import bodies, headers, loose
from reapipe.capture.calls import Call
from reapipe.capture.container import Container
from reapipe.capture.content import Content
from reapipe.capture.document import Reason
from reapipe.capture.downloads import Downloads
from reapipe.capture.limits import Limits
from reapipe.capture.storage import STORAGE, Storage
from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Invention, Pairs, Record, Request, Response

INVENTED = "_invented"
"""Our own member of an entry."""
_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
_METHOD = re.compile(r"[A-Z][A-Z-]{0,31}")
_HOST = re.compile(r"[\w.:%-]{1,255}")
_ASSET_TYPE = re.compile(r"(image|font|audio|video)/.*|text/css|.*(script|font.*|wasm|manifest\+json|shockwave-flash)")
_ASSET_PATH = re.compile(
    r"\.([cm]?js|css|map|wasm|html?|png|jpe?g|gif|svg|ico|webp|avif|bmp|woff2?|[ot]tf|eot|mp[34]|webm|ogg|webmanifest)$",
    re.IGNORECASE,
)
_MEDIA_TYPE = re.compile(r"(image|audio|video)/.*")
_BUILD_OUTPUT = (".js.map", ".mjs.map", ".css.map", ".webmanifest")
_MARKUP = re.compile(r"\s*<[!?A-Za-z]")
_BINARY_RPC = re.compile(r"grpc|proto|msgpack|thrift|cbor|x-amf")
_LARGE_FILE = 16 << 10
_LARGE_TEXT = 256 << 10
"""From these sizes on, an answer counts as a download. Bytes and pages must then belong to the API."""

_T = TypeVar("_T")


class LeftOut(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Entry:
    def __init__(self, raw: Json, container: Container | None = None) -> None:
        self._raw = loose.members(raw)
        self._request = loose.members(self._raw.get("request"))
        self._response = loose.members(self._raw.get("response"))
        self.request_headers = loose.headers(self._request.get("headers"))
        self.response_headers = loose.headers(self._response.get("headers"))
        self._asked = dict(self.request_headers)
        self.sent = Content(self._request, "postData", self._asked, container)
        self.answer = Content(self._response, "content", dict(self.response_headers), container)
        self.method = loose.text(self._request.get("method")).upper()
        self.status = int(loose.number(self._response.get("status")))
        try:
            self.url = urlsplit(loose.text(self._request.get("url")).strip())
            self.origin = _origin(self.url.scheme, self.url.hostname or "", self.url.port)
        except ValueError:
            self.url, self.origin = urlsplit(""), ""

    @property
    def cookies(self) -> Pairs:
        return loose.pairs(self._request.get("cookies")) + loose.pairs(self._response.get("cookies"))

    @property
    def path(self) -> str:
        return quote(self.url.path or "/", safe="/%:@!$&'()*+,;=[]|^")

    @property
    def started(self) -> float | None:
        return _instant(self._raw.get("startedDateTime"))

    @property
    def seconds(self) -> float:
        return round(max(loose.number(self._raw.get("time")), 0) / 1000, 6)

    @property
    def storage(self) -> Storage | None:
        """What the browser held after this call, if `reapipe record` noted it."""
        return _own(self._raw.get(STORAGE), Storage)

    def call(self, limits: Limits, downloads: Downloads, decode: bodies.Decoder = bodies.decode) -> Call:
        """Raises LeftOut."""
        if reason := self._reason_unread(downloads):
            raise LeftOut(reason)
        sent, sent_size = self.sent.read(limits, decode)
        answer, answer_size = self._read_answer(limits, downloads, decode)
        if answer.kind == "json":
            downloads.note_json(self.origin, self.url.path)
        if _BINARY_RPC.search(f"{sent.media_type} {answer.media_type}") and "json" not in (sent.kind, answer.kind):
            raise LeftOut("binary-rpc")
        query = bodies.split_query(self.url.query) or loose.pairs(self._request.get("queryString"))
        request = Request(self.method, self.path, query, sent, headers.of_request(self.request_headers))
        response = Response(200 if self.status == 304 else self.status, self._kept_headers(), answer)
        invented = _own(self._raw.get(INVENTED), Invention)
        return Call(
            Record(0, self.origin, request, response, self.started, self.seconds, invented=invented),
            size=sent_size * (sent.kind != "unknown") + answer_size * (answer.kind != "unknown"),
            detached=any(c.attached and b.kind == "unknown" for c, b in ((self.sent, sent), (self.answer, answer))),
            cached=self._is_cache_hit(),
            unchanged=self.status == 304 and self._has_answer_body(),
            via_worker=bool(self._noted("_fetchedViaServiceWorker")),
            said_empty=self.sent.is_said_empty,
        )

    def _noted(self, name: str) -> Json:
        """A browser's own member, which stands in the entry or in its response."""
        return self._raw.get(name) or self._response.get(name)

    def _is_cache_hit(self) -> bool:
        """Chrome has several marks for it, and Safari says `Disk Cache` or `Memory Cache`."""
        source = loose.text(self._noted("_serviceWorkerResponseSource") or self._noted("_fetchType"))
        is_marked = self._noted("_fromCache") or self._noted("_fromDiskCache") or "cache" in source.lower()
        return bool(is_marked) and self.method in ("GET", "HEAD") and self.status != 304

    def _reason_unread(self, downloads: Downloads) -> Reason | None:
        """The reasons that need no body decoded."""
        if self.url.scheme in ("ws", "wss") or self.status == 101 or self._raw.get("_webSocketMessages"):
            return "websocket"
        if self.method == "CONNECT" or self.url.scheme not in ("http", "https", ""):
            return "not-http"
        if not self.origin or not _METHOD.fullmatch(self.method):
            return "malformed"
        if not 200 <= self.status <= 599:
            return "no-response"
        if self.method == "OPTIONS" and self._is_preflight():
            return "preflight"
        is_static = downloads.is_static(self.origin, self.url.path, dict(self.response_headers), self.answer.size)
        is_asset = (is_static or self.is_asset()) and not self._is_download(downloads)
        return "ui-page-or-asset" if is_asset and self.method in ("GET", "HEAD") else None

    def _is_preflight(self) -> bool:
        allows = any(name == "access-control-allow-methods" for name, _ in self.response_headers)
        return "access-control-request-method" in self._asked or (allows and not self.answer.opening())

    def is_asset(self) -> bool:
        by_type, by_path = _ASSET_TYPE.fullmatch(self.answer.media_type), _ASSET_PATH.search(self.url.path)
        if (by_type and by_path) or self.url.path.endswith(_BUILD_OUTPUT):
            return True
        if not (by_type or by_path) or "json" in self.answer.media_type:
            return False
        return not bodies.opens_as_json(self.answer.opening())

    def _is_download(self, downloads: Downloads) -> bool:
        """Whether what looks like an asset is a file of the API's: an attachment, or a picture of one of its rows."""
        if dict(self.response_headers).get("content-disposition", "").lower().startswith("attachment"):
            return downloads.has_api(self.origin)
        is_media = _MEDIA_TYPE.fullmatch(self.answer.media_type) and self.answer.opening()
        return bool(is_media) and downloads.is_beneath_rows(self.origin, self.url.path)

    def _has_answer_body(self) -> bool:
        return self.method != "HEAD" and self.status not in (204, 205)

    def _read_answer(self, limits: Limits, downloads: Downloads, decode: bodies.Decoder) -> tuple[Body, int]:
        if not self._has_answer_body():
            return Body(), 0
        body, size = self.answer.read(replace(limits, opaque_body_bytes=limits.body_bytes), decode)
        promises_json = self.answer.media_type.endswith(("/json", "+json")) and not self.answer.is_said_empty
        if body.kind == "empty" and promises_json and (self.method, self.status) == ("GET", 200):
            return Body("unknown", media_type=self.answer.media_type), 0
        if body.kind == "json" or "json" in body.media_type or bodies.opens_as_json(self.answer.opening()):
            return body, size
        if 300 <= self.status < 400 and self.status != 304:
            return Body(), 0
        # Some frameworks label every string as HTML, and some answer an API's errors with a small page.
        is_html, is_download = "html" in body.media_type, self._is_download(downloads)
        is_page = is_html and not is_download and (body.kind != "text" or _MARKUP.match(body.value))
        is_large = size > (_LARGE_FILE if is_html or body.kind == "binary" else _LARGE_TEXT)
        is_read = self.method == "GET" and self.status < 400
        if is_page and is_read:
            raise LeftOut("ui-page-or-asset")
        if not is_large or (body.kind == "text" and bodies.is_data_type(body.media_type)):
            return body, size
        is_text = body.kind == "text" and not is_html  # The manifest judges it, as it does a small one.
        is_foreign = is_html or (is_read and not downloads.is_among_routes(self.origin, self.url.path))
        belongs = is_download or is_text or not is_foreign
        if is_read and not belongs:
            raise LeftOut("ui-page-or-asset")
        return (body if belongs and downloads.admit(size) else Body("unknown", media_type=body.media_type)), size

    def _kept_headers(self) -> Pairs:
        target = loose.text(self._response.get("redirectURL"))
        lacks_location = target and all(name != "location" for name, _ in self.response_headers)
        return headers.of_response(self.response_headers + ((("location", target),) if lacks_location else ()))


def _origin(scheme: str, host: str, port: int | None) -> str:
    if scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host):
        return ""
    name = f"[{host}]" if ":" in host else host
    return f"{scheme}://{name}" if port in (None, _DEFAULT_PORTS[scheme]) else f"{scheme}://{name}:{port}"


def _own(member: Json, kind: type[_T]) -> _T | None:
    try:
        return None if member is None else msgspec.convert(member, kind)
    except msgspec.ValidationError:
        return None


def _instant(value: Json) -> float | None:
    """A time with no zone is taken as UTC, so that the result does not depend on the machine."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(loose.text(value))
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            continue
    return None
