"""What a credential looks like: a name that says so, and a value that could be one."""

import re
from enum import IntEnum
from functools import lru_cache

from reapipe.capture.languages import in_english
from reapipe.capture.randomness import is_camel_case, looks_random
from reapipe.model import lexicon
from reapipe.model.words import singular, words


class Hint(IntEnum):
    """How strongly a name suggests that its value is a secret. The stronger, the less the value has to show."""

    NONE = 0
    MAYBE = 1
    """`key`, `session`, `code`: only a value that looks random, and that is no row's id."""
    LIKELY = 2
    """Below `secrets`, or after the word `password`: a value that is not made of words, and that is no row's id."""
    TOKEN = 3
    """`access_token`, `api_key`: anything but a short word, a date or an address."""
    PASSWORD = 4
    """`password`, `client_secret`: anything but a mask or a message about it."""
    DECLARED = 5
    """The user said so, or its form leaves no doubt."""
    SIGNED = 6
    """A JWT, which needs no name. Only its use as a cursor clears it."""


# Matched against a name's words joined by `_`. The last word carries the meaning: `token_type` is a type.
_PAGING = re.compile(
    r"(\w+_)?((page|paging|pagination|next|continuation|cursor|scroll|evaluated|resume|sync|delta|skip|forward|backward)"
    r"_?(token|key)|cursors?|continuation|continue|paging|pagination|page_info)"
)
_PERHAPS_PAGING = re.compile(
    r"(\w+_)?((prev|previous|after|before|start|end|from|last)_?(token|key))"
    r"|((\w+_)?(page|paging|pagination|cursor|search|start|starting|ending|next|prev)_)?(after|before|marker|bookmark)"
    r"|next|prev|previous"
)
_PUBLIC = re.compile(
    r"(\w+_)?((public|publishable|sort|cache|partition|primary|foreign|row|object|websocket)_?key"
    r"|idempotency_?(token|key))"
)
_FLAGS = frozenset(("has", "is", "use", "show", "require", "requires"))
_NAMES = (
    (Hint.PASSWORD, r"\w*(password|passwd|passphrase|passcode|secret)|pass|pwd|pw|psk|t?otp|pin|cv[vc]|mnemonic"),
    (Hint.PASSWORD, r"(otp|totp|mfa|recovery|backup|verification)_codes?|(pass|seed|recovery)_phrase"),
    (Hint.TOKEN, r"\w*(token|sessid|sessionid)|jwt|bearer|authorization|[cx]srf"),
    (Hint.TOKEN, r"(api|access|secret|private|auth|app|signing|encryption|master|licen[cs]e|subscription)_?key"),
    (Hint.TOKEN, r"(account|shared|preshared|priv|admin|unseal|stream)_?key"),
    (Hint.LIKELY, r"\w*(passwords|secrets|apikeys)|(api|access|secret|private|unseal|recovery)_(keys|tokens)"),
    (Hint.LIKELY, r"credentials?|creds|(require|master|bind|root|db|key|store)(pass|pw)"),
    (Hint.MAYBE, r"keys?|tokens|auth|authentication|cookies?|signature|sig|hmac|salt|pepper|code|verifier|pat"),
    (Hint.MAYBE, r"sid|sess|session(_id)?|(secret|access_key)_id|ticket|assertion|saml_response"),
)
_HINTS = [(hint, re.compile(rf"(\w+_)?({pattern})")) for hint, pattern in _NAMES]
_QUALIFIER = re.compile(
    r"(_(confirm|confirmation|again|repeat|new|old|hash|hashed|digest|value|plain|plaintext|raw|string|text|data"
    r"|base|b|hex|pem|enc|encoded|encrypted))+$"
)
_ABOUT = frozenset(
    """id uuid uid guid slug accessor name title label description comment note message error warning type kind status
    state scope permission role policy visibility provider engine algorithm method mode format version revision
    url uri href link path file endpoint host hostname domain region namespace project field ref reference arn
    user username login email owner by author creator at on date time timestamp created updated modified expiry
    expiration expire ttl duration lifetime count length size limit usage prefix suffix hint preview mask masked four
    eight fingerprint thumbprint checksum etag public cert certificate address""".split()  # noqa: SIM905
)
"""The last word of a name that describes a secret, and does not hold it."""
_DIGESTS = re.compile(
    r"sha|md|hash|digest|(check|sha)sum|etag|fingerprint|thumbprint|integrity|rev|revision|commit|oid|nonce"
)
_CONTAINERS = re.compile(r"(\w+_)?(secrets?|passwords?|credentials?|creds|tokens|(api|access|private)_?keys)")
_LONGEST_NAME = 100
_MASK_SIGNS = 3
_HEX_ID = re.compile(r"[0-9a-f-]+", re.IGNORECASE)
"""It spells none of these words, and an object keyed by ids has very many such names."""

