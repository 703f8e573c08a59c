"""Whatever the manual points at is there: pages, headings, commands and options."""

import re

import click
import pytest

from reapipe.cli._group import reapipe
from tests.docs.pages import PAGES, anchors, links, prose
from tests.support.paths import ROOT


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = (ROOT / page).parent / path if path else ROOT / page
    return target.exists() and (not anchor or anchor in anchors(target))


def is_known(name, options):
    command = reapipe.get_command(click.Context(reapipe), name)
    return command and set(options) <= {flag for each in command.params for flag in each.opts + each.secondary_opts}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_command_named_in_passing_has_those_options(page):
    named = re.findall(r"`reapipe ([a-z]+)([^`]*)`", prose(page))
    assert [name + rest for name, rest in named if not is_known(name, re.findall(r"--[a-z-]+", rest))] == []


def test_the_checks_notice_what_is_not_there():
    assert resolves("README.md", "docs/tutorial.md#1-record") and is_known("build", ["--dry-run"])
    assert not resolves("README.md", "docs/tutorial.md#record") and not resolves("README.md", "docs/absent.md")
    assert not is_known("build", ["--wet-run"]) and not is_known("bake", [])


def test_the_readme_s_table_lists_every_page():
    assert sorted(re.findall(r"^\| \[.+?\]\((docs/.+?)\)", prose("README.md"), re.MULTILINE)) == PAGES[1:]
