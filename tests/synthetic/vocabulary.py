"""The words that applications are made of."""

import re

DOMAINS = [
    # A container, what it holds, a marker for those, a remark on those, and a person.
    ("project", "ticket", "label", "comment", "user"),
    ("board", "card", "sticker", "reply", "member"),
    ("warehouse", "parcel", "marking", "scan", "clerk"),
    ("library", "volume", "genre", "review", "reader"),
    ("course", "lesson", "topic", "question", "teacher"),
    ("fleet", "vehicle", "permit", "inspection", "driver"),
    ("campaign", "advert", "audience", "approval", "marketer"),
    ("clinic", "appointment", "symptom", "memo", "doctor"),
    ("vendor", "invoice", "category", "reminder", "accountant"),
    ("cluster", "job", "capability", "alert", "operator"),
    ("cookbook", "recipe", "diet", "tip", "chef"),
    ("venue", "booking", "amenity", "message", "host"),
    ("company", "deal", "segment", "activity", "agent"),
    ("album", "photo", "keyword", "annotation", "artist"),
]
PREFIXES = ["/api", "/api/v1", "/v2", "/rest/1.0", "/api/v3", "/admin/api", ""]
ID_WORDS = ["docket", "plate", "stub", "badge", "locator", "shelfmark", "cipher"]
TITLES = ["name", "title", "subject", "caption", "display_name", "headline"]
TEXTS = ["description", "summary", "details", "body", "remarks"]
STATES = [
    ("status", ("open", "pending", "closed")),
    ("state", ("draft", "active", "finished")),
    ("phase", ("NEW", "RUNNING", "DONE")),
    ("stage", ("queued", "in_review", "settled")),
]
CHOICES = [
    ("kind", ("standard", "express", "special")),
    ("visibility", ("private", "internal", "public")),
    ("region", ("eu", "us", "apac")),
    ("tier", ("FREE", "PLUS", "PRO")),
]
RANKS = [
    ("priority", ("low", "medium", "high", "urgent")),
    ("severity", ("trivial", "minor", "major", "blocker")),
    ("grade", ("bronze", "silver", "gold", "platinum")),
]
ROLES = [
    ("role", ("viewer", "editor", "maintainer")),
    ("access", ("READ", "WRITE", "MANAGE")),
    ("standing", ("guest", "regular", "lead")),
]
AMOUNTS = ["points", "quantity", "weight", "minutes", "amount_cents", "seats"]
FLAGS = ["pinned", "starred", "featured", "locked", "billable", "verified"]
DAYS = ["due_on", "deadline", "expires_on", "target_date"]
STAMPS = [
    ("created_at", "updated_at"),
    ("created", "modified"),
    ("date_added", "date_changed"),
    ("create_time", "update_time"),
    ("inserted_at", "last_edited"),
]
PEOPLE = ["Ada Quill", "Bram Otter", "Cleo Marsh", "Dev Rowan", "Edda Finch", "Farid Stone", "Gus Larch", "Hana Reed"]


def _words(text):
    return text.split()


ADJECTIVES = _words("""amber brisk coastal dusty eager frozen gentle hollow indigo jolly keen lunar mellow northern
    oaken polar quiet rustic silent tidal upper velvet woven young""")
NOUNS = _words("anchor beacon canyon delta ember falcon garden harbor island junction kettle lantern meadow orchard")
PROSE = _words("""awaiting budget confirmed drafted estimate follow growth handover invoice kickoff logistics monthly
    notice outline pending quarterly revised schedule transfer upgrade weekly""")
SETTINGS = {"color": ["red", "teal", "plum", "sand"], "owner": ["ops", "sales", "legal"], "zone": ["a1", "b2", "c3"]}


def plural(noun):
    return re.sub(r"(?<![aeiou])y$", "ie", noun) + "s"


def slug(text):
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def title(rng):
    return f"{rng.choice(ADJECTIVES).capitalize()} {rng.choice(NOUNS)}"


def sentence(rng):
    return " ".join(rng.sample(PROSE, rng.randint(3, 5))).capitalize() + "."


def day(rng):
    """A date well before or well after the recordings, which are made in June 2025."""
    return f"2025-{rng.choice([1, 2, 3, 4, 9, 10, 11, 12]):02}-{rng.randint(1, 28):02}"
