"""The operations of a document, alike for Swagger 2 and OpenAPI 3."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.members import Member
from reapipe.model.values import text, write_pointer
from reapipe.model.words import listed
from reapipe.openapi.document import Document, Object, list_of, object_of, prose
from reapipe.openapi.schemas import Schemas

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
VARIABLE = re.compile(r"\{([^{}/]+)\}")

_ORIGIN = re.compile(r"^([^/]*:)?//[^/]*")
_DESCRIPTION_CHARACTERS = 400
_SEPARATORS = {"csv": "commas", "form": "commas", "ssv": "spaces", "spaceDelimited": "spaces", "tsv": "tabs"}
_SEPARATORS |= {"pipes": "pipes", "pipeDelimited": "pipes"}


class Operation(NamedTuple):
    method: str
    path: str
    bases: tuple[str, ...]
    """What each of its servers puts before the path."""
    content: Object
    """The document's own object, with the parameters of its path among its own."""

    def takes_number(self, name: str) -> bool:
        """Whether a parameter of its path is declared to be a number."""
        own = (each for each in self.content["parameters"] if (each.get("in"), each.get("name")) == ("path", name))
        return any(object_of(each.get("schema", each)).get("type") in ("integer", "number") for each in own)

    def description(self, limit: int = _DESCRIPTION_CHARACTERS) -> str:
        summary, more = (prose(self.content.get(key), limit) for key in ("summary", "description"))
        summary = "" if more.startswith(summary.rstrip(".")) else summary
        return prose(" ".join(part + "." * (part[-1] not in ".!?…") for part in (summary, more) if part), limit)


def operations_of(document: Document) -> Iterator[Operation]:
    for path, listed_item in object_of(document.root["paths"]).items():
        item = {} if path.startswith("x-") else document.resolved(listed_item)
        for method in (method for method in item if method in METHODS and isinstance(item[method], dict)):
            content = document.resolved(item[method])
            parameters = [
                document.resolved(each) for part in (item, content) for each in list_of(part.get("parameters"))
            ]
            servers = next(filter(None, (list_of(part.get("servers")) for part in (content, item, document.root))), [])
            bases = [_base(object_of(server)) for server in servers] or [_base({"url": document.root.get("basePath")})]
            route = "/" + re.split("[?#]", path)[0].removeprefix("/")
            yield Operation(method.upper(), route, tuple(bases), content | {"parameters": parameters})


def members_of(document: Document, operation: Operation, media_type: str, sent: Container[str]) -> dict[str, Member]:
    """What an operation takes, by JSON pointer. `sent` holds the pointers at which calls sent something."""
    schemas, members = Schemas(document), dict[str, Member]()
    parameters = {
        (parameter["in"], parameter["name"]): parameter
        for parameter in operation.content["parameters"]
        if isinstance(parameter.get("in"), str) and isinstance(parameter.get("name"), str)
    }
    body = document.resolved(operation.content.get("requestBody"))
    for (place, name), parameter in parameters.items():
        if place == "body":
            body = parameter
        elif place in ("path", "query", "header", "formData"):
            at = write_pointer("body" if place == "formData" else place, name.lower() if place == "header" else name)
            members |= _parameter(schemas, parameter, at, sent)
    if body:
        members |= schemas.members(_schema_of(body, media_type), "/body", body.get("required") is True, sent)
    return members


def _base(server: Object) -> str:
    defaults = {
        name: object_of(variable).get("default") for name, variable in object_of(server.get("variables")).items()
    }
    url = server["url"] if isinstance(server.get("url"), str) else ""
    filled = VARIABLE.sub(lambda found: str(defaults.get(found[1]) or found[0]), url)
    return f"/{_ORIGIN.sub('', filled).strip('./')}".rstrip("/")


def _schema_of(holder: Object, media_type: str = "") -> Json:
    """The schema of a parameter or a body, with the holder's description. In Swagger 2, a parameter is its own."""
    content = object_of(holder.get("content"))
    nearest = max(content, key=lambda name: (name.partition(";")[0] == media_type, "json" in name), default="")
    schema = object_of(content.get(nearest)).get("schema") or holder.get("schema") or holder
    return {"description": holder.get("description"), "allOf": [schema]}


def _parameter(schemas: Schemas, parameter: Object, at: str, sent: Container[str]) -> dict[str, Member]:
    """A list that travels as one text is declared as that text."""
    members = dict(schemas.members(_schema_of(parameter), at, parameter.get("required") is True, sent))
    own = members[at]
    if "content" in parameter or own.type == "object":  # It travels as JSON, or as parameters of other names.
        return {at: Member(description=own.description)} if at in sent else {}
    if own.type == "array" and (separator := _separator(parameter)):
        choices = [text(choice) for choice in members.get(f"{at}/*", Member()).choices]
        form = f"(separated by {separator}{f': {listed(choices, 30)}' * bool(choices)})"
        return {at: replace(own, type="string", description=f"{own.description or ''} {form}".lstrip())}
    return members


def _separator(parameter: Object) -> str | None:
    if "schema" not in parameter:
        return _SEPARATORS.get(str(parameter.get("collectionFormat", "csv")))
    style = str(parameter.get("style", "form"))
    repeats = parameter["in"] == "query" and parameter.get("explode", style == "form")
    return None if repeats else _SEPARATORS.get(style, "commas")
