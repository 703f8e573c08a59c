import hashlib
import json
import re

from tests.support.lists import TASKS, keep, ordered


def where(**tests):
    return f"/api/tasks?where={json.dumps(tests)}"


def test_a_filter_on_a_flag_is_not_taken_for_an_order(copy_of):
    def app(asked):
        wanted = json.loads(asked.get("where", "{}"))
        return [row for row in TASKS if wanted.items() <= row.items()]

    copy_of(app, ["/api/tasks", where(starred=True)]).agrees_on(where(starred=False), where(status="late"))


def test_patterns_with_anchors(copy_of):
    def app(asked):
        return keep(asked, where=lambda row, sent: re.search(json.loads(sent)["title"]["$regex"], row["title"]))

    copy = copy_of(app, ["/api/tasks", where(title={"$regex": "^O"})])
    copy.agrees_on(*(where(title={"$regex": pattern}) for pattern in ("the", "s$", "^B.*d$", "gate|lawn", "p.int")))
    assert copy.ask(where(title={"$regex": "^[A-F]"})).reason == "unreadable-filter"


def test_a_value_that_is_tagged_with_its_type(copy_of):
    def since(day):
        return where(created_at={"$gte": {"__type": "Date", "iso": f"2025-03-{day}T00:00:00Z"}})

    def app(asked):
        return keep(asked, where=lambda row, sent: row["created_at"] >= json.loads(sent)["created_at"]["$gte"]["iso"])

    copy_of(app, ["/api/tasks", where(created_at={"$gte": {"__type": "Date", "iso": "2025"}})]).agrees_on(since(12))


def test_a_range_of_keys(copy_of):
    def app(asked):
        rows = ordered([{"key": row["title"].lower(), "notes": row["notes"]} for row in TASKS], "key")
        return [row for row in rows if asked.get("startkey", "") <= row["key"] <= asked.get("endkey", "z")]

    copy = copy_of(app, ["/api/tasks", "/api/tasks?startkey=m", "/api/tasks?endkey=g"])
    copy.agrees_on("/api/tasks?startkey=d&endkey=p")


def test_a_digest_that_nothing_explains_is_left_out(copy_of):
    def app(asked):
        rows = keep(asked, status=lambda row, status: row["status"] == status)
        body = json.dumps(rows).encode()
        return rows, {"etag": f'W/"{len(body):x}-{hashlib.sha1(body).hexdigest()}"', "x-total-count": len(rows)}

    copy = copy_of(app, ["/api/tasks", "/api/tasks", *(f"/api/tasks?status={s}" for s in ("done", "open", "done"))])
    headers = dict(copy.ask("/api/tasks?status=late").response.headers)
    assert (headers.get("etag"), headers["x-total-count"]) == (None, "3")


def test_any_value_of_a_parameter_lifts_the_default_that_one_of_its_words_overrules(copy_of):
    rows = [row | {"stage": 1 + 5 * row["starred"] + row["id"] % 2 * 10} for row in TASKS]
    words = {"plain": lambda row: not row["starred"], "starred": lambda row: row["starred"], "*": lambda row: True}

    def app(asked):
        stage = asked.get("stage", "plain")
        return list(filter(words.get(stage, lambda row: str(row["stage"]) == stage), rows))

    copy = copy_of(app, ["/api/tasks", *(f"/api/tasks?stage={stage}" for stage in ("*", "starred", 11))])
    copy.agrees_on("/api/tasks", "/api/tasks?stage=1", "/api/tasks?stage=6")


def test_an_expansion_is_not_put_down_to_the_limit_that_came_with_it(copy_of):
    def app(asked):
        hidden = () if "include" in asked else ("owner",)
        rows = [{name: row[name] for name in row if name not in hidden} for row in TASKS[::-1]]
        return rows[: asked.number("limit")]

    copy = copy_of(app, ["/api/tasks", "/api/tasks?limit=5", "/api/tasks?include=owner&limit=3"])
    copy.agrees_on("/api/tasks?limit=3", "/api/tasks?include=owner&limit=2")


def test_a_flag_that_hides_rows_whose_count_is_zero(copy_of):
    rows = [{"id": row["id"], "title": row["title"], "count": row["minutes"] // 20} for row in TASKS]

    def app(asked):
        return keep(asked, rows, hide_empty=lambda row, flag: row["count"] or flag == "false")

    copy_of(app, ["/api/tags", "/api/tags?hide_empty=true"]).agrees_on(
        "/api/tags?hide_empty=1", "/api/tags?hide_empty=true"
    )


def test_a_report_for_one_month_is_not_passed_off_as_the_state_of_another(copy_of):
    copy = copy_of(lambda asked: {"weather": "mild", "outlook": "dry"}, ["/api/report?month=march"])
    answer = copy.ask("/api/report?month=june")
    assert (answer.source, answer.reason, answer.exact) == ("recording", "query-varies", False)
