"""GraphQL's errors point into the document that was sent, so a plain call's error must not."""

import re
from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Response
from reapipe.model.values import as_list, pick, text
from reapipe.wire.dialect import json_body, members_of, without
from reapipe.wire.graphql.documents import Field, Variable

_UNRECORDED = Doubt("assumed", "no recorded call left out a required variable, and the wording is the usual one", ("",))


class MissingVariable(Struct, frozen=True, omit_defaults=True):
    """How the application refuses a call that lacks a required variable, by one example."""

    status: int
    error: dict[str, Json]
    name: str
    type: str
    rest: dict[str, Json] = {}
    """The members of the reply beside its errors."""
    recorded: bool = True

    @classmethod
    def like(cls, response: Response, variable: Variable) -> Self | None:
        error = pick(response.body.value, ("errors", 0))
        rest = without(members_of(response), "errors")
        return cls(response.status, error, variable.name, variable.type, rest) if isinstance(error, dict) else None

    def answer(self, missing: Sequence[Variable]) -> Answer:
        response = Response(self.status, body=json_body({"errors": list(map(self._error, missing))} | self.rest))
        return Answer(response, "state", doubts=() if self.recorded else (_UNRECORDED,))

    def _error(self, variable: Variable) -> dict[str, Json]:
        words = {self.name: variable.name, self.type: variable.type}
        pattern = rf"(?<![\w\[])({re.escape(self.name)}|{re.escape(self.type)})(?!\w)"
        error = self.error | {"message": re.sub(pattern, lambda word: words[word[0]], text(self.error.get("message")))}
        return error | {"locations": [variable.location]} if "locations" in error else error


_USUAL_ERROR = {"message": 'Variable "$id" of required type "ID!" was not provided.', "locations": []}
USUAL_MISSING_VARIABLE = MissingVariable(400, _USUAL_ERROR, "id", "ID!", recorded=False)


def unplaced(error: Json) -> Json:
    """An error with no location, and with its path from below the root field."""
    if not isinstance(error, dict):
        return error
    places = {"locations": [], "path": as_list(error.get("path"))[1:]}
    return error | {name: place for name, place in places.items() if error.get(name)}


def placed(error: Json, root: Field, variables: Sequence[Variable]) -> Json:
    if not isinstance(error, dict):
        return error
    path, field = as_list(error.get("path")), root
    for step in path:
        field = next((inner for inner in field.fields if inner.key == step), field)
    culprit = None if "path" in error else variable_in(error, variables)
    places = {"locations": [(culprit or field).location], "path": [root.key, *path]}
    return error | {name: place for name, place in places.items() if isinstance(error.get(name), list)}


def variable_in(error: Json, variables: Sequence[Variable]) -> Variable | None:
    """The variable that an error is about."""
    named = re.findall(r"\$(\w+)", text(pick(error, ("message",))))
    return next((variable for variable in variables if variable.name in named), None)
