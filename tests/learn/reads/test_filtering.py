import json

import pytest

from tests.support.lists import TASKS, USERS, Asked, ids, keep


def equal(field):
    return lambda row, value: str(row[field]).lower() == str(value).lower()


def tasks(*queries):
    return [f"/api/tasks?{query}" for query in queries]


def test_fields_references_and_ranges_under_names_of_their_own(copy_of):
    def app(asked):
        return keep(
            asked,
            state=equal("status"),
            by=lambda row, login: row["owner"]["login"] == login,
            at_least=lambda row, least: row["minutes"] >= int(least),
            since=lambda row, moment: row["updated_at"] >= moment,
        )

    recorded = tasks("", "state=open", "state=done", "by=ada", "at_least=45", "since=2025-05-06T00:00:00Z")
    copy_of(app, recorded).agrees_on(*tasks("state=late", "by=chen&at_least=60", "since=2025-05-11T00:00:00Z", "by=x"))


def test_lookups_with_double_underscores_carry_over_to_other_fields(copy_of):
    def app(asked):
        return keep(
            asked,
            title__icontains=lambda row, part: part.lower() in row["title"].lower(),
            notes__icontains=lambda row, part: part.lower() in row["notes"].lower(),
            minutes__gte=lambda row, least: row["minutes"] >= int(least),
            minutes__lte=lambda row, most: row["minutes"] <= int(most),
            status__in=lambda row, states: row["status"] in states.split(","),
            owner__id=lambda row, key: row["owner"]["id"] == int(key),
        )

    copy = copy_of(app, tasks("", "title__icontains=THE", "minutes__gte=40", "status__in=done,late", "owner__id=21"))
    copy.agrees_on(*tasks("notes__icontains=peas", "minutes__lte=20", "status__in=open,late&owner__id=23"))
    assert {"minutes__lte", "notes__icontains"} <= copy.arguments()


def test_a_repeated_parameter_means_any_or_all_as_recorded(copy_of):
    def app(asked):
        return keep(
            asked,
            status=lambda row, _: row["status"] in asked.each("status"),
            tag=lambda row, _: set(asked.each("tag")) <= set(row["tags"]),
        )

    recorded = tasks("", "status=done&status=late", "tag=garden&tag=shop", "tag=repair")
    copy_of(app, recorded).agrees_on(*tasks("status=open&status=done", "tag=repair&tag=daily", "tag=kitchen"))


def test_words_that_stand_for_conditions(copy_of):
    meanings = {"*": lambda row: True, "open": lambda row: row["status"] != "done"}
    meanings["closed"] = lambda row: row["status"] == "done"

    def app(asked):
        rows = filter(meanings[asked.get("status_id", "open")], TASKS)
        return {"tasks": keep(asked, list(rows), owner_id=lambda row, key: row["owner"]["id"] == int(key))}

    copy = copy_of(app, tasks("", "status_id=*", "status_id=closed", "status_id=open", "owner_id=21"))
    copy.agrees_on(*tasks("owner_id=22", "owner_id=22&status_id=*", "owner_id=21&status_id=closed"))


def test_a_flag_lifts_a_default_filter(copy_of):
    def app(asked):
        rows = [row for row in TASKS if asked.get("include_done") == "true" or row["status"] != "done"]
        return keep(asked, rows, tag=lambda row, tag: tag in row["tags"])

    copy = copy_of(app, tasks("", "include_done=true", "tag=garden"))
    copy.agrees_on(*tasks("include_done=false", "tag=shop", "tag=shop&include_done=true"))


def test_a_list_of_ones_own_rows(copy_of):
    def app(asked):
        return keep(
            asked,
            [row for row in TASKS if "mine" not in asked.path or row["owner"] == USERS[1]],
            status=equal("status"),
        )

    copy_of(app, ["/api/tasks", "/api/mine", "/api/tasks?status=open"]).agrees_on("/api/mine?status=done")


@pytest.mark.parametrize("words_apart", [False, True])
def test_search_over_several_fields(copy_of, words_apart):
    def finds(row, query):
        parts = query.lower().split() if words_apart else [query.lower()]
        return all(part in row["title"].lower() or part in row["notes"].lower() for part in parts)

    copy = copy_of(lambda asked: keep(asked, q=finds), tasks("", "q=fence", "q=the gate", "q=gate the"))
    copy.agrees_on(*tasks("q=PEAS", "q=tin", "q=peas the", "q=walrus"))


