"""Which headers say something about a call, as opposed to its transport."""

import re

from reapipe.capture.credentials import hint_of, is_credential_header
from reapipe.capture.randomness import looks_random
from reapipe.model import lexicon
from reapipe.model.exchange import USER, Pairs
from reapipe.model.uuids import UUID
from reapipe.model.words import stems, words

ECHO = "reapipe-echo"
"""The header that says where a request had its CSRF token from. See `echoes.py`."""

_MEANINGFUL_IN_REQUEST = re.compile(
    r"if-match|if-unmodified-since|prefer|range(-unit)?|depth|destination|overwrite|soapaction|x-amz-target"
    r"|(accept|content)-(version|profile)|(.*-)?api-version|x-(http-)?method(-override)?"
)
_STANDARD_OPTIONAL = ("accept", "accept-language", "if-none-match", "x-forwarded-host", USER, ECHO)
_OWN_VALUE = re.compile(r"[\w .@:/#,+=-]{1,100}")
_ID_NAME = re.compile(r".*-?(id|uuid|guid)")
_SHORTEST_KEY = 12
_OWN_WORDS = lexicon.TENANTS | lexicon.LOCALES | lexicon.ACTION_PARAMETERS

_NOISE_IN_RESPONSE = re.compile(
    r"""
      connection | keep-alive | te | trailer | transfer-encoding | upgrade | via | alt-svc | accept-ranges | status
    | content-(type|length|encoding|md5|digest) | server(-timing)? | date | priority | proxy-.*
    | host | user-agent | accept
    | age | expires | pragma | vary | warning | .*cache.* | surrogate-.*
    | access-control-.* | cross-origin-.* | timing-allow-origin | origin-.* | accept-ch | critical-ch
    | .*-policy(-report-only)? | strict-transport-security | expect-ct | p3p | nel | report-to | reporting-endpoints
    | .*cookie.* | clear-site-data | authentication-info
    | x-(content-type-options|frame-options|xss-protection|download-options|dns-prefetch-control|ua-compatible
        |permitted-cross-domain-policies|robots-tag|powered-by|served-by|timer|runtime|aspnet.*|forwarded-.*)
    | (cf|fastly|x-(amz-cf|amz-id|amzn|azure|b3|envoy|fastly|firefox|varnish|vercel))(-.*)?
    | .*(request|correlation|trace)-?id | trace(parent|state) | .*(response|process)-time | .*rate-?limit.*
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(r"[a-z0-9!#$%&'*+.^_`|~-]+")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]+")


def of_request(headers: Pairs) -> Pairs:
    """Those that change what the call means, or that may in some dialect."""
    return _on_one_line(tuple(pair for pair in headers if not is_optional(pair) or _may_matter(*pair)))


def is_optional(header: tuple[str, str]) -> bool:
    """Whether a request's header matters only if one of the application's dialects reads it."""
    return not _is_meaningful(header)


def _may_matter(name: str, value: str) -> bool:
    """An application's own header may name a tenant or an action. One that could hold a secret is never kept."""
    if name in _STANDARD_OPTIONAL:
        return True
    is_own = name.startswith("x-") or (not name.startswith("sec-") and not _OWN_WORDS.isdisjoint(stems(name)))
    if (
        not is_own
        or _NOISE_IN_RESPONSE.fullmatch(name)
        or is_credential_header(name)
        or not _OWN_VALUE.fullmatch(value)
    ):
        return False
    names_a_row = _ID_NAME.fullmatch(name) or (UUID.fullmatch(value) and not hint_of(name))
    return bool(names_a_row) or len(value) < _SHORTEST_KEY or _is_words(value)


def _is_words(value: str) -> bool:
    """Whether it reads as a name, such as `Shop_20240601.GetItem`, whatever its version."""
    value = re.sub(r"[_vV]\d+(?=[./]\D)", "", value)
    return not any(map(str.isdigit, value)) and all(len(word) > 1 for word in words(value)) and not looks_random(value)


def _is_meaningful(header: tuple[str, str]) -> bool:
    """An `if-none-match` with a tag is only a cache speaking."""
    return bool(_MEANINGFUL_IN_REQUEST.fullmatch(header[0])) or header == ("if-none-match", "*")


def of_response(headers: Pairs) -> Pairs:
    """Totals, links, locations, entity tags and whatever else is the application's own."""
    return _on_one_line(
        tuple(
            pair for pair in headers if not _NOISE_IN_RESPONSE.fullmatch(pair[0]) and not is_credential_header(pair[0])
        )
    )


def _on_one_line(headers: Pairs) -> Pairs:
    return tuple((name, _CONTROLS.sub(" ", value).strip()) for name, value in headers if _TOKEN.fullmatch(name))
