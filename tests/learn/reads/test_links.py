"""Links that are relative and unescaped, keep their parameters in an order of their own, and leave out defaults."""

from tests.support.lists import TASKS, USERS, keep

DEFAULT_SIZE, GREATEST_SIZE = 25, 50


def app(asked):
    noun, page = asked.path.rpartition("/")[2], asked.number("page", 1)
    size = min(asked.number("max_results", DEFAULT_SIZE), GREATEST_SIZE)
    rows = keep(asked, USERS if noun == "users" else TASKS, q=lambda row, q: q in row.get("title", row.get("login")))

    def link(number):
        kept = {"q": asked.get("q"), "max_results": size != DEFAULT_SIZE and size, "page": number > 1 and number}
        query = "&".join(f"{name}={value}" for name, value in kept.items() if value)
        return {"href": noun + "?" * bool(query) + query}

    links = {"self": link(page)} | ({"next": link(page + 1)} if page * size < len(rows) else {})
    meta = {"page": page, "max_results": size, "total": len(rows)}
    return {"items": rows[(page - 1) * size :][:size], "links": links, "meta": meta}


RECORDED = [
    "/api/users",
    "/api/users?q=a",
    "/api/tasks",
    "/api/tasks?q=the gate",
    "/api/tasks?page=2&max_results=4",
    "/api/tasks?max_results=2&q=the",
    "/api/tasks?max_results=1000",
]


def test_a_link_repeats_the_query_in_the_applications_spelling(copy_of):
    copy_of(app, RECORDED).agrees_on("/api/tasks?q=a shelf", "/api/tasks?page=2&max_results=3&q=the")


def test_a_list_has_the_links_that_only_another_showed(copy_of):
    copy_of(app, RECORDED).agrees_on("/api/users?max_results=1", "/api/users?max_results=1&page=2")


def test_the_greatest_limit_is_read_from_the_answer(copy_of):
    copy_of(app, RECORDED).agrees_on("/api/tasks?max_results=70", "/api/tasks?max_results=40")


def titled(asked):
    page, size = asked.number("page", 1), asked.number("max_results", DEFAULT_SIZE)
    rows = [row | {"href": f"tasks/{row['id']}"} for row in keep(asked, TASKS, q=lambda row, q: q in row["title"])]
    is_shown = {"prev": page > 1, "next": page * size < len(rows)}
    links = {name: f"Go to {name}" for name in is_shown if is_shown[name]}
    return {"items": rows[(page - 1) * size :][:size], "kind": "tasks", "links": links, "total": len(rows)}


MIDDLE = ["/api/tasks", "/api/tasks?q=the", "/api/tasks?page=2&max_results=2"]


def test_a_link_back_is_on_the_later_pages_though_only_a_middle_one_was_recorded(copy_of):
    copy_of(titled, MIDDLE).agrees_on("/api/tasks?page=1&max_results=2")


def test_an_empty_page_keeps_the_word_that_every_page_had(copy_of):
    copy_of(titled, MIDDLE).agrees_on("/api/tasks?q=submarine")
