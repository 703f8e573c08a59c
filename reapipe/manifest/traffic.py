"""Tell an application's API calls from the rest of a recording."""

import ipaddress
import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlsplit

from reapipe.model.exchange import Record

_ASSET = re.compile(
    r"\.(m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|otf|eot|wasm|webmanifest)$"
    r"|^/manifest\.json$|/(static|dist|_next|_nuxt|locales?|i18n)/.*\.json$"
)
_ASSET_TYPE = re.compile(r"html|css|javascript|ecmascript|^(image|font|audio|video)/")
_BINARY_RPC_TYPE = re.compile(r"proto|grpc|msgpack|cbor|thrift")
_TOKEN_WANTED = re.compile(r"[cx]srf|token|session.id", re.IGNORECASE)
_THIRD_PARTY = re.compile(
    r"(^|\.)(google-analytics|googletagmanager|googlesyndication|doubleclick|adnxs|criteo|scorecardresearch|hotjar"
    r"|nr-data|clarity|mxpnl|ingest(\.\w+)?\.sentry|api\.segment|api-js\.mixpanel|api2?\.amplitude|i\.posthog"
    r"|browser-intake-datadoghq|(safebrowsing|update|content-autofill|optimizationguide-pa)\.googleapis"
    r"|(services|telemetry)\.mozilla)\.[a-z]+$"
)


def is_json(record: Record) -> bool:
    """Whether it shows a JSON API at work."""
    return "json" in (record.response.body.kind, record.request.body.kind) and not exclusion(record)


def is_api_call(record: Record) -> bool:
    """Whether it deserves a tool whatever else was recorded. Other calls are kept when their route has one."""
    response = record.response
    if is_json(record) or "json" in response.body.media_type or response.status == 204 or _is_attachment(record):
        return True
    return record.request.method not in ("GET", "HEAD") and not _ASSET_TYPE.search(response.body.media_type)


def is_plain(record: Record) -> bool:
    """Whether it is a successful read of a text or a file, which is a tool when it lies among an API's routes."""
    body = record.response.body
    is_file = body.kind == "binary" or (body.kind == "text" and "event-stream" not in body.media_type)
    return record.response.status < 400 and (is_file or (record.request.method == "HEAD" and body.kind == "empty"))


def lacks_answer(record: Record) -> bool:
    """Whether the recorder left out a body. Some do so without a trace, but a GET is seldom answered with nothing."""
    kind = record.response.body.kind
    return kind == "unknown" or (kind, record.request.method, record.response.status) == ("empty", "GET", 200)


def exclusion(record: Record) -> str | None:
    """Why no tool can cite this record, on any origin."""
    request, response = record.request, record.response
    if request.method == "OPTIONS" and response.body.kind != "json":
        return "preflight"
    if 300 <= response.status < 400:
        return "redirect"
    if any(body.kind != "json" and _BINARY_RPC_TYPE.search(body.media_type) for body in (request.body, response.body)):
        return "binary-rpc"
    if request.method in ("GET", "HEAD") and response.status < 400 and not _is_download(record):
        if response.body.kind != "json" and _ASSET_TYPE.search(response.body.media_type):
            return "ui-page-or-asset"
        if _ASSET.search(request.path) and not (response.body.kind == "json" and "/api/" in request.path):
            return "ui-page-or-asset"
    return None


def _is_attachment(record: Record) -> bool:
    response = record.response
    disposition = dict(response.headers).get("content-disposition", "")
    return disposition.lower().startswith("attachment") and response.body.kind in ("text", "binary")


def _is_download(record: Record) -> bool:
    """Inspection has left out the pictures that are not the API's own."""
    body = record.response.body
    is_media = body.kind in ("text", "binary") and body.media_type.startswith(("image/", "audio/", "video/"))
    return is_media or _is_attachment(record)


def is_third_party(origin: str) -> bool:
    """Whether it is a host for analytics, adverts or a browser's own housekeeping."""
    return bool(_THIRD_PARTY.search(urlsplit(origin).hostname or ""))


def json_origins(records: Sequence[Record]) -> Counter[str]:
    """How many JSON calls went to each origin. One that only takes JSON and never gives any collects beacons."""
    calls = [record for record in records if is_json(record) and not is_third_party(record.origin)]
    answering = {record.origin for record in calls if record.response.body.kind == "json"}
    return Counter(record.origin for record in calls if record.origin in answering)


def main_origin(records: Sequence[Record]) -> str:
    """The origin with the most JSON calls or, where a dialect may yet find some, with the most other calls."""
    others = (
        r.origin for r in records if r.response.body.kind == "text" and not (exclusion(r) or is_third_party(r.origin))
    )
    origins = json_origins(records) or Counter(others)
    return max(origins, key=origins.__getitem__, default="")


def name_of(origin: str) -> str | None:
    """A name for the environment, unless the host says nothing about the application."""
    host = urlsplit(origin).hostname or "localhost"
    try:
        ipaddress.ip_address(host)
    except ValueError:
        if host != "localhost" and not host.endswith(".localhost"):
            return re.sub(r"[^a-z0-9]+", "-", host.removeprefix("www.")).strip("-") or None
    return None


def is_handshake(record: Record, following: Record | None) -> bool:
    """Whether a call was turned away for want of a token, and at once made again by its caller with success."""
    refusal = record.response
    if following is None or refusal.status not in (403, 409, 419, 428) or refusal.body.kind != "text":
        return False
    is_retried = following.request == record.request and following.response.status < 400
    return is_retried and bool(_TOKEN_WANTED.search(refusal.body.value))
