"""The secrets among a browser's cookies and stored values."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress

from reapipe import jsontext
from reapipe.capture import credentials, randomness
from reapipe.capture.credentials import Hint
from reapipe.capture.suspects import Suspects
from reapipe.jsontext import Json
from reapipe.model.values import leaves

_JWT = re.compile(r"(eyJ[\w-]+)\.(eyJ[\w-]+)\.([\w-]+)")


def secrets_stored(name: str, value: str, suspects: Suspects, is_id: Callable[[str], bool]) -> set[str]:
    """Whatever in a stored value may be a credential. Here every random token counts, unless it is some row's id."""
    if suspects.declared(name) is Hint.NONE:
        return set()
    hinted = [(found.value, hint) for found, hint in suspects.within(value)]
    if not value.startswith(("{", "[")):
        hinted.append((value.strip('"'), max(suspects.hint_of(name), Hint.MAYBE)))
    hinted += ((token[0], Hint.MAYBE) for token in randomness.TOKEN.finditer(value))
    likely = ((text, hint) for text, hint in hinted if credentials.could_be_secret(text, hint, typed=False))
    return {text for text, hint in likely if not (suspects.is_cleared(text) or (hint <= Hint.LIKELY and is_id(text)))}


def with_claims(value: str, conceal: Callable[[str], str], is_id: Callable[[str], bool]) -> str:
    """`conceal(value)`, but a web token keeps the claims from which a page reads its user. It loses its signature."""
    pieces, at = [], 0
    for token in _JWT.finditer(value):
        concealed = conceal(token[0])
        if concealed != token[0] and (claims := _claims(token[2], conceal, is_id)):
            concealed = ".".join((token[1], claims, concealed.rpartition(".")[2]))
        pieces += [conceal(value[at : token.start()]), concealed]
        at = token.end()
    return "".join(pieces) + conceal(value[at:])


def _claims(payload: str, conceal: Callable[[str], str], is_id: Callable[[str], bool]) -> str:
    """The payload without the claims that could be secrets themselves, such as a session's id."""

    def is_harmless(name: str, claim: Json) -> bool:
        texts = [text for _, text in leaves(claim) if isinstance(text, str)]
        is_plain = all(conceal(text) == text and (is_id(text) or not _is_opaque(text)) for text in texts)
        return is_plain and not credentials.hint_of(name)

    with suppress(ValueError, AttributeError):
        claims = jsontext.loads(base64.urlsafe_b64decode(payload + "=="))
        kept = {name: claim for name, claim in claims.items() if is_harmless(name, claim)}
        return base64.urlsafe_b64encode(jsontext.dumps(kept)).decode().rstrip("=") if kept else ""
    return ""


def _is_opaque(text: str) -> bool:
    return randomness.looks_random(text) or randomness.is_short_key(text)
