"""The manual, taken apart into its blocks, commands, links and headings."""

import re

from tests.support.paths import ROOT

PAGES = ["README.md", *sorted(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/*.md"))]
SHELL = ("sh", "bash", "shell", "console")

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r".*<<'EOF'\n(?s:.*?)\nEOF|(?:.*\\\n)*.+")


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, *languages):
    """Each fenced block in one of these languages, as its language and its text."""
    return [(language, text) for language, text in _BLOCK.findall(text_of(page)) if language in languages]


def commands(language, text):
    """A shell block's commands. In a `console` block they follow a prompt, and the rest is output."""
    return re.findall(r"^\$ (.+)", text, re.MULTILINE) if language == "console" else _COMMAND.findall(text)


def prose(page):
    return _BLOCK.sub("", text_of(page))


def links(page):
    """The targets of its links and images, but for those on other sites."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub("`[^`]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def anchors(page):
    headings = re.findall("^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