_NO_VALUE = re.compile(r"true|false|null|none|undefined|x+|\W*(redacted|hidden|masked|filtered)\W*", re.IGNORECASE)
_TEMPLATE = re.compile(r"""\$\{.*\}|\{([{%].*|(?=.*[\s"']).*|\d\d?|[A-Z_]+|[a-z_.]*([A-Z][a-z]+)*)\}""")
"""Or an object, as opposed to a password that happens to be in braces."""
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+ ?(Z|[+-][\d:]+)?)?")
_ADDRESS = re.compile(r"\w+://.*|/[a-z_./-]*")
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]*([ _.-][A-Za-z][a-z]*)*|[A-Z]+([ _.-][A-Z]+)*")
_SAYS_SOMETHING = re.compile(r"\b(pass\w*|secret|pin|is|are|be|must|not|too|your?|the|to|at)\b", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[a-z]+([_:/.][a-z][A-Za-z]*)*_?\d?|[\d.:+-]+|v?\d+(\.\d+)+\S*|[\w.+-]+@[\w-]+(\.[\w-]+)+")


@lru_cache(maxsize=8192)
def _spelt(name: str) -> str:
    """`X-Api-Key`, `xApiKey` and `x[api_key]` are all `x_api_key`."""
    if _HEX_ID.fullmatch(name):
        return ""
    return "_".join(word for word in words(in_english(name[-_LONGEST_NAME:])) if not word.isdigit())


@lru_cache(maxsize=8192)
def hint_of(name: str) -> Hint:
    """A name like a flag's, as `use_password` is, more often holds a setting."""
    hint = _hint_of_words(name)
    return hint if _FLAGS.isdisjoint(_spelt(name).split("_")[:-1]) else min(hint, Hint.LIKELY)


def _hint_of_words(name: str) -> Hint:
    """The last word decides. One before it, as in `password_for_db`, counts for less."""
    if (hint := _matching(name)) is not None or is_descriptive(name):
        return hint or Hint.NONE
    parts = _spelt(name).split("_")
    inner = max((_matching("_".join(parts[:end])) or Hint.NONE for end in range(1, len(parts))), default=Hint.NONE)
    if inner is Hint.PASSWORD and re.search("pass[wp]|secret", _spelt(name)):
        return Hint.LIKELY
    return Hint.MAYBE if inner >= Hint.TOKEN else Hint.NONE


@lru_cache(maxsize=8192)
def holds_secrets(name: str) -> bool:
    """Whether the members below this name are secrets, whatever they are called: `secrets: {db: …}`."""
    return _matching(name) is not Hint.NONE and _CONTAINERS.fullmatch(_spelt(name)) is not None


@lru_cache(maxsize=8192)
def is_descriptive(name: str) -> bool:
    return singular(_spelt(name).rpartition("_")[2]) in _ABOUT


@lru_cache(maxsize=8192)
def is_id(name: str) -> bool:
    """`id`, `group_ids` and `AccessorID`, but not `session_id`."""
    return name in lexicon.ROW_IDS or (_spelt(name).rpartition("_")[2] in ("id", "ids") and not hint_of(name))


@lru_cache(maxsize=8192)
def is_digest(name: str) -> bool:
    return any(map(_DIGESTS.fullmatch, map(singular, _spelt(name).split("_"))))


@lru_cache(maxsize=8192)
def is_for_paging(name: str) -> bool:
    return _PAGING.fullmatch(_unqualified(name)) is not None


@lru_cache(maxsize=8192)
def may_be_for_paging(name: str) -> bool:
    """`after` holds a cursor in a list, and any value at all in an audit log."""
    return is_for_paging(name) or _PERHAPS_PAGING.fullmatch(_unqualified(name)) is not None


@lru_cache(maxsize=8192)
def is_harmless(name: str) -> bool:
    """Whether a name explains why its value looks random, as `cursor` and `public_key` do."""
    return is_for_paging(name) or _PUBLIC.fullmatch(_unqualified(name)) is not None


def is_credential_header(name: str) -> bool:
    return hint_of(name) >= Hint.TOKEN or name.endswith(("auth", "session", "session-id", "signature"))


def scheme_of(header: str, value: str) -> str:
    """The word before the credential in an `Authorization`, such as `Bearer`, if there is one."""
    found = header.endswith("authorization") and re.fullmatch(r"([A-Za-z-]{3,16}) \S+", value)
    return found[1] if found else ""


def could_be_secret(value: str, hint: Hint, *, typed: bool) -> bool:
    """`typed` is True for what a client sent. An answer also uses these names for labels and messages."""
    if hint >= Hint.DECLARED:
        return bool(value)
    if hint is Hint.NONE or _is_placeholder(value, hint):
        return False
    if _is_date_or_address(value):
        return typed and hint is Hint.PASSWORD
    if hint is Hint.MAYBE:
        return looks_random(value)
    if hint is Hint.LIKELY:
        is_words = _is_prose(value) or is_camel_case(value) or _IDENTIFIER.fullmatch(value)
        return looks_random(value) or (len(value) >= 8 and not is_words)
    if hint is Hint.PASSWORD:
        if " " in value:
            return typed or _is_passphrase(value)
        return typed or "password" not in _spelt(value).split("_") or not (_is_prose(value) or value.isalpha())
    return len(value) >= 6 and " " not in value and (len(value) > 10 or not _PLAIN_WORDS.fullmatch(value))


def is_distinctive(value: str, hint: Hint = Hint.NONE) -> bool:
    """Whether a secret is recognisable anywhere. `admin`, `1234` and a date are not: they also occur as themselves."""
    if hint < Hint.DECLARED and _is_date_or_address(value):
        return False
    if value.isdigit() or _PLAIN_WORDS.fullmatch(value):
        return len(value) >= (14 if value.isalnum() else 12)
    return len(value) >= 6


@lru_cache(maxsize=8192)
def _matching(name: str) -> Hint | None:
    if not (joined := _unqualified(name)):
        return None
    if is_harmless(name) or may_be_for_paging(name):
        return Hint.MAYBE if joined.endswith("last_token") else Hint.NONE
    return next((hint for hint, pattern in _HINTS if pattern.fullmatch(joined)), None)


@lru_cache(maxsize=8192)
def _unqualified(name: str) -> str:
    return _QUALIFIER.sub("", _spelt(name))


def _is_placeholder(value: str, hint: Hint) -> bool:
    """As `null`, `********` and `${DB_PASSWORD}` are. A password may be all signs, but then has more than a mask."""
    if not any(map(str.isalnum, value)):
        return hint is not Hint.PASSWORD or len(set(value)) <= _MASK_SIGNS
    return bool(_NO_VALUE.fullmatch(value) or _TEMPLATE.fullmatch(value))


def _is_date_or_address(value: str) -> bool:
    return bool(_DATE.fullmatch(value) or _ADDRESS.fullmatch(value))


def _is_passphrase(value: str) -> bool:
    """As opposed to a label or a complaint: a few words in lower case, or some with one that is no word."""
    parts = value.split()
    if _SAYS_SOMETHING.search(value):
        return False
    return (value.islower() and len(parts) >= 4) or any(
        could_be_secret(part, Hint.LIKELY, typed=False) and re.search(r"\d", part) for part in parts
    )


def _is_prose(value: str) -> bool:
    return " " in value or bool(_PLAIN_WORDS.fullmatch(value))