def test_a_filter_in_the_path(copy_of):
    def app(asked):
        return [row for row in TASKS if asked.path == "/api/tasks" or asked.path.split("/")[3] == str(row["due"])]

    days = [f"/api/days/{row['due']}/tasks" for row in TASKS if row["due"]]
    copy_of(app, ["/api/tasks", *days[:2]]).agrees_on(days[4], "/api/days/2020-01-01/tasks")


def test_a_day_takes_in_its_clocks(copy_of):
    def app(asked):
        return keep(
            asked,
            date=lambda row, day: row["created_at"][:10] == day,
            created_to=lambda row, day: row["created_at"][:10] <= day,
        )

    copy_of(app, tasks("", "date=2025-03-05", "created_to=2025-03-08")).agrees_on(
        *tasks("date=2025-03-11", "created_to=2025-03-13")
    )


def test_a_parameter_that_is_not_explained_is_left_to_the_recordings(copy_of):
    def app(asked):
        return keep(asked, view=lambda row, view: row["id"] * len(view) % 5 in (1, 2))

    copy = copy_of(app, tasks("", "view=inbox1", "view=someday"))
    answer = copy.ask("/api/tasks?view=someday")
    assert (answer.source, ids(answer.response.body.value)) == ("recording", [1, 3, 6, 8, 11, 13])
    copy.agrees_on("/api/tasks")


@pytest.mark.parametrize("query", ["title=Bake bread", "colour=red", "scope=team"])
def test_what_the_capture_gives_no_ground_for_is_refused(copy_of, query):
    answer = copy_of(lambda asked: TASKS, tasks("", "scope=personal")).ask(f"/api/tasks?{query}")
    assert (answer.source, answer.reason) == ("refused", "unknown-filter")


def test_a_parameter_that_never_mattered_is_ignored(copy_of):
    copy_of(lambda asked: TASKS, tasks("format=json&depth=200", "depth=300")).agrees_on("/api/tasks?depth=1")


LONG_AND_OPEN = [3, 7, 9, 13]
DONE_OR_SHORT = [2, 4, 6, 10]
OWNED_BY_BRAM = [2, 6, 8, 11]

# Each syntax spells: status is late; minutes > 40 and status is open; status is done or minutes < 12; owner is bram.
SYNTAXES = {
    "colons": (
        "filter=status:late",
        "filter=minutes:>40%2Bstatus:open",
        "filter=status:done,minutes:<12",
        "filter=owner.login:bram",
    ),
    "code": (
        "filter=(status='late')",
        "filter=(minutes>40 %26%26 status='open')",
        "filter=status='done' || minutes<12",
        "filter=owner.login='bram'",
    ),
    "search engine": (
        "filter_by=status:=late",
        "filter_by=minutes:[41..500] %26%26 status:=open",
        "filter_by=status:[done] || minutes:<12",
        "filter_by=owner.login:=bram",
    ),
    "odata": (
        "$filter=status eq 'late'",
        "$filter=minutes gt 40 and status eq 'open'",
        "$filter=status eq 'done' or minutes lt 12",
        "$filter=contains(owner.login,'bra')",
    ),
    "prefixed values": (
        "status=eq.late&minutes=gt.0",
        "minutes=gt.40&status=not.in.(done,late)",
        "or=(status.eq.done,minutes.lt.12)",
        "owner.login=like.br*",
    ),
    "brackets": (
        "filter[status][_eq]=late",
        "filter[minutes][_gt]=40&filter[status][_eq]=open",
        "filter[_or][0][status][_eq]=done&filter[_or][1][minutes][_lt]=12",
        "filter[owner][login][_eq]=bram",
    ),
    "json": (
        'where={"status":"late"}',
        'where={"minutes":{"$gt":40},"status":"open"}',
        'where={"$or":[{"status":"done"},{"minutes":{"$lt":12}}]}',
        'where={"owner":{"login":"bram"}}',
    ),
    "triples": (
        'filters=[["status","=","late"]]',
        'filters=[["minutes",">",40],["status","=","open"]]',
        'filters={"or":[["status","=","done"],["minutes","<",12]]}',
        'filters=[["owner.login","like","b%25"]]',
    ),
    "tuples": (
        "where=(status,eq,late)",
        "where=(minutes,gt,40)~and(status,eq,open)",
        "where=(status,eq,done)~or(minutes,lt,12)",
        "where=(owner.login,like,bram)",
    ),
}


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_one_recorded_expression_teaches_its_whole_syntax(copy_of, syntax):
    calls = tasks(*SYNTAXES[syntax])
    found = dict(
        zip((Asked(call).url for call in calls), ([4, 8, 12], LONG_AND_OPEN, DONE_OR_SHORT, OWNED_BY_BRAM), strict=True)
    )

    def app(asked):
        return {"items": [row for row in TASKS if row["id"] in found.get(asked.url, [row["id"]])]}

    copy_of(app, ["/api/tasks", *calls[:2]]).agrees_on(*calls[2:])


