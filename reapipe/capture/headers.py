"""Which headers say something about a call, as opposed to its transport."""

import re

from reapipe.capture.credentials import is_credential_header
from reapipe.model.exchange import Pairs

_MEANINGFUL_IN_REQUEST = re.compile(
    r"if-match|if-unmodified-since|prefer|range(-unit)?|depth|destination|overwrite|soapaction|x-amz-target"
    r"|(accept|content)-(version|profile)|(.*-)?api-version|x-(http-)?method(-override)?"
)
_OPTIONAL_IN_REQUEST = re.compile(
    r"accept(-language)?|if-none-match|x-forwarded-host|reapipe-user|(.+-)?(action|operation|command|procedure|target)(-name)?"
    r"|(?!sec-)(.+-)?(tenant|org|organi[sz]ation|workspace|account|company|team|project|site|store|shop|space|customer"
    r"|realm|namespace|locale|lang|language)(-?(id|name|slug|code))?"
)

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
    return _on_one_line(tuple(pair for pair in headers if _is_meaningful(pair) or is_optional(pair)))


def is_optional(header: tuple[str, str]) -> bool:
    """Whether a request's header matters only if one of the application's dialects reads it."""
    return bool(_OPTIONAL_IN_REQUEST.fullmatch(header[0])) and not _is_meaningful(header)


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
