"""A recorded asset as one origin of the copy serves it. What is the same for every origin is worked out once."""

from functools import cache
from typing import NamedTuple

from reapipe import jsontext
from reapipe.capture.respelling import Mention
from reapipe.jsontext import Json
from reapipe.serve.application import sendable
from reapipe.serve.ui import page
from reapipe.serve.ui.addresses import Addresses
from reapipe.serve.ui.policy import BLOCKED_PATH, UNCACHED
from reapipe.serve.ui.visit import Visit
from reapipe.serve.wire import Reply
from reapipe.ui.document import Asset, Interface
from reapipe.ui.fetched import as_bytes, as_text, is_document, is_text


class _Prepared(NamedTuple):
    body: bytes
    content_type: str
    mentions: list[Mention]
    start: int | None = None
    """Where a page takes its first script."""


class Replay:
    def __init__(self, interface: Interface, addresses: Addresses) -> None:
        self._ui, self._bodies, self._addresses = interface.ui, interface.bodies, addresses
        self._version = f'"{interface.id}"'.encode()
        self._prepared = cache(self._prepare)

    def answer(self, visit: Visit, asset: Asset) -> Reply:
        if asset.location:
            return redirect(self._addresses.pointed(asset.location, visit.here), asset.status)
        body, content_type, mentions, start = self._prepared(asset.sha256, asset.media_type, asset.kind != "file")
        is_exact = (asset.path, asset.query) == (visit.path, visit.query)
        headers = [(b"reapipe-source", f"recording; reason={asset.kind}; exact={str(is_exact).lower()}".encode())]
        headers += [(b"content-type", sendable(content_type))] * bool(content_type)
        if start is not None:
            return Reply(asset.status, self._page(as_text(body), start, visit), [*headers, UNCACHED])
        headers += [(b"cache-control", b"no-cache"), (b"etag", self._version)]
        if asset.status == 200 and visit.incoming.headers.get(b"if-none-match") == self._version:
            return Reply(304, headers=headers)
        pointed = as_bytes(self._addresses.pointed(as_text(body), visit.here, mentions)) if mentions else body
        return Reply(asset.status, pointed, headers)

    def _page(self, text: str, start: int, visit: Visit) -> bytes:
        before, after = (self._addresses.pointed(part, visit.here) for part in (text[:start], text[start:]))
        return as_bytes(before + page.start_script(self._settings(visit)) + after)

    def _settings(self, visit: Visit) -> Json:
        """Those of start.js."""
        model = visit.session.served.environment.model
        storage = self._ui.storage.changed(lambda text: self._addresses.pointed(text, visit.here))
        return {
            "storage": jsontext.to_builtins(storage),
            "token": self._ui.token,
            "told": self._ui.told,
            "clock": model and model.clock and model.clock + visit.session.engine.state.writes + 1,
            "prefixes": self._addresses.prefixes,
            "blockedPath": BLOCKED_PATH,
        }

    def _prepare(self, sha256: str, media_type: str, is_page: bool) -> _Prepared:
        body = self._bodies.get(sha256, b"")
        if not is_text(media_type):
            return _Prepared(body, media_type, [])
        text = as_text(body)
        # A HAR's text has been decoded, whatever the page says of itself. Bytes that are not UTF-8 were kept as sent.
        content_type = media_type + "; charset=utf-8" * (text.encode(errors="replace") == body)
        if is_page or is_document(media_type, body):  # as that of a frame is
            text = page.without_checks(text)
            return _Prepared(as_bytes(text), content_type, [], page.start_of(text))
        return _Prepared(body, content_type, self._addresses.mentions(text))


def redirect(target: str, status: int = 302) -> Reply:
    return Reply(status, headers=[(b"location", sendable(target)), UNCACHED])
