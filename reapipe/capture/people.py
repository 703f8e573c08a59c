"""Finding the people in a capture: their names, logins, e-mail addresses and phone numbers."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from reapipe.capture import randomness
from reapipe.capture.places import Place, rewritten, visit_inside
from reapipe.model import lexicon
from reapipe.model.exchange import Record
from reapipe.model.uuids import UUID
from reapipe.model.words import normal, stems

LETTERS = re.compile(r"[^\W\d_]+")
_AT = re.compile(r"@|%40|%2540|\\u0040|&#0?64;|&#[xX]40;|&commat;")
EMAIL = re.compile(
    r"(?:(?<![\w.+%\\-])|(?<=%[0-9A-F]{2})|(?<=\\[nrt]))(?<!://)"
    rf"(?P<local>(?>(?:[\w.+-]|%2B|(?<=\w)'(?=\w)){{1,64}}))(?:{_AT.pattern})"
    r"(?!\dx\.)(?P<domain>(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24})(?![\w-]|:[\w~.-]+/)"
)
_PHONE = re.compile(
    r"(?<![\w.+/=-])(?:\+|tel:)\d(?:[ ().-]{0,2}\d){7,14}(?![\w:]|\.\d)"
    r"|(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?![\w-]|\.\d)"
    r"|(?:(?<==)|(?<=/))\+\d{10,15}(?![\w+/=])|(?<=(?i:phone|.call|..tel))[:.]? \d(?:[ ().-]{0,2}\d){6,14}(?!\w)"
)
_SIGNED = re.compile(r"""((?:[^\W\d_a-z][\w'.-]{0,30}+ ){1,4})(?:<|&lt;)[\w.+-]{1,64}@|"([^"<>@]{2,60})" <[\w.+-]+@""")
"""`Ann Lee <ann@example.com>`."""
_PROPER_NAME = re.compile(r"[^\W\d_a-z][^\W\d_]*+[.,]?(?:[ '\N{RIGHT SINGLE QUOTATION MARK}-][^\W\d_]++[.,]?){0,5}")
_AVATAR = re.compile(r"avatar\.(?:com|org)/avatar/([0-9a-f]{64}|[0-9a-f]{32})\b")
_LOGIN = re.compile(r"[\w.-]{2,40}")

_ROLES = frozenset(
    """user person member customer contact author owner assignee reporter creator committer reviewer employee staff
    student teacher patient doctor guest attendee participant subscriber recipient sender buyer seller manager lead
    agent requester submitter editor maintainer contributor collaborator follower watcher driver passenger candidate
    applicant cardholder holder profile me billing shipping""".split()  # noqa: SIM905
)
_NAME_MEMBERS = re.compile(
    r"\w*(first|last|given|family|middle|maiden|sur|fore|nick|real|legal|preferred)name|[fl]name"
)
_LOGIN_MEMBERS = re.compile(r"\w*(username|screenname)|(user)?login(name)?|nick|reapipeuser")
_DONE_BY = re.compile(r"(?!mapped|inversed|sorted|ordered|grouped|powered|caused)\w+edby(name)?|assignedto(name)?")
_PHONE_MEMBERS = frozenset(("phone", "telephone", "mobile", "cellphone", "cell", "tel", "fax", "msisdn", "whatsapp"))
_LABELS = frozenset(("name", "fullname", "displayname", "cn"))
_WRAPPERS = frozenset(("data", "item", "result", "record", "row", "node", "edge", "attribute", "value", "hit", "field"))
_COLLECTION = re.compile(r"/(?:api|v\d+)(?=/([a-z_-]+))")
_NOBODY = frozenset(
    """admin administrator root user users guest test demo default system anonymous unknown nobody none null true false
    owner member author editor bot service api app me self all new the and of for team group support info noreply no
    reply mr mrs ms dr prof jr sr inc ltd llc gmbh co corp com org net www http https example account""".split()  # noqa: SIM905
)
"""Words that name no one, though they stand where a name does."""
_SHORTEST_PHONE = 7
_SHORTEST_JOINED = 6


class People:
    """What one recording shows of people. All words are in lower case."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.names: set[str] = set()
        self.logins: set[str] = set()
        self.addresses: set[str] = set()
        self.phones: set[str] = set()
        """Their digits."""
        self.avatars: dict[str, None] = {}
        """The digests in the addresses of their pictures, in order."""
        self.vocabulary: set[str] = set()
        """The API's own words: those of its members, its parameters, its hosts and the start of its paths."""
        self.texts: dict[str, set[str]] = defaultdict(set)
        """Every text, by what it is called."""
        records = list(records)
        for record in records:
            rewritten(record, self._note)
            self.vocabulary.update(words_in(" ".join([record.origin, *(name for name, _ in record.request.query)])))
            self.vocabulary.update(words_in(" ".join(_COLLECTION.findall(record.request.path))))
        roots = Counter(record.request.path.partition("/")[2].partition("/")[0] for record in records)
        self.vocabulary.update(*(words_in(root) for root, count in roots.items() if 2 * count > len(records)))

    def _note(self, place: Place, text: str) -> str:
        text = unquote(text) if place.part == "path" else text
        kind = kind_of(place)
        if place.name and place.holder and (kind or place.name in lexicon.ROW_IDS):
            self.vocabulary.update(map(str.lower, place.holder))
        is_caption = " " in text and set(stems(place.name)) <= set(stems(text))  # "first_name": "First Name"
        is_error = kind == "label" and not place.is_sent and place.record.response.status >= 400
        if kind and not (is_caption or is_error or EMAIL.search(text)):
            self._note_named(kind, text)
        if text not in self.texts[place.name]:
            self.texts[place.name].add(text)
            self._note_forms(unquote(text))
            visit_inside(text, place, self._note)
        return text

    def _note_named(self, kind: str, text: str) -> None:
        if kind == "phone":
            self._note_phone(text)
        elif (kind == "name" and len(text) <= 60) or (kind in ("label", "role") and _PROPER_NAME.fullmatch(text)):
            self._note_name(text)
        elif kind in ("login", "role") and _LOGIN.fullmatch(text) and not randomness.looks_random(text):
            if not UUID.fullmatch(text) and (kind == "login" or text.replace(".", "").isalpha()):
                self.logins.update(word for word in words_in(text) if len(word) > 2 and word not in _NOBODY)
        elif kind == "label" and len(text.split()) in (2, 3) and text.replace(" ", "").isalpha():
            self._note_name(text)

    def _note_forms(self, text: str) -> None:
        if _AT.search(text):
            self.addresses.update(f"{found['local']}@{found['domain']}".lower() for found in EMAIL.finditer(text))
            for bare, quoted in _SIGNED.findall(text):
                self._note_name(" ".join(bare.split()[-2:]) or quoted)
        self.avatars |= dict.fromkeys(_AVATAR.findall(text))
        for found in _PHONE.finditer(text):
            self._note_phone(found[0])

    def _note_name(self, text: str) -> None:
        """Each word but the `van` and the `Dr`, also without its accents, and the words run together."""
        is_cased = not text.islower()
        parts = [word.lower() for word in LETTERS.findall(text) if not (is_cased and word.islower() and len(word) < 4)]
        parts = [word for word in parts if len(word) > 1 and word not in _NOBODY]
        self.names.update(parts, filter(str.isalpha, map(_unaccented, parts)))
        if len(parts) > 1 and len(joined := _unaccented("".join(parts))) >= _SHORTEST_JOINED:
            self.logins.add(joined)

    def _note_phone(self, text: str) -> None:
        number = re.split(r"(?i)x|ext|[,;#]", text)[0].removeprefix("tel:")
        if not LETTERS.search(number) and _SHORTEST_PHONE <= len(digits := digits_of(number)) <= 17:
            self.phones.add(digits)


def words_in(text: str) -> list[str]:
    return LETTERS.findall(text.lower())


def digits_of(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)


def kind_of(place: Place) -> str:
    """What a place may hold: a `name`, a `login` or a `phone`; a person's `label`; or either, for a `role`."""
    if place.part == "path":
        return ""
    kind = _kind_called(place.name)
    if kind == "label" and not _is_in_person(place):
        return "role" if normal(place.name) == "fullname" else ""
    if kind == "number":
        return "phone" if any(not _PHONE_MEMBERS.isdisjoint(stems(str(step))) for step in place.steps) else ""
    return kind


@lru_cache(maxsize=4096)
def _kind_called(name: str) -> str:
    parts, joined = stems(name), normal(name)
    if not parts:
        return ""
    if _LOGIN_MEMBERS.fullmatch(joined):
        return "login"
    if _NAME_MEMBERS.fullmatch(joined):
        return "name"
    if (not _PHONE_MEMBERS.isdisjoint(parts) and parts[-1] not in ("id", "at", "time")) or joined == "phonenumber":
        return "phone"
    if joined in _LABELS:
        return "label"
    if _DONE_BY.fullmatch(joined) or parts[-1] in _ROLES or (parts[-1] == "name" and not _ROLES.isdisjoint(parts)):
        return "role" if joined not in ("useragent", "profile", "driver", "billing", "shipping") else ""
    return "number" if joined in ("number", "value") else "name" if joined in ("given", "family") else ""


def _is_in_person(place: Place) -> bool:
    """Whether the object around a place is a person: by its other members, or by what it or its route is called."""
    members = [str(member) for member in place.holder or ()]
    if any(normal(m) in ("email", "emailaddress", "mail", "address") and "@" in str(place.holder[m]) for m in members):
        return True
    if any(_kind_called(member) in ("name", "login", "phone") for member in members):
        return True
    named = [step for step in place.steps[:-1] if isinstance(step, str) and normal(step) not in _WRAPPERS]
    segments = [part for part in place.record.request.path.split("/") if part.isalpha()]
    owner = ["", *(named or segments)][-1]
    return not _ROLES.isdisjoint(stems(owner)[-1:]) or _kind_called(owner) == "role"


def _unaccented(word: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFKD", word) if not unicodedata.combining(part))
