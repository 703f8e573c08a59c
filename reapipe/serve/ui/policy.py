"""The headers that keep a recorded page to its own origin."""

BLOCKED_PATH = "/_reapipe/blocked"
"""Where a browser reports an address that the policy kept it from."""

UNCACHED = b"cache-control", b"no-store"

_POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'; frame-ancestors 'self'; "
    f"report-uri {BLOCKED_PATH}"
)
CONFINING = [
    ("content-security-policy", _POLICY),
    # The policy has no say in where a window goes. This has, in the browsers that know it.
    ("connection-allowlist", "(response-origin);redirects=allow"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-dns-prefetch-control", "off"),
]
"""They go on every reply, even that to a broken request: a page can open any in a frame, and run there."""
