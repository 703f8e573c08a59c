"""The files that a script or a style names, which a page would load only on the way to a view that needs them.

The code is read, never run. Most bundlers write each name out. webpack writes a sum of texts and tables in its place:

    id => "static/js/" + ({7: "editor"}[id] || id) + "." + {7: "1f3a", 12: "c09b"}[id] + ".chunk.js"
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from reapipe.capture import loose

ASSET_ENDING = r"\.(?:m?js|css|woff2?|[ot]tf|svg|png|jpe?g|gif|webp|avif|ico|wasm)"
_LITERAL = re.compile(rf"""(?<!\+)["'`]([\w@~%./\[\]()-]{{1,300}}{ASSET_ENDING})["'`]""")
_IN_STYLE = re.compile(r"""(?:url\(\s*["']?|@import\s+["'])(?!data:|#)([^"')\s]{1,300})""")

_ID = r"[\w$]{1,20}+"
_TERM = re.compile(
    rf""" "[\w@~./?=&-]{{0,200}}+"
    | \({{0,2}} \{{[^{{}}]*+\}} \)? \[{_ID}\] (?:\ ?\|\|\ ?{_ID}\))?
    | (?<![\w$.]) {_ID} (?:\.p\b)?""",
    re.VERBOSE,
)
"""A text, a table with its lookup, the id, or the base of all addresses."""
_SUM = re.compile(
    rf"(?:\b(?P<only>\d+)===?{_ID}\?)? (?P<sum>(?:{_TERM.pattern}) (?>(?:\ ?\+\ ?(?:{_TERM.pattern}))+))", re.VERBOSE
)
_NAMES_A_CHUNK = re.compile(r'\+ ?"[\w.-]{0,60}\.(?:m?js|css)(?:\?[^"]{0,60})?"')
_ENTRY = re.compile(r'"?([^\s"{},:(]+)"?: ?"([^"]*)"')


def named_in_style(style: str, url: str) -> Iterator[str]:
    return (loose.url(url, name) for name in _IN_STYLE.findall(style))


def named_in_script(script: str, url: str) -> Iterator[str]:
    """A bare name, as in `"index.js"`, is seldom a file's unless it has a hash in it."""
    written = (name for name in _LITERAL.findall(script) if "/" in name or re.search(r"[.-]\w*\d", name))
    names = list(dict.fromkeys((*written, *_summed(script))))
    base = _base(names, url)
    return (loose.url(url if name.startswith(".") else base, name) for name in names)


def _summed(script: str) -> Iterator[str]:
    for found in _SUM.finditer(script) if _NAMES_A_CHUNK.search(script) else ():
        terms = _TERM.findall(found["sum"]) if _NAMES_A_CHUNK.search(found["sum"]) else []
        tables = [dict(_entries(term)) for term in terms]
        for chunk in [found["only"]] if found["only"] else dict.fromkeys(key for table in tables for key in table):
            parts = [_part(term, table, chunk) for term, table in zip(terms, tables, strict=True)]
            if None not in parts:
                yield "".join(filter(None, parts))


def _entries(table: str) -> Iterator[tuple[str, str]]:
    """A minifier writes the id 2000 as `2e3`."""
    for key, value in _ENTRY.findall(table):
        yield str(int(float(key))) if re.fullmatch(r"\d+e\d", key) else key, value


def _part(term: str, table: dict[str, str], chunk: str) -> str | None:
    if "{" in term:
        return table.get(chunk, chunk if "||" in term else None)
    return term.strip('"') if term.startswith('"') else "" if term.endswith(".p") else chunk


def _base(names: Sequence[str], url: str) -> str:
    """Where names start from, which a script is told elsewhere: `/app/`, if `/app/js/main.js` names `js/7.js`."""
    path = urlsplit(url).path
    folders = (f"/{name.partition('/')[0]}/" for name in names if "/" in name and name[0] not in "./")
    folder = next((folder for folder in folders if folder in path), None)
    return loose.url(url, path[: path.rindex(folder) + 1]) if folder else url
