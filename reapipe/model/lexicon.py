"""The names that APIs give things by convention, each list with what its words usually mean.

A list made by `_stems` is matched against `normal(name)` or `stems(name)`, so case, separators and plurals do not
count. One made by `_exactly` is matched as it is spelt. A tuple is in order of preference.
"""

from reapipe.model.words import normal


def _stems(names: str) -> frozenset[str]:
    return frozenset(map(normal, names.split()))


def _exactly(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Keys and labels

IDS = ("id", "uid", "uuid", "guid", "pk")
"""A member that is beyond doubt an id."""
KEY_NAMES = ("id", "pk", "uid", "uuid", "guid", "gid", "sid", "oid", "objectid", "ref")
"""A key that the application generates."""
NATURAL_KEYS = ("key", "slug", "path", "code", "name", "username", "login", "sku", "handle", "number", "email")
"""A key that a person chooses."""
PATH_KEYS = _exactly(
    "id uid uuid guid gid pk key name slug login username handle code identifier number index iid path email alias "
    "ref sku sha hash hostname shortname symbol"
)
"""A member whose value can stand for its row in a path."""
ENTRY_KEYS = ("key", "id", "name")
"""What tells the items of a list apart when they are not rows."""
ROW_IDS = ("id", "uuid", "uid", "guid", "slug", "ID", "Id", "_id")
"""A member that identifies its row, however much its value looks like a secret."""
VALUE_LABELS = ("key", "name", "Key", "Name")
"""A member that names the `value` beside it."""
NUMBERS = _stems("number no num ref iid index sequence seq version name slug key code")
"""A member in which a number may name a row, where in others it is an amount."""
LABELS = ("title", "name", "subject", "displayname", "fullname", "summary", "label", "username", "login", "email")
"""The column that describes a row to a person."""
TITLES = ("title", "name", "subject", "label", "login", "username", "path")
"""What a sentence calls a row by."""
RECOGNISABLE = _exactly("name title slug email login username key code path subject label sku")
"""Members by which one row can be recognised under two ids."""

# Other columns

CREATED = _stems("created creation inserted added")
"""The time when a row was made."""
MODIFIED = _stems("updated modified edited changed update")
"""The time of a row's last change."""
CLOCKS = _exactly("at time date timestamp created updated modified ts mtime")
"""Any moment."""
DURATIONS = _exactly("time duration elapsed latency uptime")
"""How long something took."""
COUNTS = _stems("count total number num size length")
"""How many there are of something."""
VERSIONS = _stems("version revision rev seq sequence")
"""A number that only ever rises."""
LOCK_WORDS = "version revision rev etag lock"
"""The name of a value that a write must send back unchanged is like these, by `likeness`."""
SLUG_WORDS = "slug handle key"
"""So is the name of a text that was respelt to fit in a URL."""
POSITIONS = _stems("position rank sequence seq ordinal weight")
"""A row's place in an order that users arrange."""
FAR_REACHING = POSITIONS | _stems("default primary current main admin superuser")
"""A column whose value in one row may change other rows, or what somebody is allowed to do."""
STATES = _stems("status state stage type kind deleted archived active")
"""A column that decides what may be done with a row, or whether it is listed."""
CATEGORIES = _exactly("type kind object status state action event view mode format scope resource role sort")
"""A member that says what sort of thing a row is, and not which."""
ENUMERATIONS = _exactly("format kind level mode role stage state status type visibility")
"""A column that takes one of a few fixed values."""
STAGES = _exactly("stage state status visibility")
"""One of those, with so few values that a table's rows show them all."""
VOCABULARIES = _stems(
    "status state type kind role permission priority severity currency country language locale timezone plan unit"
)
"""A table that is a fixed list to choose from."""
REMOVED = _stems("deleted trashed removed archived discarded hidden")
"""The mark of a row that is kept but no longer listed."""
FORMER = _stems("old previous prev from before former")
"""The value that a column held before a change."""
OPTIONAL_TEXTS = _stems("description note summary slug")
"""Columns that every row may happen to fill, though no application insists on them."""
OMITTED_ENDINGS = ("", "at", "id", "on", "date", "time")
"""What a parameter may leave off a column's name, as `created` does for `created_at`."""

# People

PEOPLE = _stems(
    "contact reviewer approver manager user owner author assignee creator reporter member by person account"
)
"""A column that refers to a person, or a table of such rows."""
PERSON_NOUNS = _exactly("account agent author contact customer employee member owner person user")
"""A table whose rows are spoken of as people."""
SIGN_INS = ("login", "signin", "logon", "session", "auth", "token")
"""Part of the name of a route that signs a user in."""
SIGN_IN_NAMES = _stems("username user login email userName identifier identity account name")
"""A member that says who signs in."""
USER_CLAIMS = ("preferred_username", "username", "email", "sub")
"""A claim of a web token that says whose it is."""
USER_NAMES = ("username", "login", "handle", "email", "name")
"""What a user is called by."""
SELF = _stems("me self user currentUser current whoami profile account viewer myself session")
"""A route that shows the caller."""
PERSONAL = _stems("email login username")
"""Columns that only a person has."""

# What surrounds the rows in a body

WRAPPERS = _stems("data result item value record entry row edge node attributes payload response hit object list")
"""A member that holds rows, and does not say what they are."""
REQUEST_WRAPPERS = _stems("variable param input data")
"""A member that holds a request's arguments."""
FIELD_HOLDERS = _exactly("attributes fields properties")
"""A member that holds a row's own columns."""
ENVELOPES = _stems("meta metadata links pagination paging page pageInfo status error errors extensions")
"""A member that describes the answer, and holds no row."""
PAGE_FACTS = _stems("page total")
"""A member that describes a page of a list."""
ACKNOWLEDGEMENTS = _stems("ok success status message deleted")
"""A member that only says how a write went."""
SUCCESS_FLAGS = _exactly("ok success succeeded")
"""A member that is false when a call failed."""
RESULT_CODES = _stems(
    "code errcode errorCode errno ret retcode rc resultCode returnCode statusCode status state result"
)
"""A member beside the data that says how a call went."""
SUCCESS_CODES = _exactly("0 200 201 204 ok OK success SUCCESS")
"""What it says when the call succeeded."""
MESSAGES = ("msg", "message", "error", "reason", "description", "detail")
"""How the name of a member that says why a call failed ends."""
FAILED_STATUSES = ("error", "fail")
"""What the member `status` says when a call failed."""
ERROR_LISTS = _stems("errors userErrors")
"""A member that is filled when a call failed."""
ERROR_MEMBERS = _exactly("id code status type title name message detail description error reason path url key value")
"""A member that any error has, whichever field was at fault."""
ECHOES = _exactly("input value received rejectedValue given")
"""A member of an error that sends back what was at fault."""
DIGEST_HEADERS = _exactly("etag digest content-digest content-md5")
"""A header that holds a hash of the body."""

# Routes

CHECK_VERBS = _stems("validate preview")
"""A call that only says how a write would go."""
READ_VERBS = CHECK_VERBS | _stems(
    "get list filter paginate search query find fetch read count lookup show view describe browse retrieve info exists "
    "detail"
)
"""A call that changes nothing."""
READ_ACTIONS = _stems("load all index")
"""An action that may be a read, beside others at one URL."""
CREATE_VERBS = _stems("create add new insert register send copy clone duplicate")
"""A call that makes a row."""
UPDATE_VERBS = _stems("update edit modify set patch change rename move put save upsert write")
"""A call that changes a row."""
DELETE_VERBS = _stems("delete remove destroy del drop purge trash erase revoke")
"""A call that removes a row."""
CLEAR_VERBS = _stems("clear empty prune truncate")
"""A call that removes many rows."""
VERBS = CLEAR_VERBS | READ_VERBS | CREATE_VERBS | UPDATE_VERBS | DELETE_VERBS
"""A verb that tells what a call does to rows."""
DEEDS = (VERBS - READ_VERBS) | _stems(
    "accept activate approve archive cancel confirm deactivate disable enable execute flush generate invite kill mark "
    "logout publish refresh reload reset restart restore run shutdown signout start stop subscribe sync toggle trigger "
    "unsubscribe"
)
"""A verb that makes even a GET likely to change something."""
REPLACING_VERBS = _stems("put save write")
"""An update that resets what it does not send."""
MOVES = _stems("move top bottom front back pin bump reorder promote")
"""A call that gives a row another place in its list."""
ROUTE_VERBS = _exactly(
    "get list search query find lookup count create add new update edit set put patch save delete remove destroy "
    "restore rename move copy clone merge import export upload download bulk batch check validate verify refresh "
    "reset sync enable disable activate deactivate start stop cancel mark toggle clear purge flush login logout "
    "register autocomplete suggest aggregate swap reorder by show info describe"
)
"""A segment that names an action, where an id could also stand."""
ROUTE_VIEWS = _exactly("me self my mine current all latest recent stats statistics summary counters schema meta")
"""A segment that names a view, where an id could also stand."""
SEARCH_ROUTES = _exactly("search _search query")
"""A segment that marks a POST as a read."""
ACTION_PARAMETERS = _stems("action act op operation cmd command do func function method procedure")
"""A parameter that says what a call does, where one URL serves many."""
TENANTS = _stems(
    "tenant org organization organisation workspace account company team project site store shop space customer realm "
    "namespace"
)
"""A header that says whose rows a call is about."""
LOCALES = _stems("locale lang language culture")
"""A header that chooses the language of an answer."""
LANGUAGES = _exactly(
    "ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv ms nb nl no pl pt ro ru sk sl sr sv ta th "
    "tr uk ur vi zh"
)
"""A segment that starts with one of these may be a locale."""
FILLERS = _stems("api rest v admin by all json")
"""Words of a route that say nothing of its subject."""

# Parameters of a list

LIMITS = _stems(
    "limit perPage pageSize size maxResults count take first top max pageLimit rows hitsPerPage maxItems n "
    "itemsPerPage num per"
)
"""How many rows a page has."""
OFFSETS = _stems("offset start skip startAt from startIndex")
"""How many rows to pass over."""
PAGES = _stems("page pageNumber pageNo p pageIndex pageNum number")
"""The number of a page."""
PAGING = LIMITS | OFFSETS | PAGES
"""Any number that may select a page."""
SURELY_PAGING = _stems("page offset skip")
"""A position in a list that cannot be a filter."""
CURSORS = _stems("cursor token after next marker continuation bookmark")
"""A token that says where the next page starts."""
ORDERS = _stems("sort order ordering sorting orderby sortby")
"""What to sort by."""
ORDER_QUALIFIERS = _stems("by field key column type param")
"""What may follow a word of `ORDERS` and leave its meaning, as in `sort_field`."""
SHORT_ORDERS = _stems("by o s")
"""What to sort by, if its values name columns."""
DIRECTIONS = _stems("direction dir order asc ascending desc descending reverse")
"""Which way to sort."""
SEARCHES = _stems("q query search term keyword text s searchTerm")
"""A text to look for in several columns."""
FILTERS = _stems("filter where query q selector criteria")
"""A whole filter in one parameter."""
QUERY_CLAUSES = _stems("limit offset skip page sort orderby where")
"""Members that show an object to be a whole query, and not only its filter."""
EXPANSIONS = _stems("include expand embed embedded with populate relations")
"""Which related rows to show."""
SELECTIONS = EXPANSIONS | _stems("fields select columns attributes only projection")
"""Which members to show."""
EXCLUSIONS = _stems("exclude omit without")
"""What to leave out."""
PRESENTATIONS = _stems("format formats lang language locale timezone tz pretty render context depth")
"""How to show the rows, and not which."""
BOUNDS = {"start": "gte", "begin": "gte", "newer": "gt", "end": "lte", "older": "lt"}
"""One end of a range, with the comparison that it asks for."""
BOUND_PAIRS = (("min", "max"), ("gte", "lte"), ("gt", "lt"), ("from", "to"), ("after", "before"), ("since", "until"))
"""The two ends of a range. An API that takes one usually takes the other."""

# Members of a filter in JSON

FILTER_WRAPPERS = _exactly("variables params input filter filters where q")
"""A member on the way to a filter's fields, and no part of their names."""
FIELD_MEMBERS = ("field", "column", "col", "columnName", "key", "property", "attribute", "name")
"""A member that names the field to test."""
OPERATOR_MEMBERS = ("op", "opr", "operator", "comparator", "condition")
"""A member that names the test."""
EXPRESSION_MEMBERS = _exactly("filter where criteria")
"""A member that holds a whole filter."""
TYPE_TAGS = _exactly("__type $oid $date")
"""A member that shows its object to be one typed value."""
TEST_HOLDERS = ("match", "range")
"""A member that only holds a field's tests, as in `{"key": "n", "range": {"gt": 2}}`."""

# Values of parameters

YES = ("true", "1", "yes")
"""A flag that is set."""
NO = ("false", "0", "no")
"""A flag that is not set."""
EVERYTHING = ("all", "any", "*")
"""A filter that is turned off."""
DIRECTION_VALUES = ("asc", "desc")
"""The two ways to sort."""
VALUE_FAMILIES = ({"asc", "desc"}, {"ASC", "DESC"}, {"true", "false"}, {"open", "closed", "all"})
"""Values that go together. A parameter that takes one usually takes the others."""

# Names as a task says them

ACTION_VERBS = _exactly(
    "activate approve archive cancel close complete deactivate delete disable enable hide lock mute pause pin publish "
    "reject reopen resolve restore resume start stop suspend trash unarchive unlock unmute unpin unpublish"
)
"""A route's verb that a person would also use for what is done to a row."""
REMOVING_VERBS = _exactly("delete trash")
"""An action after which the row is gone."""
MAKING_VERBS = _exactly("invite register schedule send submit upload")
"""A route's verb that a person would say in place of `create`."""
COPYING_VERBS = _exactly("copy duplicate clone")
"""A route's verb for making one row from another."""
UNSPOKEN = _exactly("password secret token hash id uuid uid guid url uri link fingerprint humanized gmt utc")
"""A column that a person would not ask about, or choose rows by."""
UNSPOKEN_HOLDERS = _exactly("attributes data embedded expand fields info properties raw rendered")
"""A step of a column's name that a sentence leaves out."""
NAMED_ENTRIES = _exactly("annotations labels options params parameters settings tags")
"""An object whose members are each one of these, so that `labels.team` is the team label."""
SPOKEN_AS = {
    "to": "recipients", "from": "sender", "due": "due date", "created": "creation time", "updated": "update time",
    "created by": "creator", "updated by": "last editor", "changed by": "last editor", "modified by": "last editor",
    "assigned to": "assignee", "firstname": "first name", "lastname": "last name", "descr": "description",
    "desc": "description", "mail": "email address", "email": "email address",
}  # fmt: skip
"""A column whose name is no noun, with the noun that a sentence uses."""
EVENTS = {
    "created": "creation", "creation": "creation", "updated": "update", "due": "due", "start": "start",
    "starts": "start", "started": "start", "end": "end", "ends": "end", "ended": "end", "published": "publication",
    "closed": "closing", "expires": "expiry", "completed": "completion",
}  # fmt: skip
"""What a column such as `starts_at` is the time of."""
BUILT_IN = _stems("builtin system internal default readonly protected locked managed managedExternally")
"""A flag for a row that the application may not let a client change."""
TEXTS = _exactly("body comment content message note summary text")
"""A label that a sentence may quote for its row, though it is no title."""
RENAMED = _exactly("name title label path")
"""A label whose change is called renaming."""
CALLED = {"name": "named", "title": "titled"}
"""A label, with the word that introduces it for a new row."""
REMARKS = _exactly("comment note reply review")
"""A row that is said to be on its parent."""
SNAPSHOTS = _exactly("version checkpoint")
"""A row that is said to be of its parent."""
