"""JSON values, queries and URLs, with their names in nonsense."""

import json
import re
from functools import cache
from urllib.parse import quote, quote_plus, unquote_plus

from tests.nonsense import mentions
from tests.nonsense.calls import parse
from tests.nonsense.dictionary import plain
from tests.nonsense.routes import PROTOCOL, VALUE, literals, looks_like_a_name, split

_STRING = re.compile(r'"(?:\\.|[^"\\])*"')


class Rewriter:
    def __init__(self, usage, dictionary):
        self.usage, self.rename = usage, cache(dictionary.rename)
        self.key, self.text = cache(self.key), cache(self.text)
        self._names, self._ambiguous = set(usage.names), set(usage.ambiguous)
        self._literals = literals(usage.routes) - self._ambiguous
        origins = "|".join(f"https?://{re.escape(host)}" for host in usage.hosts)
        roots = "|".join(re.escape(root) for root in usage.routes if root != VALUE) or "(?!)"
        self._url = re.compile(rf"""({origins}|(?:^|(?<=<))(?=/(?:{roots})\b))(/[^\s"<>]*)""")

    def value(self, value, holder="", *, refused=False):
        match value:
            case dict():
                return {self.key(key, holder): self.value(each, key, refused=refused) for key, each in value.items()}
            case list():
                return [self.value(item, holder, refused=refused) for item in value]
            case str():
                return self.text(value, holder, refused)
        return value

    def key(self, key, holder):
        is_name = holder not in self.usage.maps and key != "__typename" and looks_like_a_name(key)
        return self.rename(key) if is_name else key

    def text(self, text, holder="", refused=False):
        if not isinstance(inner := parse(text), str):
            return _respelt(text, self.value(inner, "" if isinstance(inner, dict) else holder, refused=refused))
        if holder == "__typename":
            return self.rename(text)
        if self._url.search(text):
            return self.urls(text)
        match self.usage.holders.get(holder):
            case "cursor":
                return mentions.within_cursor(text, self.text)
            case "list" if mentions.LIST.fullmatch(text):
                return mentions.LISTED.sub(self._listed, text)
            case "filter":
                return mentions.TESTED.sub(self._field, text)
        return mentions.QUOTED.sub(lambda word: self._if_surely_a_name(word[0]), text) if refused else text

    def urls(self, text):
        """A text with the application's own URLs in it."""
        return self._url.sub(lambda url: url[1] + self.target(url[2]), text)

    def target(self, target):
        path, mark, query = target.partition("?")
        branches, segments = self.usage.routes, []
        for stem, ending in map(split, path.split("/")[1:]):
            literal = (stem in branches and stem != VALUE) or (VALUE not in branches and stem in self._literals)
            segments.append((self.rename(stem) if literal and not PROTOCOL.fullmatch(stem) else stem) + ending)
            branches = branches.get(stem, branches.get(VALUE, {}))
        return "/".join(["", *segments]) + mark + self.query(query)

    def query(self, query):
        pairs = []
        for name, equals, value in (pair.partition("=") for pair in query.split("&")):
            holder = unquote_plus(name)
            new_name, new_value = self.rename(holder), self.text(unquote_plus(value), holder)
            pairs.append(_escaped_like(name, new_name) + equals + _escaped_like(value, new_value))
        return "&".join(pairs)

    def _listed(self, match):
        """A lone word that names nothing, such as `alpha` among sort orders, is an enumeration's value."""
        return self._field(match) if "." in match[0] or plain(match[0]) in self._names else match[0]

    def _field(self, match):
        """The steps after the first may be data, as in `tags.team`."""
        if not match["path"]:
            return match[0]
        if match["path"] in self.usage.nested:
            return self.rename(match["path"])
        first, *rest = match["path"].split(".")
        return ".".join([self.rename(first), *map(self._if_surely_a_name, rest)])

    def _if_surely_a_name(self, word):
        sure = looks_like_a_name(word) and plain(word) in self._names and word not in self._ambiguous
        return self.rename(word) if sure else word


def _escaped_like(old, text):
    if unquote_plus(old) == text:
        return old
    return (quote if "%20" in old else quote_plus)(text, safe="".join(set(old) - set("%+")))


def _respelt(text, value):
    """JSON text with the strings of `value`, which has the same shape, and with its own spacing and numbers."""
    strings = iter(_STRING.findall(json.dumps(value, ensure_ascii=text.isascii())))

    def replace(old):
        new = next(strings)
        return old[0] if json.loads(old[0]) == json.loads(new) else new

    return _STRING.sub(replace, text)
