"""Keep web pages away from a server that asks for no credentials.

A page reaches a local port either across origins, which the Origin header shows, or by pointing a name of its own at
this machine, which the Host header shows.
"""

import ipaddress
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from reapipe.serve.wire import Reply, rejection

_CONTAINER_HOSTS = ("host.docker.internal", "host.containers.internal")


class Guard:
    def __init__(self, bound: str = "127.0.0.1", hosts: Iterable[str] = (), origins: Iterable[str] = ()) -> None:
        """`bound` is the listening address. `hosts` and `origins` are globs for what else to let in."""
        self._private = _is_loopback(bound)
        self._hosts = [host.lower() for host in (*hosts, *((bound,) if self._private else (bound, *_CONTAINER_HOSTS)))]
        self._origins = [origin.lower().rstrip("/") for origin in origins]
        self._verdict = lru_cache(256)(self._judge)

    def check(self, headers: Mapping[bytes, bytes]) -> Reply | None:
        """The reply that turns this request away, if any."""
        return self._verdict(headers.get(b"host", b""), headers.get(b"origin"))

    def _judge(self, host: bytes, origin: bytes | None) -> Reply | None:
        authority = host.decode("latin-1").lower()
        if not self._is_ours(authority):
            return rejection(421, "This server does not answer to that Host. --allow-host adds one.")
        if origin is not None and not self._is_welcome(origin.decode("latin-1").lower(), authority):
            return rejection(403, "This server does not answer that Origin. --allow-origin adds one.")
        return None

    def _is_ours(self, authority: str) -> bool:
        if not (name := _hostname(f"//{authority}")):
            return False
        if _is_loopback(name) or any(fnmatchcase(text, host) for text in (name, authority) for host in self._hosts):
            return True
        # No stranger can register an address or a name without a dot, and those are what gateways and containers use.
        return not self._private and ("." not in name or _address(name) is not None)

    def _is_welcome(self, origin: str, authority: str) -> bool:
        return (
            _is_loopback(_hostname(origin))
            or origin.partition("://")[2] == authority
            or any(fnmatchcase(origin, allowed) for allowed in self._origins)
        )


def _hostname(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_bare = not (parts.path or parts.query or parts.fragment or "@" in parts.netloc or parts.port == 0)
    except ValueError:
        return ""
    return parts.hostname or "" if is_bare else ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost" or name.endswith(".localhost")
