"""Keep secrets out of a recording while it is being made.

Inspection judges a whole capture, and this sees one exchange at a time, as bytes. The two share their idea of what a
credential looks like, and their stand-ins, so a recording reads like a capture that has been inspected.
"""

import base64
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from msgspec.structs import replace

from reapipe.capture import vendors
from reapipe.capture.code_secrets import Language, language_of, outside_code, secrets_in
from reapipe.capture.credentials import Hint, could_be_secret, is_credential_header, is_distinctive, scheme_of
from reapipe.capture.leftovers import unexplained
from reapipe.capture.occurrences import Finder, Occurrence, substituted
from reapipe.capture.scrubbing import unused_stand_in
from reapipe.capture.storage import Storage
from reapipe.capture.storage_secrets import secrets_stored, with_claims
from reapipe.capture.suspects import Suspects
from reapipe.record.exchange import Exchange, Message
from reapipe.refusal import Refusal

BLANK = "[redacted]"
COOKIE_HEADERS = ("cookie", "set-cookie")
USERINFO = re.compile(r"(?<=://)[^/?#]*@")
FORM_FIELD = re.compile(r"(?:^|&)([\w.%\[\]-]{1,100})=([^&\s]+)(?=&|$)")
MULTIPART_FIELD = re.compile(r'; name="([^"]{1,100})"\r\n\r\n([^\r]+)\r\n--')
ID_MEMBER = re.compile(r'(?:id|Id|ID)": ?"([^"]{1,200})"')
RUN = re.compile(r"[A-Za-z0-9]+")


def secret_in(variable: str) -> str:
    """The secret that an environment variable holds."""
    if secret := os.environ.get(variable):
        return secret
    raise Refusal("record", "configuration_invalid", f"{variable} should hold a secret, and is empty or not set.")