def test_qualifiers_sigils_and_words_in_a_search_box(copy_of):
    def passes(row, word):
        if word.startswith("-"):
            return not passes(row, word[1:])
        if word.startswith("is:"):
            return row["starred"] if word == "is:starred" else row["status"] == word[3:]
        return word[1:] in row["tags"] if word.startswith("#") else word in row["title"].lower()

    def app(asked):
        return keep(asked, q=lambda row, query: all(passes(row, word) for word in query.split()))

    copy = copy_of(app, tasks("", "q=is:open", "q=is:starred", "q=%23garden", "q=fence"))
    copy.agrees_on(*tasks("q=is:late", "q=%23repair the", "q=-is:starred %23kitchen"))


def test_filters_nested_in_a_posted_body(copy_of):
    def app(asked):
        sought = asked.get("tasks", {})
        states, part = sought.get("status", {}).get("any_"), sought.get("title", {}).get("like_", "")
        return [row for row in TASKS if row["status"] in (states or [row["status"]]) and part in row["title"]]

    def call(**sought):
        return "/api/tasks/filter", {"tasks": sought}

    copy = copy_of(app, [call(), call(status={"any_": ["done"]}), call(title={"like_": "the"})])
    copy.agrees_on(call(status={"any_": ["late", "done"]}), call(status={"any_": ["open"]}, title={"like_": "ee"}))


def test_conditions_spelt_out_in_members(copy_of):
    def passes(row, condition):
        value = row[condition["key"]]
        return value >= condition["range"]["gte"] if "range" in condition else value == condition["match"]["value"]

    def app(asked):
        must, must_not = (asked.get("filter", {}).get(name, []) for name in ("must", "must_not"))
        return [r for r in TASKS if all(passes(r, c) for c in must) and not any(passes(r, c) for c in must_not)]

    def call(**filter):
        return "/api/tasks/scroll", {"filter": filter}

    done, long = {"key": "status", "match": {"value": "done"}}, {"key": "minutes", "range": {"gte": 40}}
    copy_of(app, [call(), call(must=[done])]).agrees_on(call(must=[long], must_not=[done]))


@pytest.mark.parametrize(
    "broken", ["status='open", "(minutes>3", "minutes>3 and", '{"status":', "colour='red'", "status~~~"]
)
def test_an_expression_that_cannot_be_read_is_refused(copy_of, broken):
    def app(asked):
        return keep(asked, filter=lambda row, spelt: row["status"] == json.loads(spelt.partition("=")[2]))

    copy = copy_of(app, tasks("", 'filter=status="done"'))
    assert copy.ask(f"/api/tasks?filter={broken}").source == "refused"


def test_a_row_that_only_shows_inside_others_stays_out_of_its_list(copy_of):
    def app(asked):
        return keep(asked, USERS[1:], login=equal("login")) if "users" in asked.path else TASKS

    copy = copy_of(app, ["/api/tasks", "/api/users", "/api/users?login=bram"])
    copy.agrees_on("/api/users", "/api/users?login=chen", "/api/users?login=ada")
    assert "why the list leaves out 21" in copy.environment.coverage["get_users"].unexplained


def test_a_qualifier_that_was_never_seen_is_refused(copy_of):
    def app(asked):
        return keep(asked, q=lambda row, query: row["starred"] == (query == "is:favourite"))

    assert copy_of(app, tasks("", "q=is:favourite", "q=is:plain")).ask("/api/tasks?q=is:muted").source == "refused"


def test_a_search_that_was_only_sent_empty_or_to_another_list(copy_of):
    def app(asked):
        rows, field = (USERS, "login") if "users" in asked.path else (TASKS, "title")
        return keep(asked, rows, search=lambda row, part: part in row[field])

    copy_of(app, ["/api/tasks?search="]).agrees_on("/api/tasks?search=bread")
    copy_of(app, ["/api/tasks", "/api/users", "/api/tasks?search=the"]).agrees_on("/api/users?search=ra")


def test_pages_that_were_cut_still_show_what_was_passed_over(copy_of):
    def app(asked):
        rows = TASKS if "export" in asked.path else [row for row in TASKS if row["status"] != "done"]
        return keep(asked, rows, kw=lambda row, part: part in row["notes"])[: asked.number("limit")]

    copy = copy_of(app, ["/api/export", *tasks("limit=6", "limit=3&kw=the")])
    copy.agrees_on(*tasks("limit=9", "limit=5&kw=peas"))
