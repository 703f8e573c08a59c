"""A recording of several users, each with a token of its own."""

import base64
import json

import pytest

import reapipe
from reapipe.refusal import Refusal
from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.support.ruled import write_rules

PEOPLE = [{"id": 1, "login": "ada"}, {"id": 2, "login": "bo"}, {"id": 3, "login": "root"}]
TOKENS = {"ada": "k3Jd82mQpX0vTz7LwYb1", "bo": "Zq91LmXc40RtB7vNs2Ke", "root": "Hy65TgbN12ePoW8aCx3U"}
DENIED = {"message": "Forbidden"}


class Wiki:
    """Everyone reads every page. Its author or root may edit it, only root deletes, and drafts are private."""

    def __init__(self, credentials):
        self.credentials, self.entries = credentials, []
        titles = ["Ferns", "Moss", "Lichen", "Oaks", "Reeds", "Ivy", "Gorse"]
        self.pages = {n: {"id": n, "title": t, "author": PEOPLE[n % 2]} for n, t in enumerate(titles, 11)}
        self.drafts = {"ada": [{"id": 71, "text": "on bees"}, {"id": 72, "text": "on ants"}], "root": []}
        self.drafts["bo"] = [{"id": 73, "text": "on owls"}, {"id": 74, "text": "on bats"}]

    def __call__(self, user, method, path, sent=None):
        status, answer = self.answer(next(one for one in PEOPLE if one["login"] == user), method, path, sent)
        answer = json.loads(json.dumps(answer))
        self.entries.append(
            entry(method, path, answer, sent=sent, status=status, request_headers=self.credentials(user))
        )

    def answer(self, user, method, path, sent):
        name = user["login"]
        match method, path.split("/")[2:]:
            case "GET", ["me"]:
                return 200, user
            case "GET", ["people"]:
                return 200, PEOPLE
            case "GET", ["drafts"]:
                return 200, self.drafts[name]
            case "POST", ["drafts"]:
                self.drafts[name].append({"id": 71 + sum(map(len, self.drafts.values())), **sent})
                return 201, self.drafts[name][-1]
            case "GET", ["pages"]:
                return 200, list(self.pages.values())
            case "POST", ["pages"]:
                page = self.pages[max(self.pages) + 1] = {"id": max(self.pages) + 1, **sent, "author": user}
                return 201, page
        if (page := self.pages.get(int(path.rpartition("/")[2]))) is None:
            return 404, {"message": "No such page"}
        if method != "GET" and name != "root" and (method == "DELETE" or page["author"] != user):
            return 403, DENIED
        if method == "DELETE":
            del self.pages[page["id"]]
            return 204, None
        page.update(sent or {})
        return 200, page


def recorded(credentials):
    wiki = Wiki(credentials)
    for user in TOKENS:
        for path in ("me", "people", "pages", "drafts", "pages/11", "pages/12", "pages/99"):
            wiki(user, "GET", f"/api/{path}")
    for user, own, others, word in (("ada", 12, 13, "Red"), ("bo", 11, 14, "Blue"), ("ada", 14, 15, "Green")):
        wiki(user, "POST", "/api/pages", {"title": f"{word} algae"})
        wiki(user, "PATCH", f"/api/pages/{own}", {"title": f"{word} moss"})
        wiki(user, "PATCH", f"/api/pages/{others}", {"title": "Mine now"})
        wiki(user, "DELETE", f"/api/pages/{own}")
        wiki(user, "POST", "/api/drafts", {"text": f"on {word.lower()} things"})
        wiki(user, "GET", "/api/drafts")
        wiki(user, "GET", "/api/pages")
    for edited, deleted in ((13, 17), (12, 11)):
        wiki("root", "PATCH", f"/api/pages/{edited}", {"title": f"Checked {edited}"})
        wiki("root", "DELETE", f"/api/pages/{deleted}")
        wiki("root", "GET", "/api/pages")
    return wiki.entries


def basic(user):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{TOKENS[user]}".encode()).decode()}


CREDENTIALS = {
    "bearer": lambda user: {"Authorization": f"Bearer {TOKENS[user]}"},
    "cookie": lambda user: {"Cookie": f"theme=dark; wiki_session={TOKENS[user]}"},
    "basic": basic,
}


@pytest.fixture(scope="module", params=CREDENTIALS)
def wiki(request, tmp_path_factory):
    return Copy(tmp_path_factory.mktemp("wiki"), *recorded(CREDENTIALS[request.param]))


def as_user(wiki, user, method, path, sent=None):
    return wiki.http.request(method, path, json=sent, headers={"Reapipe-User": user})


def test_the_users_are_named_and_their_credentials_are_gone(wiki):
    assert wiki.environment.users == ("ada", "bo", "root")
    stored = b"".join(path.read_bytes() for path in (wiki.har.parent / "cache").rglob("*") if path.is_file())
    assert b"The calls were made by 3 users" in stored
    assert not [token for token in TOKENS.values() if token.encode() in stored]


def test_each_user_sees_what_is_its_own(wiki):
    wiki.episode.reset()
    assert [as_user(wiki, user, "GET", "/api/me").json() for user in TOKENS] == PEOPLE
    as_user(wiki, "bo", "POST", "/api/drafts", {"text": "on eels"})
    drafts = {user: [row["text"] for row in as_user(wiki, user, "GET", "/api/drafts").json()] for user in TOKENS}
    assert drafts == {"ada": ["on bees", "on ants"], "bo": ["on owls", "on bats", "on eels"], "root": []}


