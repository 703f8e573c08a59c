"""What a credential looks like: a name that says so, and a value that could be one."""

import re
from enum import IntEnum
from functools import lru_cache

from reapipe.model.words import words


class Hint(IntEnum):
    """How strongly a name suggests that its value is a secret. The stronger, the less the value has to show."""

    NONE = 0
    MAYBE = 1
    """`key`, `session`, `code`: only a value that looks random, and that is no row's id."""
    TOKEN = 2
    """`access_token`, `api_key`: anything but a short word, a date or an address."""
    PASSWORD = 3
    """`password`, `client_secret`: anything but a mask or a message about it."""
    DECLARED = 4
    """The user said so."""


# Matched against a name's words joined by `_`. The last word carries the meaning: `token_type` is a type.
_NAMES = (
    (Hint.NONE, r"(page|paging|pagination|next|prev|previous|continuation|cursor|scroll|after|before)_?(token|key)"),
    (Hint.NONE, r"(start|end|from|last|evaluated|resume|sync|delta|skip|forward|backward|idempotency)_?(token|key)"),
    (Hint.NONE, r"(public|publishable|sort|cache|partition|primary|foreign|row|object|websocket)_?key"),
    (Hint.NONE, r"(has|is|use|show|require|requires)_\w+|cursor|continuation|continue|after|before"),
    (Hint.PASSWORD, r"\w*(password|passwd|passphrase|passcode|secret)|pass|pwd|pw|t?otp|pin|cv[vc]"),
    (Hint.PASSWORD, r"(otp|totp|mfa|recovery|backup|verification)_codes?"),
    (Hint.TOKEN, r"\w*(token|sessid|sessionid)|jwt|bearer|authorization|[cx]srf"),
    (Hint.TOKEN, r"(api|access|secret|private|auth|app|signing|encryption|master|license|subscription)_?key"),
    (Hint.MAYBE, r"keys?|tokens|secrets|credentials?|auth|authentication|cookie|signature|sig|hmac|salt|code|verifier"),
    (Hint.MAYBE, r"sid|sess|session(_id)?"),
)
_HINTS = [(hint, re.compile(rf"(\w+_)?({pattern})")) for hint, pattern in _NAMES]
_QUALIFIER = re.compile(r"(_(confirm|confirmation|again|repeat|new|old|hash|digest|value|plain|raw|string|base|pem))+$")
_LONGEST_NAME = 100

_NO_VALUE = re.compile(r"true|false|null|none|undefined|\W*|x+|\W*(redacted|hidden|masked|filtered)\W*|\$?\{.*\}", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+ ?(Z|[+-][\d:]+)?)?")
_ADDRESS = re.compile(r"\w+://.*|/[a-z_./-]*")
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]*([ _.-][A-Za-z][a-z]*)*|[A-Z]+([ _.-][A-Z]+)*")
_RANDOM = re.compile(r"[\w+/=.:|~-]{16,}", re.ASCII)
_RANDOM_RUN = re.compile(r"[A-Za-z0-9]{12,}")
_FILE_NAME = re.compile(r"\.[a-z]\w{1,4}$")

SELF_EVIDENT = re.compile(
    r"""
      (?<![\w-])(?P<token>
          eyJ[\w-]{8,}+\.[\w-]{3,}+\.[\w-]*+
        | (?:gh[pousr]_|github_pat_|glpat-|gl(?:sa|c)_|xox[abprs]-|[sr]k_(?:live|test)_|sk-(?=[\w-]{0,64}[A-Z])|AIza)
          [\w-]{20,}+
        | A[KS]IA[A-Z0-9]{16}\b )
    | \bBearer[ ](?P<bearer>(?=[a-z_-]{0,64}[A-Z0-9])[\w.~+/-]{16,}+=*)
    | ://[^\s/:@"]{0,256}+:(?P<userinfo>[^\s/@"]{1,256}+)@
    | PRIVATE[ ]KEY-----(?>(?:\s|\\n)*)(?P<pem>[\w+/=\s\\]{32,}[\w+/=])(?<!\\n)
    """,
    re.VERBOSE | re.ASCII,
)
"""Credentials that need no name. The group that matched is the secret."""


def _spelt(name: str) -> str:
    """`X-Api-Key`, `xApiKey` and `x[api_key]` are all `x_api_key`."""
    return "_".join(word for word in words(name[-_LONGEST_NAME:]) if not word.isdigit())


@lru_cache(maxsize=8192)
def hint_of(name: str) -> Hint:
    return _matching(name) or Hint.NONE


def is_for_paging(name: str) -> bool:
    """Whether a name says that its value is no secret, however it looks."""
    return _matching(name) is Hint.NONE


def is_credential_header(name: str) -> bool:
    return hint_of(name) >= Hint.TOKEN or name.endswith(("auth", "session", "session-id", "signature"))


def could_be_secret(value: str, hint: Hint, *, typed: bool) -> bool:
    """`typed` is True for what a client sent. An answer also uses these names for labels and messages."""
    if hint is Hint.DECLARED:
        return bool(value)
    if hint is Hint.NONE or _NO_VALUE.fullmatch(value) or _DATE.fullmatch(value) or _ADDRESS.fullmatch(value):
        return False
    if hint is Hint.MAYBE:
        return looks_random(value)
    if hint is Hint.PASSWORD:
        return typed or (" " not in value and "password" not in _spelt(value).split("_")) or not _is_prose(value)
    return len(value) >= 6 and " " not in value and (len(value) > 10 or not _PLAIN_WORDS.fullmatch(value))


def looks_random(value: str) -> bool:
    if not _RANDOM.fullmatch(value) or _FILE_NAME.search(value):
        return False
    return any(not run.isdigit() and not _is_camel_case(run) for run in _RANDOM_RUN.findall(value))


def is_distinctive(value: str) -> bool:
    """Whether a secret is recognisable anywhere. `admin` and `1234` are not: they also occur as themselves."""
    if value.isdigit() or _PLAIN_WORDS.fullmatch(value):
        return len(value) >= (14 if value.isalnum() else 12)
    return len(value) >= 6


def _matching(name: str) -> Hint | None:
    joined = _QUALIFIER.sub("", _spelt(name))
    return next((hint for hint, pattern in _HINTS if pattern.fullmatch(joined)), None)


def _is_prose(value: str) -> bool:
    return " " in value or bool(_PLAIN_WORDS.fullmatch(value))


def _is_camel_case(run: str) -> bool:
    return re.fullmatch(r"[a-z]*+(?>([A-Z][a-z]{2,}+|A[nst]|B[ey]|I[dfnst]|No|O[fnr]|To|Up)*)\d{0,4}", run) is not None
