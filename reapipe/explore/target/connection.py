"""One request and its answer, over the network."""

import ssl
import time
from contextlib import closing, suppress

import httpx

from reapipe.model.exchange import Pairs
from reapipe.record.exchange import MAX_BODY_BYTES, Exchange, Message

READS = ("GET", "HEAD", "OPTIONS")


class NoAnswer(Exception):
    def __init__(self, reason: str, *, was_sent: bool) -> None:
        super().__init__(reason)
        self.reason, self.was_sent = reason, was_sent


class Connection:
    """A bare transport: it follows no redirect, reads no proxy variable or .netrc, and logs no URL.

    Each request has a connection of its own. One that the server closed while idle would leave a write's fate unknown.
    """

    def __init__(self, origin: str, timeout: float) -> None:
        trusted = (
            ssl.create_default_context() if origin.startswith("https:") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        self._transport = httpx.HTTPTransport(verify=trusted, limits=httpx.Limits(max_keepalive_connections=0))
        self._timeout = timeout

    def exchange(self, method: str, url: str, sent: Message) -> Exchange:
        """Raises NoAnswer, without the library's error, which may quote the request."""
        headers = [(name.encode(), value.strip().encode(errors="replace")) for name, value in sent.headers]
        timeout = httpx.Timeout(self._timeout).as_dict()
        request = httpx.Request(method, url, headers=headers, content=sent.body, extensions={"timeout": timeout})
        started, began = time.time(), time.monotonic()
        try:
            response = self._transport.handle_request(request)
        except httpx.TransportError as error:
            was_sent = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise NoAnswer(self._reason(error), was_sent=was_sent) from None
        with closing(response):
            answer = Message(_decoded_headers(response), None)
            body = None if answer.is_stream else self._body(response)
        seconds = time.monotonic() - began
        return Exchange(method, url, sent, response.status_code, Message(answer.headers, body), started, seconds)

    def close(self) -> None:
        self._transport.close()

    def _body(self, response: httpx.Response) -> bytes | None:
        """None if it is too large, takes too long or breaks off."""
        body, deadline = bytearray(), time.monotonic() + self._timeout
        with suppress(httpx.RequestError):
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES or time.monotonic() > deadline:
                    return None
            return bytes(body)
        return None

    def _reason(self, error: httpx.TransportError) -> str:
        if isinstance(error, httpx.TimeoutException):
            return f"nothing came within {self._timeout:g} seconds"
        if isinstance(error, httpx.ConnectError):
            return str(error).rstrip(".")
        return "the connection broke off"


def _decoded_headers(response: httpx.Response) -> Pairs:
    """Without those that describe the body before it was decoded."""
    return tuple(
        pair for pair in response.headers.multi_items() if pair[0] not in ("content-encoding", "content-length")
    )
