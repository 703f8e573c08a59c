"""The headers that keep a recorded page to its own origin."""

from reapipe.serve.wire import Headers

BLOCKED_PATH = "/_reapipe/blocked"
"""Where a browser reports an address that the policy kept it from."""

UNCACHED = b"cache-control", b"no-store"

_POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'; frame-ancestors 'self'; "
    f"report-uri {BLOCKED_PATH}"
)
CONFINING: Headers = (
    (b"content-security-policy", _POLICY.encode()),
    # The policy has no say in where a window goes. This has, in the browsers that know it.
    (b"connection-allowlist", b"(response-origin);redirects=allow"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-dns-prefetch-control", b"off"),
)
