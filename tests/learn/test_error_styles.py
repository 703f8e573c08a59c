"""A capture shows each kind of error once. Other values, members, verbs and tables must fail as in the application."""

import pytest

from reapipe.judge import judge
from tests.learn.error_styles import STYLES
from tests.learn.shelf import Shelf
from tests.support.har import write_har
from tests.support.learning import Copy


def link(*without, **changes):
    whole = {"title": "Sourdough", "url": "https://example.org/new", "folder_id": 2}
    return {member: value for member, value in (whole | changes).items() if member not in without}


CAPTURE = [
    ("GET", "/api/folders"),
    ("GET", "/api/links"),
    ("GET", "/api/links?sort=title&limit=50"),
    ("GET", "/api/folders/2"),
    ("GET", "/api/links/12"),
    ("POST", "/api/folders", {"name": "Garden"}),
    ("POST", "/api/folders", {"name": "Films", "rank": 3}),
    ("POST", "/api/links", {"title": "Compost", "url": "https://example.org/a", "folder_id": 1}),
    ("POST", "/api/links", link(title="Ferries", url="https://example.org/b", folder_id=3, state="done", stars=5)),
    ("GET", "/api/links"),
    ("PATCH", "/api/links/13", {"title": "Red lentils", "stars": 2}),
    ("GET", "/api/links/13"),
    ("PATCH", "/api/folders/3", {"name": "Articles"}),
    ("GET", "/api/folders"),
    ("DELETE", "/api/links/16"),
    ("DELETE", "/api/folders/5"),
    ("GET", "/api/links"),
    ("GET", "/api/folders"),
    ("GET", "/api/links/404"),
    ("DELETE", "/api/folders/2"),
    ("GET", "/api/links?sort=colour"),
    ("GET", "/api/links?limit=many"),
    ("POST", "/api/folders", {"name": "Travel"}),
    ("POST", "/api/links", link("title", "url")),
    ("POST", "/api/links", link(title="")),
    ("POST", "/api/links", link(title="Long " * 12)),
    ("POST", "/api/links", link(url="not a link")),
    ("POST", "/api/links", link(url="https://example.com/444")),
    ("POST", "/api/links", link(state="someday")),
    ("POST", "/api/links", link(stars="lots")),
    ("POST", "/api/links", link(stars=9)),
    ("POST", "/api/links", link(folder_id=77)),
]

REFUSED = [
    ("GET", "/api/links/99"),
    ("PATCH", "/api/links/98", {"title": "Nothing"}),
    ("DELETE", "/api/links/97"),
    ("GET", "/api/folders/96"),
    ("DELETE", "/api/folders/3"),
    ("GET", "/api/links?sort=weight"),
    ("GET", "/api/folders?sort=weight"),
    ("GET", "/api/links?limit=all"),
    ("GET", "/api/folders?limit=few"),
    ("POST", "/api/folders", {"name": "Music"}),
    ("PATCH", "/api/folders/1", {"name": "Music"}),
    ("POST", "/api/folders", {"rank": 2}),
    ("POST", "/api/folders", {"name": ""}),
    ("POST", "/api/folders", {"name": "Birds", "rank": "top"}),
    ("POST", "/api/links", link("title")),
    ("POST", "/api/links", link("url")),
    ("POST", "/api/links", link("folder_id")),
    ("POST", "/api/links", link("title", "url", stars=1)),
    ("POST", "/api/links", link(title="", stars=12)),
    ("POST", "/api/links", link(url="example dot com")),
    ("POST", "/api/links", link(title="Longer " * 11)),
    ("POST", "/api/links", link(stars=11)),
    ("POST", "/api/links", link(state="never")),
    ("POST", "/api/links", link(folder_id=55)),
    ("PATCH", "/api/links/11", {"title": ""}),
    ("PATCH", "/api/links/11", {"state": "later"}),
    ("PATCH", "/api/links/11", {"url": "nowhere"}),
    ("PATCH", "/api/links/11", {"url": "https://example.com/481"}),
    ("PATCH", "/api/links/11", {"folder_id": 66}),
    ("PATCH", "/api/links/11", {"stars": "five"}),
]

ACCEPTED = [
    ("GET", "/api/links?sort=stars"),
    ("POST", "/api/links", link(title="Dal", state="reading", stars=4)),
    ("PATCH", "/api/links/11", {"state": "done"}),
    ("PATCH", "/api/links/11", {"url": "https://example.com/407", "folder_id": 4}),
    ("PATCH", "/api/folders/1", {"name": "Recipes"}),
    ("PATCH", "/api/folders/1", {"rank": 70}),
    ("POST", "/api/folders", {"name": "A name with spaces & signs"}),
    ("DELETE", "/api/folders/4"),
]


@pytest.fixture(scope="module", params=STYLES, ids=lambda style: style.__name__)
def learned(request, tmp_path_factory):
    shelf = Shelf(request.param)
    path = write_har(tmp_path_factory.mktemp("shelf") / "shelf.har", *(shelf.record(*call) for call in CAPTURE))
    return request.param, Copy(path)


def answers(learned, calls):
    """What the application and its copy answer to each call, from the first state."""
    style, copy = learned
    for call in calls:
        copy.episode.reset()
        yield call, Shelf(style)(*call), copy(*call)


def test_the_capture_replays(learned):
    verdicts = judge(learned[1].episode.environment).verdicts
    assert verdicts and all(verdict.agrees for verdict in verdicts)


def test_wrong_calls_fail_in_the_applications_words(learned):
    assert all(theirs[0] >= 400 for _, theirs, _ in answers(learned, REFUSED))
    assert [(call, theirs, ours) for call, theirs, ours in answers(learned, REFUSED) if theirs != ours] == []


def test_right_calls_are_not_refused(learned):
    assert [(call, ours) for call, theirs, ours in answers(learned, ACCEPTED) if not theirs[0] == ours[0] < 400] == []