class Redactor:
    def __init__(self, declared: Iterable[str] = (), not_secret: Collection[str] = ()) -> None:
        self.late = False
        """Set when a value that has passed already turns out to be a credential."""
        self._not_secret = not_secret
        self._declared = {spelling: secret for secret in declared for spelling in _spellings(secret)}
        self._known = set(self._declared.values())
        self._finder = Finder(self._known)
        self._stand_ins: dict[str, str] = {}
        self._taken: set[str] = set()
        self._passed: set[str] = set()
        self._ids: set[str] = set()

    def conceal(self, secret: str) -> None:
        """Replace this value wherever it occurs, unless it is a word that could also occur as itself."""
        if secret not in self._known and is_distinctive(secret):
            self._known.add(secret)
            self._finder = Finder(self._known)
            self.late |= self._has_passed(secret)

    def declare(self, secret: str) -> None:
        """Replace this value wherever it occurs, whatever it looks like."""
        if secret:
            self._declared |= dict.fromkeys(_spellings(secret), secret)
            self._known.add(secret)
            self._finder = Finder(self._known)

    def text(self, text: str, named: Iterable[Occurrence] = (), language: Language | None = None) -> str:
        """The text with a stand-in for each known secret, and for each of `named`."""
        declared = (
            Occurrence(*found.span(), secret)
            for spelling, secret in self._declared.items()
            for found in re.finditer(re.escape(spelling), text)
        )
        known = outside_code(text, language, self._finder.find(text))
        return substituted(text, [*declared, *named, *known], self._stand_in)

    def storage(self, held: Storage) -> Storage:
        suspects = Suspects((), self._not_secret)
        for name, value in held.values():
            for secret in sorted(secrets_stored(name, value, suspects, self._is_id)):
                self.conceal(secret)
        return held.changed(lambda text: with_claims(text, self.text, self._is_id))

    def exchange(self, seen: Exchange, *, is_asset: bool = False) -> Exchange:
        suspects = Suspects((), self._not_secret)
        for name, value in (*seen.request.headers, *seen.response.headers):
            for credential in self._in_header(suspects, name.lower(), value):
                self.conceal(credential)
        url, sent, answer = USERINFO.sub("", seen.url, 1), _text(seen.request), _text(seen.response)
        in_url = self._find(suspects, url, Hint.MAYBE, typed=True)
        in_sent = self._find(suspects, sent, Hint.TOKEN, typed=True)
        is_page = "html" in seen.response.media_type and seen.status < 400 and answer.lstrip().startswith("<")
        language = language_of(seen.response.media_type) if is_asset or is_page else None
        if is_asset or is_page:
            in_answer = self._find_in_code(suspects, answer, language)
        else:  # In an error, {"password": "required"} is a message.
            in_answer = self._find(suspects, answer, Hint.DECLARED if seen.status >= 400 else Hint.TOKEN, typed=False)
            self._ids.update(ID_MEMBER.findall(answer))
        return replace(
            seen,
            url=self._pass(url, in_url),
            request=self._message(suspects, seen.request, self._pass(sent, in_sent)),
            response=self._message(suspects, seen.response, self._pass(answer, in_answer, language)),
        )

    def _find_in_code(self, suspects: Suspects, text: str, language: Language | None) -> list[Occurrence]:
        found = secrets_in(text, language, suspects, weakest=Hint.TOKEN)
        for occurrence in found:
            self.conceal(occurrence.value)
        return found

    def _is_id(self, value: str) -> bool:
        return value in self._ids and value not in self._known

    def _in_header(self, suspects: Suspects, name: str, value: str) -> Iterator[str]:
        if name in COOKIE_HEADERS:
            for cookie in value.split(";")[: None if name == "cookie" else 1]:
                label, _, held = cookie.strip().partition("=")
                hint = suspects.hint_of(label)
                if self._is_secret(held := unquote(held.strip('"')), Hint.TOKEN if hint else Hint.MAYBE, typed=True):
                    yield held
        elif _is_credential(suspects, name):
            scheme, _, credential = value.rpartition(" ")
            if self._is_secret(credential, Hint.TOKEN, typed=True):
                yield credential
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    user, _, password = base64.b64decode(credential).decode().partition(":")
                    yield password or user

    def _find(self, suspects: Suspects, text: str, weakest: Hint, *, typed: bool) -> list[Occurrence]:
        """The values in a text whose names or forms give them away."""
        fields = (
            (Occurrence(*field.span(2), decode(field[2])), suspects.hint_of(decode(field[1])))
            for pattern, decode in ((FORM_FIELD, unquote_plus), (MULTIPART_FIELD, str))
            for field in pattern.finditer(text)
        )
        found = [
            occurrence._replace(value=_unescaped(occurrence.value))
            for occurrence, hint in (*fields, *suspects.within(text))
            if hint >= weakest and self._is_secret(occurrence.value, hint, typed=typed)
        ]
        for occurrence in found:
            self.conceal(occurrence.value)
        for key in self._vendors_keys(suspects, text):
            self.conceal(key)
        return found

    def _vendors_keys(self, suspects: Suspects, text: str) -> Iterator[str]:
        """A token with only a vendor's prefix may also be an id, which is called one or has been shown before."""
        if tokens := [token for token in unexplained(text, suspects) if token not in self._known]:
            yield from vendors.keys_among(tokens, text)
            ids = set(ID_MEMBER.findall(text))
            yield from (t for t in tokens if vendors.has_vendors_prefix(t) and t not in ids and not self._has_passed(t))

    def _is_secret(self, value: str, hint: Hint, *, typed: bool) -> bool:
        """A doubtful value that the application has shown before is an id."""
        return could_be_secret(value, hint, typed=typed) and not (hint <= Hint.LIKELY and self._has_passed(value))

    def _has_passed(self, value: str) -> bool:
        """Whether the value may be in what was let through. Its longest run of letters and digits tells."""
        return max(RUN.findall(value), key=len, default="") in self._passed

    def _pass(self, text: str, named: Iterable[Occurrence] = (), language: Language | None = None) -> str:
        redacted = self.text(text, named, language)
        self._passed.update(RUN.findall(unquote(redacted)))
        return redacted

    def _message(self, suspects: Suspects, message: Message, text: str) -> Message:
        headers = tuple((name, self._header(suspects, name.lower(), value)) for name, value in message.headers)
        return Message(headers, message.body and text.encode(errors="surrogateescape"))

    def _header(self, suspects: Suspects, name: str, value: str) -> str:
        if value and (name in COOKIE_HEADERS or _is_credential(suspects, name)):
            return f"{scheme_of(name, value)} {BLANK}".lstrip()
        if name in ("content-type", "content-length"):
            return value
        return self._pass(value, self._find(suspects, value, Hint.TOKEN, typed=False))

    def _stand_in(self, secret: str) -> str:
        if secret not in self._stand_ins:
            self._stand_ins[secret] = unused_stand_in(secret, self._taken)
        return self._stand_ins[secret]


def _is_credential(suspects: Suspects, header: str) -> bool:
    return suspects.declared(header) is not Hint.NONE and is_credential_header(header)


def _text(message: Message) -> str:
    return (message.body or b"").decode(errors="surrogateescape")


def _spellings(secret: str) -> set[str]:
    return {secret, quote(secret, safe=""), quote_plus(secret), json.dumps(secret)[1:-1]}


def _unescaped(value: str) -> str:
    """A value as it was before it became part of a JSON text, with any byte that is not UTF-8 set aside."""
    with suppress(ValueError):
        value = json.loads(f'"{value}"')
    return value.encode(errors="replace").decode()
