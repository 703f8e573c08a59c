"""Respell a recording that was made at one origin as if it had been made at another."""

import re
from collections import Counter
from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec.structs import replace

from reapipe.capture.document import Capture
from reapipe.capture.places import rewritten
from reapipe.mistakes import Mistake

_PORTS = {"http": 80, "https": 443}
_COLON = r"(?::|%(?:25)*3A)"
_SLASH = r"(?:\\*/|%(?:25)*2F)"
_HOST = re.compile(r"[\w.:-]+")


class Aliases:
    """Origins that stand for others, such as `http://localhost:3000` for `https://shop.example`."""

    def __init__(self, given: Mapping[str, str]) -> None:
        for alias in (alias for alias, target in given.items() if not target):
            raise Mistake((alias,), f"The alias {alias!r} stands for nothing. Write ALIAS=ORIGIN.")
        self._targets = {_origin(alias, alias): _origin(target, alias) for alias, target in given.items()}
        self._written = {_origin(alias, alias): alias for alias in given}
        for alias, target in self._targets.items():
            if target in self._targets:
                fault = "itself" if target == alias else f"{target}, which is an alias too"
                raise Mistake((self._written[alias],), f"{alias} stands for {fault}. Name the origin that stays.")
        hosts = "|".join(dict.fromkeys(map(_host_pattern, self._targets)))
        self._url = re.compile(
            rf"(?:(?P<scheme>https?|wss?)(?P<colon>{_COLON})|(?<!:)(?<!3A))(?P<slash>{_SLASH}){{2}}(?P<host>{hosts})"
            rf"(?:{_COLON}(?P<port>\d{{1,5}}))?(?![\w@-]|\.\w|{_COLON}\d)",
            re.IGNORECASE,
        )
        self._met: set[str] = set()

    @property
    def unmet(self) -> list[str]:
        """The aliases, as they were written, that nothing respelt so far has called or linked to."""
        return [written for alias, written in self._written.items() if alias not in self._met]

    def respelt(self, capture: Capture) -> Capture:
        """The capture with no alias left in it: not in a call's address, nor in a URL of any header or body."""
        origins = Counter[str]()
        for origin, count in capture.origins.items():
            origins[self._target(origin) or origin] += count
        records = tuple(
            replace(
                rewritten(record, lambda _, text: self.in_text(text)),
                origin=self._target(record.origin) or record.origin,
            )
            for record in capture.records
        )
        return replace(capture, records=records, origins=dict(origins.most_common()))

    def in_text(self, text: str) -> str:
        """The text with each URL of an alias respelt."""
        return self._url.sub(self._in_url, text) if "/" in text or "%" in text else text

    def _target(self, origin: str) -> str | None:
        if origin in self._targets:
            self._met.add(origin)
        return self._targets.get(origin)

    def _in_url(self, found: re.Match[str]) -> str:
        """The start of a URL at its target, escaped as it was. A socket's URL and one with no scheme count too."""
        given, slash = (found["scheme"] or "").lower(), found["slash"]
        host = re.sub(r"%(?:25)*(..)", lambda escape: chr(int(escape[1], 16)), found["host"]).lower()
        schemes = [given.replace("ws", "http")] if given else _PORTS
        origins = (_spelt(scheme, host, int(found["port"] or _PORTS[scheme])) for scheme in schemes)
        if (target := next(filter(None, map(self._target, origins)), None)) is None:
            return found[0]
        scheme, _, address = target.partition("://")
        if slash.startswith("%"):
            case = str.upper if slash.endswith("F") else str.lower
            address = re.sub(r"[:\[\]]", lambda sign: slash[:-2] + case(f"{ord(sign[0]):x}"), address)
        scheme = scheme.replace("http", "ws") if given.startswith("ws") else scheme
        return (scheme + found["colon"] if given else "") + slash * 2 + address


def _origin(text: str, alias: str) -> str:
    """As a record spells it: in lower case, and without a default port."""
    try:
        url = urlsplit(text.strip())
        host, port = url.hostname or "", url.port
        if url.scheme in _PORTS and _HOST.fullmatch(host) and not (url.path.strip("/") or url.query or url.username):
            return _spelt(url.scheme, f"[{host}]" if ":" in host else host, port or _PORTS[url.scheme])
    except ValueError:
        pass
    raise Mistake((alias,), f"{text!r} is no origin. Write a scheme and a host, such as http://localhost:3000.")


def _spelt(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://{host}" + f":{port}" * (port != _PORTS[scheme])


def _host_pattern(origin: str) -> str:
    """The signs of an IPv6 address may be percent-encoded."""
    host = re.sub(r":\d+$", "", origin.partition("://")[2])
    return "".join(rf"(?:\{sign}|%(?:25)*{ord(sign):x})" if sign in "[:]" else re.escape(sign) for sign in host)
