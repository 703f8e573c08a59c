"""How a text gives a secret away: by a standard form, by its place in a URL, or by a name that stands before it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from reapipe.capture import credentials, languages, randomness
from reapipe.capture.credentials import Hint
from reapipe.capture.occurrences import Occurrence
from reapipe.model.uuids import UUID


class Suspect(NamedTuple):
    occurrence: Occurrence
    hint: Hint


_USER = r"""[^\s/:@"'<>\[\\]"""
_PASSWORD = r"""[^\s@"<>\\]"""
_KEY_LINES = r"[\w+/=\s\\]{32,}[\w+/=](?<!\\n)"
_QR_FIELD = r"(?>(?:[^;\\\n]|\\.){1,256})"
_FORMS = (
    ("eyJ", Hint.SIGNED, r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{3,}+\.[\w-]*+)"),
    ("Bearer ", Hint.DECLARED, r"\bBearer ((?=[a-z_-]{0,64}[A-Z0-9])[\w.~+/-]{16,}+=*)"),
    # PEM and PGP, after any lines such as `Proc-Type: 4,ENCRYPTED`; and PuTTY.
    (
        "PRIVATE KEY",
        Hint.DECLARED,
        r"PRIVATE KEY(?: BLOCK)? ?-{4,5}"
        rf"(?>(?:\s++|\\+[nr]|[\w-]{{1,30}}: [^\n\\]{{0,200}}){{0,24}})({_KEY_LINES})",
    ),
    ("Private-Lines", Hint.DECLARED, r"Private-Lines: \d+(?:\s|\\[nr])+((?:[\w+/=]++(?>(?:\s|\\[nr])+)){1,200})"),
    # A password's hash, as crypt(3) and its heirs spell it; Django, Werkzeug and PostgreSQL; and LDAP.
    ("$", Hint.DECLARED, r"\$(?:2[abxy]|argon2\w+|scrypt|pbkdf2[\w-]*|apr1|[156yHPS])\$([\w$=,./+]{20,400}+)"),
    ("$", Hint.DECLARED, r"(?<![\w$])(?:pbkdf2|scrypt|sha\d|md5|SCRAM-SHA)[\w:-]{0,24}+\$([\w$=:./+]{30,400}+)"),
    ("SHA", Hint.DECLARED, r"\{S?SHA\d{0,3}\}([\w+/=]{20,400}+)"),
    # A password may hold `/` and `@`. But `host:8080/…@` is a port, and a web address's path may hold `@` too.
    ("@", Hint.PASSWORD, rf"https?://{_USER}{{0,256}}+:(?!\d{{1,5}}[/?#])({_PASSWORD}{{1,256}}+(?:@{_USER}*+)*)@"),
    (
        "@",
        Hint.PASSWORD,
        rf"(?<!http)(?<!https)://{_USER}{{0,256}}+(?:@{_USER}{{1,256}}+)?:(?!(?:\d{{3,5}}|2[0-5])[/?#,])"
        rf"""({_PASSWORD}{{1,256}}+(?:@[^\s@"'<>\\?,;]{{0,256}}+){{0,8}})@""",
    ),
    ("@", Hint.MAYBE, rf"://({_USER}{{16,512}}+)(?::{_USER}*+)?@"),
    # The same with no scheme: `app:…@tcp(db)/app`, `app:…@db:5432`, `jdbc:oracle:thin:app/…@db`.
    (
        "@",
        Hint.PASSWORD,
        r"""(?<![^\s"'=])(?!mailto:|sips?:)[\w.-]{1,64}+:(?!//)([^\s"<>\\]{1,256})@"""
        r"(?:\w{0,8}\(|[\w.-]{0,256}+(?::\d{2,5}\b|/\w))",
    ),
    (":thin:", Hint.PASSWORD, rf":thin:\w{{1,64}}/({_PASSWORD}{{1,256}}+)@"),
    (" -", Hint.LIKELY, r""" (?:-u ?|--user[ =])["']?[\w.@-]{1,64}+:([^\s"'\\]{1,256}+)"""),
    (" -p", Hint.LIKELY, r"""\b(?:mysql|mongo|sshpass|login)[^\n]{0,200}? -p ?["']?([^\s"'\\]{1,256}+)"""),
    ("redis-cli", Hint.LIKELY, r"""redis-cli[^\n]{0,200}? -a ["']?([^\s"'\\]{1,256}+)"""),
    ("={", Hint.LIKELY, r"(?i:pwd|password)=\{([^{}\n]{1,256}+)\}"),
    ("assword=", Hint.PASSWORD, r""";[Pp]assword=(?![\s'{])([^;"\n\\]{1,256}+);"""),
    ('"password"', Hint.PASSWORD, r'type="password"[^<>]{0,200}? value="([^"]{1,256}+)"'),
    # Fields that are known by their position: .pgpass, a proxy's `host:port:user:password`, a Wi-Fi QR code.
    (
        ":",
        Hint.LIKELY,
        r"""(?<![^\s"'])(?:(?:\*|localhost|[\w-]{1,63}+\.[\w.-]{1,200}+):(?:\d{2,5}|\*)|[\w-]{1,63}+:(?:[56]43\d|\*))"""
        r"""(?::[A-Za-z_*][\w*.@-]{0,63}+){1,2}:((?>(?:[^\s"':\\]|\\[:\\]){1,256}))(?!:)""",
    ),
    ("WIFI:", Hint.PASSWORD, rf"WIFI:(?>(?:[A-OQ-Z]\w{{0,3}}:{_QR_FIELD}?;){{0,8}})P:({_QR_FIELD});"),
    # An id joined to its key, as a bot's token is.
    (":", Hint.MAYBE, r"(?<!\d)\d{5,16}+:([\w-]{30,}+)"),
)
"""Each is compiled only once a text has its sign. Its group is the secret."""

# A name and what joins it to a value in a URL, a cookie, JSON, Rison, GraphQL, YAML, INI, code, HTML or XML.
_NAMED = re.compile(
    r"""(?:(?<![\w.%-])|(?<=%26|%3F)|(?<=\\n))-{0,2}(?P<name>[^\W\d][\w.-]{0,63}+)\]?
        (?=(?P<joint>
            (?: \\?["']\s(?:value|content)= | \\?["']?\]?[ \t]{0,40}+(?:=>|:=|[:=])[ \t]{0,40}+ )(?P<quote>\\?["'])
          | \\?["']?[,\s]{1,40}+\\?["']?(?:Parameter)?[Vv]alue\\?["']?\ ?[:=]\ ?(?P<labelled>\\?["']|)
          | (?P<equals>[ \t]{0,40}+=[ \t]{0,40}+|%3D)
          | (?: :(?:\*\*|</\w{1,8}>) | (?:\*\*|</\w{1,8}>): | </t[dh]> ) (?:\s|&nbsp;|`|</?\w{1,8}>){1,12}
          | :\ [|>]-?\s{1,40}+ | (?:\s?:|\uff1a)[ \t]{0,40}+
          | (?:</\w{1,16}>\s{0,40}+<[Vv]alue|(?:\ [\w:]{1,32}="[^"<>]{0,200}"){0,4})>(?:<!\[CDATA\[)? ))""",
    re.VERBOSE,
)
_JOINS = "=:>%\N{FULLWIDTH COLON}"
# A name that only a space or a comma parts from its value: a command's flag, SQL, .netrc, a call, a sentence.
_MENTIONED = re.compile(
    rf"""(?P<name>pass(?:word|wd|phrase)|{languages.PASSWORD}|requirepass|secret|token|api[ _-]?key|identified\ by)
        (?:\\?["'],\ ?|\ (?:ist?|was|to|lautet|est?)\ ?:?\ |[ \t]{{1,40}}+)(?P<quote>\\?["'`])?""",
    re.VERBOSE | re.IGNORECASE,
)
_SCHEME = re.compile(
    r"(?i:bearer|basic|token|apikey|jwt|bot|key|ssws) +(?=\S{6})"
    r"|(?P<unknown>[A-Za-z][\w-]{1,24}+) (?=[\w.~+/=:-]{16})(?=[^\s\d]{0,64}+\d)"
)
# The forms of a value, which are compiled only once a name points to one.
_BARE = r"""((?>(?:(?!%26|\]\]>)[^\s&;,"'`<>#)\\]){1,4096}))"""
# A password may hold the signs that end other values. One ends it before a name, an escape, a tag, or no more of it.
_PAST_SIGNS = r"""(?x)((?>(?:
      (?! %26 | \]\]> ) [^\s&;,"'`<>)\\]
    | (?! [&;,](?:amp;)?[\w.%\[\]-]{1,64}+(?:\ \w{1,16})?[=:] | &(?:quot|lt|gt|nbsp|\#\w{2,4});
        | <[\w:]{1,32}+(?:\ ?/?>|\ [\w:-]{1,32}+=) )
      [&;,'<>)] (?= [&;,'<>)]{0,8}+ [\w!\#$%*+=?@^~(-] )
    ){1,256}))"""
_TO_LINE_END = r"""((?>(?:(?![;&,][\w .%\[\]-]{1,64}=|[;&,]\s)[^\s"'\\]){1,4096}))"""
_QUOTED = {
    '"': r'((?>(?:[^"\\\n]|\\.){1,4096}))"',
    "'": r"((?>(?:[^'\\\n]|\\.){1,4096}))'",
    "`": r"([^`\n]{1,4096}+)`",
    '\\"': r'([^"\\\n]{1,4096}+)\\"',
    "\\'": r"([^'\\\n]{1,4096}+)\\'",
}
_IN_MARKUP = re.compile(r"[<`]|[>\[]$")
_LINE_START = re.compile(r"(?:^|\n|\\n)[ \t-]*(?:export )?$")
_LONG_TOKEN = 512
_LONGEST_DECLARATIONS = 4096
_SHORTEST_LONG_KEY = 16

_PREFIXED = re.compile(
    r"(?<![\w-])(?:[a-z]{2,12}[_-])?(?:sk|[a-z]{0,8}sec(?:ret)?|pat|[a-z]{0,4}key|token)[_-][\w-]{20,}+"
)
_LINK = re.compile(r"""(?:://|(?<![^\s"'=(])/)[^\s"'<>?#\\]{13,2048}+""")
_SEGMENT = re.compile(r"[^/]+")
_GRANTS_ACCESS = re.compile(
    r"(?<![a-z])(?:(?:web)?hook|reset|verify|confirm|activate|invite|magic|unsubscribe|password|secret)(?![a-z])"
    r"|^hooks?\.|^(?:api-?)?key$",
    re.IGNORECASE,
)
_LISTS_HOOKS = re.compile(r"(?:web)?hooks|.*webhook.*|token", re.IGNORECASE)
_VERSION = re.compile(r"v\d")
_ROW_ID = re.compile(rf"{UUID.pattern}|[0-9a-f]{{24}}", re.IGNORECASE)


def of_standard_forms(text: str, at_least: Hint = Hint.MAYBE) -> Iterator[Suspect]:
    """Those that need no name. Vendors' own formats are in vendors.py."""
    for sign, hint, pattern in _FORMS:
        if hint >= at_least and sign in text:
            for found in re.finditer(pattern, text, re.ASCII):
                yield Suspect(Occurrence(*found.span(1), unquote(found[1])), hint)
    if at_least > Hint.LIKELY:
        return
    for found in _PREFIXED.finditer(text) if "_" in text or "-" in text else ():  # a prefix is a name too: `whsec_…`
        yield Suspect(Occurrence(*found.span(), found[0]), Hint.MAYBE)
    if "/" in text:
        yield from in_links(text)


def in_links(text: str, name: str = "") -> Iterator[Suspect]:
    """The segments that make a URL a credential. Its `name` counts as a part of it."""
    for link in _LINK.finditer(text):
        before = [name]
        for segment in _SEGMENT.finditer(text, *link.span()):
            value = segment[0].rstrip(".,);")
            if hint := hint_after(before, value, is_last=segment.end() >= link.end() - 1):
                yield Suspect(Occurrence(segment.start(), segment.start() + len(value), unquote(value)), hint)
            before.append(segment[0])


def hint_after(before: list[str], segment: str, *, is_last: bool) -> Hint:
    """What the earlier segments of a URL say of this one. Only the last can be a short key."""
    if len(segment) >= _SHORTEST_LONG_KEY:
        return Hint.MAYBE if _follows_a_grant(before, segment) else Hint.NONE
    is_key = is_last and randomness.is_short_key(segment) and _follows_a_grant(before, segment)
    return Hint.LIKELY if is_key else Hint.NONE


def _follows_a_grant(before: list[str], segment: str) -> bool:
    """Whether a URL is itself a credential from here on, as a webhook's is. `/hooks/<UUID>` only names a row."""
    before = before[:2] + before[-6:]
    if any(map(_GRANTS_ACCESS.search, before)):
        return True
    is_likely = any(map(_LISTS_HOOKS.fullmatch, before)) or (len(segment) >= 32 and _VERSION.fullmatch(before[-1]))
    return bool(is_likely) and not _ROW_ID.fullmatch(segment)


def after_scheme(text: str, start: int, hint: Hint) -> int:
    """Where a credential starts, past any `Bearer ` or `Splunk `. A password's first word is a part of it."""
    scheme = _SCHEME.match(text, start)
    return scheme.end() if scheme and not (scheme["unknown"] and hint >= Hint.PASSWORD) else start


def after_names(text: str, hint_of: Callable[[str], Hint]) -> Iterator[Suspect]:
    if any(map(text.__contains__, _JOINS)):
        yield from _assigned(text, hint_of)
    if " " in text or "," in text or "\t" in text:
        yield from _mentioned(text, hint_of)


def _assigned(text: str, hint_of: Callable[[str], Hint]) -> Iterator[Suspect]:
    resume = 0
    for named in _NAMED.finditer(text):
        if named.start() < resume or not (hint := hint_of(named["name"])):
            continue
        quote = named["quote"] or named["labelled"]
        is_line = not _IN_MARKUP.search(named["joint"]) and _LINE_START.search(
            text[max(named.start() - 40, 0) : named.start()]
        )
        start = after_scheme(text, named.end("joint"), hint)
        if not quote and _is_graphql_variable(text, named, start):
            continue
        pattern = _QUOTED.get(quote, _TO_LINE_END if is_line else _BARE)
        end = len(text) if quote else _end_of_query(text, named)
        for held in _readings(pattern, text, start, end, is_password=hint not in (Hint.MAYBE, Hint.TOKEN)):
            value = unquote(held[1]) if named["equals"] else held[1]
            if len(value) > _LONG_TOKEN and not quote:
                resume = held.end()  # or `key=key=key=…` would cost its length squared
            # After a bare colon may come the rest of a sentence, as in "password: too short".
            if named["equals"] or quote or credentials.is_distinctive(value, hint):
                yield Suspect(Occurrence(*held.span(1), value), hint)


def _mentioned(text: str, hint_of: Callable[[str], Hint]) -> Iterator[Suspect]:
    for named in _MENTIONED.finditer(text):
        hint = hint_of(named["name"]) if named["name"].lower() != "identified by" else Hint.PASSWORD
        pattern, start = _QUOTED.get(named["quote"], _BARE), after_scheme(text, named.end(), Hint.PASSWORD)
        for held in _readings(pattern, text, start, len(text), is_password=hint >= Hint.PASSWORD) if hint else ():
            value = held[1] if named["quote"] else held[1].rstrip(".:")
            occurrence = Occurrence(held.start(1), held.start(1) + len(value), value)
            yield Suspect(occurrence, Hint.MAYBE if hint is Hint.TOKEN else Hint.LIKELY)


def _readings(pattern: str, text: str, start: int, end: int, *, is_password: bool) -> list[re.Match[str]]:
    """The value that starts here. Nothing tells whether a bare password is `ab` or `ab,cd`, so it is read both ways."""
    short = re.compile(pattern).match(text, start, end)
    if pattern != _BARE or not is_password or (short and short[1] in ("null", "true", "false")):
        return [short] if short else []
    return [held for held in (short, re.compile(_PAST_SIGNS).match(text, start, end)) if held]


def _end_of_query(text: str, named: re.Match[str]) -> int:
    """A link's parameter ends at a `#`, as no other value does."""
    is_parameter = text.endswith(("?", "&", "%26", "%3F"), 0, named.start())
    fragment = text.find("#", named.end(), named.end() + _LONG_TOKEN) if is_parameter else -1
    return len(text) if fragment < 0 else fragment


def _is_graphql_variable(text: str, named: re.Match[str], start: int) -> bool:
    """Either half of `mutation($password: String!) { login(password: $password) }`."""
    if text.endswith("$", 0, named.start()):
        return re.compile(r"\[?[A-Z][A-Za-z]*+[!\]]*+(?:[,)]|\s+[$)=]|\\n)").match(text, start) is not None
    used = re.compile(r"\$\w{1,64}+").match(text, start) if text.startswith("$", start) else None
    return used is not None and f"{used[0]}:" in text[:_LONGEST_DECLARATIONS]
