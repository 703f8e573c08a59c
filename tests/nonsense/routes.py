"""Which segments of a path are literal. It is judged from the recordings alone, as the learner is what is measured."""

import re
from collections import defaultdict
from urllib.parse import unquote

VALUE = "*"
PROTOCOL = re.compile(r"api|graphql|jsonrpc|v?\d[\d.]*|")
_ENDING = re.compile(r"(.*?)(\.(?:json|xml|csv))?", re.S)
_NAME = re.compile(r"[@$_]*(?:(?:[a-z]+|[A-Z][a-z]+|[A-Z]+s?)\d{0,3}(?:[_.:-]+|(?=[A-Z])|$))++")


def looks_like_a_name(text):
    """Words with separators, and not a number, a phrase or a random id."""
    changes_of_case = len(re.findall(r"[a-z\d][A-Z]", text))
    return bool(_NAME.fullmatch(text)) and changes_of_case <= 1 + len(text) // 8


def split(segment):
    """A segment, and the file ending after it."""
    return _ENDING.fullmatch(segment).groups("")


def route_tree(calls, data):
    """Nested dictionaries by literal segment, with `VALUE` for all others."""
    paths = {(tuple(split(part)[0] for part in call.path.split("/")[1:]), call.refused) for call in calls}
    return _branches(paths, data)


def _branches(paths, data):
    """A name is a value if bodies hold it or no call with it succeeds, and half of those in its place are values."""
    tails = defaultdict(set)
    for segments, refused in paths:
        if segments:
            tails[segments[0]].add((segments[1:], refused))
    ids = {each for each in tails if not looks_like_a_name(each)}
    held = {each for each in tails if unquote(each) in data}
    absent = {each for each in tails if all(refused for _, refused in tails[each])}
    suspects = ids | held | absent
    values = suspects if (ids or held) and 2 * len(suspects) >= len(tails) else ids
    merged = defaultdict(set)
    for segment in sorted(tails):
        merged[VALUE if segment in values else segment] |= tails[segment]
    return {segment: _branches(rest, data) for segment, rest in merged.items()}


def literals(tree):
    return {each for segment, branches in tree.items() for each in [segment, *literals(branches)]} - {VALUE}
