"""The cookies of the one origin that is called."""

import re
from collections.abc import Iterable
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx

_DOMAIN = re.compile(r";\s*domain=[^;]*", re.IGNORECASE)


class Cookies:
    """Paths and expiry count. `Domain` and `Secure` do not, since a test instance may be set up for another address."""

    def __init__(self) -> None:
        self._cookies = httpx.Cookies(CookieJar(DefaultCookiePolicy(secure_protocols=("http", "https"))))

    def store(self, url: str, set_cookies: Iterable[str]) -> None:
        headers = [(b"set-cookie", _DOMAIN.sub("", line).encode()) for line in set_cookies]
        self._cookies.extract_cookies(httpx.Response(200, headers=headers, request=httpx.Request("GET", url)))

    def header(self, url: str) -> str:
        request = httpx.Request("GET", url)
        request.headers.encoding = "utf-8"
        self._cookies.set_cookie_header(request)
        return str(request.headers.get("cookie", ""))

    def held(self) -> dict[str, str]:
        return {cookie.name: cookie.value or "" for cookie in self._cookies.jar}
