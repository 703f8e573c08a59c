"""Calls that real applications answer otherwise than their copies do, and that must therefore not pass as sure."""

from functools import cache

import pytest

from tests.support.garden import doubts
from tests.support.learning import Copy
from tests.support.paths import GITEA, shared

REPO = "/api/v1/repos/mara/storefront"
learned = cache(Copy)


@pytest.mark.parametrize(
    ("method", "write", "sent", "read", "pointer"),
    [
        ("PATCH", "/issues/3", {"labels": [1]}, "/issues/3", "/labels"),
        ("PATCH", "", {"stars_count": 9}, "", "/stars_count"),
        ("POST", "/issues/3/labels", {"labels": ["bug"]}, "/issues/3", "/labels"),
    ],
)
def test_gitea_takes_other_members_than_its_copy(method, write, sent, read, pointer):
    gitea = learned(GITEA)
    gitea.episode.reset()
    assert gitea.answer(method, REPO + write, sent).doubts
    assert pointer in doubts(gitea.answer("GET", REPO + read))["inherited"]
    assert doubts(gitea.answer("GET", f"{REPO}/labels")) == {}


def test_redmine_has_a_word_for_open_issues_that_no_recording_used():
    redmine = learned(shared("harder", "redmine", "capture.har"))
    assert doubts(redmine.answer("GET", "/issues.json?status_id=open")) == {"novel": {""}}
    assert doubts(redmine.answer("GET", "/issues.json?status_id=closed")) == {}
