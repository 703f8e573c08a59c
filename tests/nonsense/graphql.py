"""The names in a GraphQL document, and the places in it that errors point at."""

import re

_DOCUMENT = re.compile(r"\s*(?:(?:query|mutation|subscription|fragment)\b[^{]*)?\{")
_TOKEN = re.compile(r'""".*?"""|"(?:\\.|[^"\\])*"|#[^\n]*|\.\.\.|[$@]?\w+|\S', re.S)
_KEYWORDS = {"query", "mutation", "subscription", "fragment", "on"}
_SCALARS = {"String", "Int", "Float", "Boolean", "ID"}


def document_of(body):
    query = body.get("query") if isinstance(body, dict) else None
    return query if isinstance(query, str) and _DOCUMENT.match(query) else None


def renamed(document, rename):
    """Operations, variables, types, fields and arguments are renamed. Literals, enumerations and directives stay."""
    opened, previous = [], ""

    def rewrite(match):
        nonlocal previous
        token, before, previous = match[0], previous, match[0]
        if token in "{([":
            opened.append(before if before.startswith("@") and token == "(" else token)
        elif token in "})]":
            del opened[-1:]
        elif re.match(r"(?!__)[$A-Za-z_]", token) and _is_name(token, before, document[match.end() :], opened):
            return rename(token)
        return token

    return _TOKEN.sub(rewrite, document)


def _is_name(token, before, rest, opened):
    if token.startswith("$"):
        return True
    if not opened or (token, before) == ("on", "..."):
        return token not in _KEYWORDS
    if opened[-1].startswith("@"):
        return False
    if "(" not in opened or rest.lstrip().startswith(":"):
        return True
    is_type = opened[0] == "(" and before != "="
    return is_type and token not in _SCALARS


def relocated(answer, old, new):
    """An answer about the document `old`, with its errors pointing at the same tokens of `new`."""
    if not (old and new and isinstance(answer, dict) and isinstance(answer.get("errors"), list)):
        return answer
    places = dict(zip(_places(old), _places(new), strict=True))

    def move(place):
        found = places.get((place.get("line"), place.get("column")))
        return place | {"column": found[1]} if found else place

    errors = [
        error | {"locations": list(map(move, error["locations"]))} if error.get("locations") else error
        for error in answer["errors"]
    ]
    return answer | {"errors": errors}


def _places(document):
    starts = [token.start() for token in _TOKEN.finditer(document)]
    return [(document.count("\n", 0, start) + 1, start - document.rfind("\n", 0, start)) for start in starts]
