"""Write one address for another in a text, however the URL is escaped there."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

PORTS = {"http": 80, "https": 443}
_COLON = r"(?::|%(?:25)*3A|\\+u003A)"
_SLASH = r"(?:\\*/|%(?:25)*2F|\\+u002F)"


class Mention(NamedTuple):
    """The start of a URL, up to its path."""

    start: int
    end: int
    origin: str
    scheme: str
    """As it is written, in lower case. Empty in `//host/path`."""
    colon: str
    slash: str

    def leading_to(self, target: str) -> str:
        """The same start at another address, which may have a path. A socket's URL stays one."""
        scheme, _, address = target.partition("://")
        if self.slash.startswith("%"):
            case = str.upper if self.slash.endswith("F") else str.lower
            address = re.sub(r"%(..)", lambda sign: self.slash[:-2] + case(sign[1]), quote(address, safe=""))
        scheme = scheme.replace("http", "ws") if self.scheme.startswith("ws") else scheme
        return (scheme + self.colon if self.scheme else "") + self.slash * 2 + address


class Mentions:
    """Finds the URLs of some origins: plain, percent-encoded, escaped as JSON, a socket's or without a scheme."""

    def __init__(self, origins: Collection[str]) -> None:
        self._origins = origins
        hosts = "|".join(dict.fromkeys(map(_host_pattern, origins)))
        self._url = re.compile(
            rf"(?:(?P<scheme>https?|wss?)(?P<colon>{_COLON})|(?<!:)(?<!3A))(?P<slash>{_SLASH}){{2}}(?P<host>{hosts})"
            rf"(?:{_COLON}(?P<port>\d{{1,5}}))?(?![\w@-]|\.\w|{_COLON}\d)",
            re.IGNORECASE,
        )

    def find(self, text: str) -> Iterator[Mention]:
        for found in self._url.finditer(text) if "/" in text or "%" in text or "\\" in text else ():
            given, host = (found["scheme"] or "").lower(), unquote(re.sub("%(25)+", "%", found["host"])).lower()
            schemes = [given.replace("ws", "http")] if given else PORTS
            origins = (spelt(scheme, host, int(found["port"] or PORTS[scheme])) for scheme in schemes)
            if origin := next((origin for origin in origins if origin in self._origins), None):
                yield Mention(*found.span(), origin, given, found["colon"] or "", found["slash"])


def spelt(scheme: str, host: str, port: int) -> str:
    """An origin as a record spells it, without a default port."""
    return f"{scheme}://{host}" + f":{port}" * (port != PORTS[scheme])


def host_of(origin: str) -> str:
    """An IPv6 address keeps its brackets."""
    return re.sub(r":\d+$", "", origin.partition("://")[2])


def _host_pattern(origin: str) -> str:
    """The signs of an IPv6 address may be percent-encoded."""
    host = host_of(origin)
    return "".join(rf"(?:\{sign}|%(?:25)*{ord(sign):x})" if sign in "[:]" else re.escape(sign) for sign in host)