def test_a_rule_knows_who_asks(wiki, tmp_path):
    rule = """
    @rules.route("GET /api/greeting")
    def greeting(call, state):
        return {"hello": call.user}
    """
    environment = reapipe.load(wiki.har, rules=write_rules(tmp_path, rule), cache=wiki.har.parent / "cache")
    assert [environment.start(user=user).call("greeting").body["hello"] for user in TOKENS] == list(TOKENS)


def test_a_new_row_is_its_makers_and_only_they_and_root_may_edit_it(wiki):
    wiki.episode.reset()
    page = as_user(wiki, "bo", "POST", "/api/pages", {"title": "Kelp"}).json()
    assert page == {"id": 18, "title": "Kelp", "author": PEOPLE[1]}
    edits = {user: as_user(wiki, user, "PATCH", "/api/pages/18", {"title": "Wrack"}) for user in TOKENS}
    assert {user: edit.status_code for user, edit in edits.items()} == {"ada": 403, "bo": 200, "root": 200}
    assert edits["ada"].json() == DENIED and all(map(is_sure, edits.values()))
    assert as_user(wiki, "ada", "GET", "/api/pages/18").json()["title"] == "Wrack"


def test_a_tool_that_always_refused_a_user_goes_on_doing_so(wiki):
    wiki.episode.reset()
    assert [as_user(wiki, user, "DELETE", "/api/pages/16").status_code for user in TOKENS] == [403, 403, 204]


def test_an_episode_acts_as_the_user_that_it_chose_and_its_tools_cannot_choose(wiki, tmp_path):
    episode = wiki.environment.start(user="bo")
    assert episode.call("get_me").body == PEOPLE[1]
    assert episode.call("patch_pages_by_id", {"id": 12, "body": {"title": "Mine"}}).status == 403
    assert episode.call("get_me", {"reapipe-user": "root"}).is_error
    episode.snapshot().save(tmp_path / "saved.json")
    resumed = wiki.environment.resume(tmp_path / "saved.json")
    resumed.reset()
    assert resumed.fork().call("get_me").body == PEOPLE[1]
    assert wiki.environment.start().call("get_me").body == PEOPLE[0]


def test_a_request_that_names_no_user_is_doubted_where_that_matters(wiki):
    wiki.episode.reset()
    assert [is_sure(wiki.http.get(path)) for path in ("/api/drafts", "/api/pages")] == [False, True]
    assert wiki.episode.call("get_drafts").doubts == ()


def test_a_stranger_is_refused(wiki):
    with pytest.raises(Refusal, match="Its users are: ada, bo, root"):
        wiki.environment.start(user="eve")
    assert as_user(wiki, "eve", "GET", "/api/pages").json()["error"] == "unknown-user"


def sign_in(user):
    sent, cookie = {"username": user, "password": "correct horse 9"}, {"Set-Cookie": f"wiki_session={TOKENS[user]}"}
    return entry("POST", "/api/login", sent=sent, status=204, headers=cookie)


def test_signing_in_changes_the_user_until_a_reset(tmp_path):
    wiki = Copy(tmp_path, *map(sign_in, TOKENS), *recorded(CREDENTIALS["cookie"]))
    assert wiki.http.post("/api/login", json={"username": "bo", "password": "any"}).status_code == 204
    assert wiki.http.get("/api/me").json() == wiki.episode.call("get_me").body == PEOPLE[1]
    wiki.episode.reset()
    assert wiki.http.get("/api/me").json() == PEOPLE[0]


def test_a_token_that_was_renewed_is_still_one_user(tmp_path):
    old, new = ({"Authorization": f"Bearer {token}"} for token in (TOKENS["ada"], TOKENS["bo"]))
    reads = [[entry("GET", "/api/people", PEOPLE, request_headers=headers)] * 3 for headers in (old, new)]
    renewal = entry("POST", "/api/renew", {"token": TOKENS["bo"]}, request_headers=old)
    assert reapipe.load(Copy(tmp_path, *reads[0], renewal, *reads[1]).har).users == ()


def test_one_who_was_shown_everybodys_rows_sees_those_that_others_make(tmp_path):
    memos = [
        {"id": 11 + n, "title": f"Memo {letter}", "owner": ["ada", "bo", "cy"][n % 3]}
        for n, letter in enumerate("abcdef")
    ]

    def by(user, method, answer, **more):
        credentials = {"Authorization": "Basic " + base64.b64encode(f"{user}:made-up".encode()).decode()}
        return entry(method, "/memos", answer, request_headers=credentials, **more)

    def lists():
        return [by(user, "GET", [m for m in memos if user in ("ada", m["owner"])]) for user in ("ada", "bo", "cy")]

    entries = lists()
    for user in ("bo", "cy", "ada"):
        memos.append({"id": 11 + len(memos), "title": f"By {user}", "owner": user})
        entries += [by(user, "POST", memos[-1], sent={"title": f"By {user}"}, status=201), *lists()]
    http = Copy(tmp_path, *entries).http
    made = http.post("/memos", json={"title": "Kiln"}, headers={"Reapipe-User": "cy"}).json()
    sees = [made in http.get("/memos", headers={"Reapipe-User": user}).json() for user in ("ada", "bo", "cy")]
    assert sees == [True, False, True]


def test_what_a_request_of_no_user_wrote_is_doubted_for_every_user(wiki):
    wiki.episode.reset()
    wiki.http.post("/api/drafts", json={"text": "on eels"})
    assert not any(is_sure(as_user(wiki, user, "GET", "/api/drafts")) for user in ("ada", "bo"))
    assert is_sure(as_user(wiki, "bo", "GET", "/api/pages"))
