"""Which headers say something about a call, as opposed to its transport."""

import re

from reapipe.capture.credentials import is_credential_header
from reapipe.model.exchange import Pairs

_MEANINGFUL_IN_REQUEST = re.compile(
    r"if-match|if-unmodified-since|prefer|range(-unit)?|depth|destination|overwrite|soapaction|x-amz-target"
    r"|(accept|content)-(version|profile)|(.*-)?api-version|x-(http-)?method(-override)?"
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
    """Those that change what the call means. An `if-none-match` with a tag is only the browser's cache speaking."""
    return _on_one_line(
        tuple(pair for pair in headers if _MEANINGFUL_IN_REQUEST.fullmatch(pair[0]) or pair == ("if-none-match", "*"))
    )


def of_response(headers: Pairs) -> Pairs:
    """Totals, links, locations, entity tags and whatever else is the application's own."""
    return _on_one_line(
        tuple(
            pair for pair in headers if not _NOISE_IN_RESPONSE.fullmatch(pair[0]) and not is_credential_header(pair[0])
        )
    )


def _on_one_line(headers: Pairs) -> Pairs:
    return tuple((name, _CONTROLS.sub(" ", value).strip()) for name, value in headers if _TOKEN.fullmatch(name))
