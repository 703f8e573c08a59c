"""The shop's calls with a front end around them, and a browser's requests without a browser."""

import httpx

from tests.support.har import ORIGIN, entry
from tests.support.serving import SHOP

CDN = "https://cdn.test"
SHELL = f"""<!doctype html><html><head><meta charset=utf-8><title>Shop</title>
<link rel=stylesheet href="{CDN}/theme.css" integrity="sha384-abc"><script src="/assets/app.js"></script></head>
<body><div id=app></div></body></html>"""
SCRIPT = f'const api = "{ORIGIN}/api", socket = "ws://app.test/live", docs = "https://docs.test/"; // caf\u00e9'
LOGO = b"\x89PNG\r\n\x1a\n\x00\xff" + ORIGIN.encode()
WINDOW = {"accept": "text/html", "sec-fetch-dest": "document", "sec-fetch-site": "none"}
IMAGE = {"sec-fetch-dest": "image", "sec-fetch-site": "same-origin"}


def page(url, text=SHELL, **members):
    return entry("GET", url, text, media_type="text/html", **members)


def script(url, text, **members):
    return entry("GET", url, text, media_type="text/javascript", **members)


FRONT_END = (
    page("/"),
    script("/assets/app.js", SCRIPT),
    entry("GET", f"{CDN}/theme.css", "body { font: url(/fonts/sans.woff2) }", media_type="text/css"),
    entry("GET", f"{CDN}/fonts/sans.woff2", b"wOF2\x00\xfe", media_type="font/woff2"),
    entry("GET", "/logo.png?v=2", LOGO, media_type="image/png"),
)
RECORDING = (*FRONT_END, *SHOP)


def client_at(server, url=None):
    """A client for one of a server's browser origins, whose name only a browser resolves."""
    host = (url or server.browser_url).partition("://")[2]
    return httpx.Client(base_url=server.url, headers={"host": host}, trust_env=False)
