"""The small parts of a scenario: values, addresses and what the browser holds at the start."""

import difflib
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from reapipe.jsontext import Json
from reapipe.model.values import write_pointer
from reapipe.record.address import origin_of
from reapipe.refusal import Refusal

Name = Annotated[str, Field(pattern=r"^[\w.-]+$")]
Pointer = Annotated[str, Field(pattern=r"^(/.*)?$")]
Positive = Annotated[int, Field(gt=0)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, document: Json, stage: str, what: str) -> Self:
        """Check a document, or refuse it with the places that are wrong."""
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            faults = "; ".join(_fault(document, fault["loc"], fault["msg"]) for fault in error.errors()[:5])
            raise Refusal(stage, "invalid_request", f"{what} is not valid: {faults}.") from None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                nearest = difflib.get_close_matches(key, known, 1) or known
                raise ValueError(f"unknown key {key!r} (try {', '.join(nearest)})")
        return given


def short_for(member: str, **rest: str) -> BeforeValidator:
    """Let a bare value stand for the object that holds it."""
    return BeforeValidator(lambda given: given if isinstance(given, dict | Part) else {member: given, **rest})


def _as_list(member: str) -> BeforeValidator:
    """Let an object stand for a list of named parts, with each of its values as this member."""
    return BeforeValidator(
        lambda given: [{"name": name, member: it} for name, it in given.items()] if isinstance(given, dict) else given
    )


class Text(Part):
    source: Literal["literal", "template"]
    value: str


class Secret(Part):
    source: Literal["secret"]
    secret_id: Name
    prefix: str = ""


class Stored(Part):
    """A credential that the page holds."""

    source: Literal["cookie", "local_storage", "session_storage"]
    name: str
    json_pointer: Pointer | None = None
    url_decode: bool = False
    prefix: str = ""

    @model_validator(mode="before")
    @classmethod
    def _key_is_name(cls, given: Any) -> Any:
        """REA calls the name of a stored value its `key`."""
        return {"name" if key == "key" else key: it for key, it in given.items()} if isinstance(given, dict) else given


class Saved(Part):
    source: Literal["saved"]
    name: Name


_Single = Annotated[
    Text | Secret | Stored | Saved, Field(discriminator="source"), short_for("value", source="template")
]


class Basic(Part):
    """A user's name and password, as HTTP's Basic scheme sends them."""

    source: Literal["basic_credentials"]
    parts: Annotated[list[_Single], Field(min_length=2, max_length=2)]


Value = Annotated[
    Text | Secret | Stored | Saved | Basic, Field(discriminator="source"), short_for("value", source="template")
]


class Pair(Part):
    name: str
    value: Value
    prefix: str | None = None
    """What goes before the value: by default `Basic ` for basic credentials, and otherwise nothing."""


Pairs = Annotated[list[Pair], _as_list("value")]


class Destination(Part):
    url: str
    query: Pairs = []


Address = Annotated[Destination, short_for("url")]


class Saving(Part):
    """A name for a part of a step's JSON answer."""

    name: Name
    json_pointer: Pointer
    secret: bool = False


Savings = Annotated[list[Saving], _as_list("json_pointer")]


class Cookie(Part):
    name: str
    value: Value
    destination: Address | None = None
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"


class Store(Part):
    origin: str | None = None
    entries: Pairs


class Storage(Part):
    """What the browser holds before it opens the first page. Each part is for the start origin unless it says."""

    cookies: Annotated[list[Cookie], _as_list("value")] = []
    local_storage: list[Store] = []
    session_storage: list[Store] = []

    @model_validator(mode="after")
    def _needs_no_page(self) -> Self:
        stores = [*self.local_storage, *self.session_storage]
        for store in stores:
            if store.origin:
                origin_of(store.origin)
        values = [*(cookie.value for cookie in self.cookies), *(pair.value for it in stores for pair in it.entries)]
        if any(not isinstance(value, Text | Secret) for value in values):
            raise ValueError("storage takes only texts and secrets")
        return self


def _fault(document: Json, location: tuple[int | str, ...], message: str) -> str:
    """Name the place as the file has it, without the tags that pydantic adds for the members of a union."""
    pointer = ""
    for depth, key in enumerate(location, 1):
        if isinstance(document, list) or (isinstance(document, dict) and key in document):
            pointer, document = pointer + write_pointer(key), document[key]  # type: ignore[index]
        elif depth == len(location) and message == "Field required":
            message = f"{key} is missing"
    return f"{pointer}: ".removeprefix(": ") + message.removeprefix("Value error, ")
