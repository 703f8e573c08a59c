"""What names and values usually mean. Convention proposes; the capture decides."""

import re

from reapipe.jsontext import Json
from reapipe.model.clocks import read_clock
from reapipe.model.values import is_blank, number
from reapipe.model.words import normal, singular, stems, words


def _set(names: str) -> frozenset[str]:
    return frozenset(map(normal, names.split()))


KEY_NAMES = ("id", "pk", "uid", "uuid", "guid", "gid", "sid", "oid", "objectid", "ref")
NATURAL_KEYS = ("key", "slug", "path", "code", "name", "username", "login", "sku", "handle", "number", "email")
LABELS = ("title", "name", "subject", "displayname", "fullname", "summary", "label", "username", "login", "email")

READ_VERBS = _set("get list filter paginate search query find fetch read count lookup show view describe browse")
READ_VERBS |= _set("retrieve info exists")
CREATE_VERBS = _set("create add new insert register send copy clone duplicate")
UPDATE_VERBS = _set("update edit modify set patch change rename move put save upsert write")
DELETE_VERBS = _set("delete remove destroy del drop purge trash erase")
CLEAR_VERBS = _set("clear empty prune truncate")
VERBS = CLEAR_VERBS | READ_VERBS | CREATE_VERBS | UPDATE_VERBS | DELETE_VERBS
FILLERS = _set("api rest v admin by all json")
WRAPPERS = _set("data result item value record entry row edge node attributes payload response hit object list")
ENVELOPES = _set("meta metadata links pagination paging page pageInfo status error errors extensions")

LIMITS = _set("limit perPage pageSize size maxResults count take first top max pageLimit rows hitsPerPage maxItems")
LIMITS |= _set("n itemsPerPage num per")
OFFSETS = _set("offset start skip startAt from startIndex")
PAGES = _set("page pageNumber pageNo p pageIndex pageNum number")
PAGING = LIMITS | OFFSETS | PAGES
CURSORS = _set("cursor token after next marker continuation bookmark")
ORDERS = _set("sort order ordering sorting orderby sortby")
DIRECTIONS = _set("direction dir order asc ascending desc descending reverse")
EXPANSIONS = _set("include expand embed with populate relations")
SELECTIONS = EXPANSIONS | _set("fields select columns attributes only projection")
EXCLUSIONS = _set("exclude omit without")
PRESENTATIONS = _set("format formats lang language locale timezone tz pretty render context depth")
SEARCHES = _set("q query search term keyword text s searchTerm")
FILTERS = _set("filter where query q selector criteria")
MODIFIED = _set("updated modified edited changed update")
CREATED = _set("created creation inserted added")
COUNTS = _set("count total number num size length")
STATES = _set("status state stage type kind deleted archived active")
POSITIONS = _set("position rank sequence seq ordinal weight")
REMOVED = _set("deleted trashed removed archived discarded hidden")
FORMER = _set("old previous prev from before former")
NUMBERS = _set("number no num ref iid index sequence seq version name slug key code")
PEOPLE = _set("contact reviewer approver manager user owner author assignee creator reporter member by person account")

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
MADE_UP = re.compile(r"[\w+/=-]*\d[\w+/=:.-]*|\w{12,}")


def has(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(stems(name))


def nouns(name: str) -> str:
    """A name without its verbs, version numbers and filler words."""
    parts = [word for word in words(name) if word not in FILLERS and not word.isdigit()]
    verb = verb_in(name)
    return "_".join(singular(word) for place, word in enumerate(parts) if word != verb or parts.index(word) != place)


def verb_in(name: str) -> str | None:
    return next((word for word in (*words(name)[:1], *words(name)[::-1]) if word in VERBS), None)


def names_key(name: str) -> bool:
    """Whether a name is like `id`, `owner_id` or `tagIds`."""
    return bool(stems(name)) and stems(name)[-1] in KEY_NAMES


def looks_random(value: Json) -> bool:
    if not isinstance(value, str) or not re.fullmatch(r"[\w+/=-]{8,}", value, re.A) or read_clock(value):
        return False
    if re.fullmatch(r"(?>(?:[A-Z]?[a-z]{2,}+[_-]?|[A-Z]{2,}+[_-])+)[A-Z]*\d*", value):
        return False
    switches = len(re.findall(r"(?=\d[a-zA-Z]|[a-zA-Z]\d|[a-z][A-Z])", value))
    return (
        bool(UUID.fullmatch(value)) or switches >= max(3, min(len(value), 32) // 8) or len(value) >= 16 <= switches * 8
    )


def is_trivial(value: Json) -> bool:
    """Whether two things could well hold this value by chance."""
    found = number(value)
    return is_blank(value) or isinstance(value, bool) or (found is not None and found in range(-1, 3))


def is_distinctive(value: Json) -> bool:
    """Whether two things that hold this value are likely to be related."""
    found = number(value)
    if found is not None:
        return abs(found) >= 10_000
    return isinstance(value, str) and len(value) >= 2 and value not in ("true", "false")


def is_word(value: Json) -> bool:
    """Whether a value could be one of an enumeration."""
    return isinstance(value, str) and bool(re.fullmatch(r"[^\W\d][\w :.-]{0,30}", value)) and not looks_random(value)
