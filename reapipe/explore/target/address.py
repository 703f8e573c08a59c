"""Where a recorded request goes at the target, and how each side spells the other's URLs."""

import re
from contextlib import suppress
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit

from msgspec.structs import replace

from reapipe.capture.aliases import Aliases
from reapipe.capture.bodies import split_query
from reapipe.episodes.loading import Served
from reapipe.model.exchange import Request
from reapipe.record.address import origin_of
from reapipe.wire.hosts import Hosts

FORWARDED_HOST = "x-forwarded-host"

_SLASH = r"(?:\\*/|%(?:25)*2[Ff])"
_NUMBERED = re.compile(r"[^/]*\d[^/]*")


class Address:
    """The target's origin and path, beside the recorded origin.

    With the target `http://test/shop`, the recorded `/api/notes` is at `http://test/shop/api/notes`. But a path that
    the recorded calls already start with, as in `http://test/api`, is not added again.
    """

    def __init__(self, url: str, served: Served) -> None:
        self.origin, self.recorded = origin_of(url), served.origin
        self.root = _quoted(urlsplit(url).path.rstrip("/"))
        """No request leaves this path."""
        exchanges = served.catalog.api.exchanges
        own = [record.request for record in exchanges if record.origin == self.recorded]
        self._prefix = "" if any(_is_beneath(request.path, self.root) for request in own) else self.root

        hosts = served.wire.dialects.get("hosts")
        self._other_hosts = hosts.others if isinstance(hosts, Hosts) else {}
        others = (record.request for record in exchanges if record.origin != self.recorded)
        self._other_routes = set(map(route_of, others)) - set(map(route_of, own))

        is_moved = self.origin != self.recorded
        self._to_recorded = Aliases({self.origin: self.recorded}).in_text if is_moved else str
        self._to_target = Aliases({self.recorded: self.origin}).in_text if is_moved else str
        host = rf"(?P<host>(?P<slash>{_SLASH}){{2}}{re.escape(urlsplit(self.origin).netloc)})"
        self._host = re.compile(host + r"(?![\w@:-]|\.\w)")
        self._base = re.compile(host + _SLASH.join(map(re.escape, self._prefix.split("/"))) + r"(?![\w-]|\.\w)")

    def holds(self, request: Request) -> bool:
        """Whether a request is for the recorded origin, and stays beneath the target."""
        named = dict(request.headers).get(FORWARDED_HOST, "").partition(",")[0].strip().lower()
        named = named.removesuffix(":443").removesuffix(":80")
        for origin, mount in self._other_hosts.items():
            if named == urlsplit(origin).netloc or _is_beneath(request.path, mount):
                return False
        if named != urlsplit(self.recorded).netloc and route_of(request) in self._other_routes:
            return False
        return _is_plain(request.path) and _is_beneath(self._prefix + request.path, self.root)

    def url(self, request: Request) -> str:
        return self.origin + self._prefix + _path_and_query(request)

    @property
    def home(self) -> str:
        return f"{self.origin}{self._prefix}/"

    def recorded_url(self, request: Request) -> str:
        return self.recorded + _path_and_query(request)

    def redirected(self, request: Request, location: str) -> Request | None:
        """The request at the place that a redirect names, if that is beneath the target."""
        with suppress(ValueError):
            url = urlsplit(urljoin(self.recorded_url(request), self.incoming_header(location)))
            onward = replace(request, path=url.path, query=split_query(url.query))
            if f"{url.scheme}://{url.netloc}" == self.recorded and self.holds(onward):
                return onward
        return None

    def outgoing(self, text: str) -> str:
        """The text with the recorded origin's URLs as the target spells them."""
        text = self._to_target(text)
        if not self._prefix:
            return text
        return self._host.sub(lambda url: url["host"] + self._prefix.replace("/", url["slash"]), text)

    def incoming(self, text: str) -> str:
        """The text with the target's URLs as the capture spells them."""
        return self._to_recorded(self._base.sub(r"\g<host>", text) if self._prefix else text)

    def incoming_header(self, value: str) -> str:
        """A `Location` or a `Link` may also give a path alone."""
        return re.sub(rf"(^|<){re.escape(self._prefix)}/", r"\1/", self.incoming(value))


def route_of(request: Request) -> tuple[str, str]:
    """The same for two calls whose paths differ only in what looks like an id."""
    return request.method, _NUMBERED.sub("*", request.path)


def _path_and_query(request: Request) -> str:
    query = urlencode(request.query, quote_via=quote, safe="$,:/@", errors="replace")
    return _quoted(request.path) + (query and f"?{query}")


def _quoted(path: str) -> str:
    return quote(path, safe="/%:@!$&'()*+,;=[]|^", errors="replace")


def _is_beneath(path: str, root: str) -> bool:
    return f"{path}/".startswith(f"{root}/")


def _is_plain(path: str) -> bool:
    """Whether no server could read it as another host or as a step upwards, however often it is decoded."""
    while (decoded := unquote(path)) != path:
        path = decoded
    return re.match(r"/(?![/\\])", path) is not None and not re.search(r"[/\\]\.\.?([/\\;]|$)", path)
