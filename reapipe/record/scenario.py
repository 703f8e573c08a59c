"""The scenario file: a browser session, written down."""

import difflib
import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from reapipe import textfile
from reapipe.jsontext import Json
from reapipe.model.values import write_pointer
from reapipe.record.address import origin_of
from reapipe.record.placeholders import names_in
from reapipe.record.redaction import secret_in
from reapipe.refusal import Refusal

Name = Annotated[str, Field(pattern=r"^[\w-]+$")]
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


def _short_for(member: str, **rest: str) -> BeforeValidator:
    """Let a bare value stand for the object that holds it."""
    return BeforeValidator(lambda given: given if isinstance(given, dict | Part) else {member: given, **rest})


def _as_list(given: Any) -> Any:
    return [{"name": name, "value": value} for name, value in given.items()] if isinstance(given, dict) else given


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


Value = Annotated[Text | Secret | Stored, Field(discriminator="source"), _short_for("value", source="template")]


class Pair(Part):
    name: str
    value: Value


Pairs = Annotated[list[Pair], BeforeValidator(_as_list)]


class Destination(Part):
    url: str
    query: Pairs = []


class Selector(Part):
    kind: Literal["css"]
    selector: str


class Role(Part):
    kind: Literal["role"]
    role: str
    name: str | None = None
    exact: bool = False


class Wording(Part):
    kind: Literal["text", "label", "placeholder", "title", "test_id"]
    value: str
    exact: bool = False


Locator = Annotated[Selector | Role | Wording, Field(discriminator="kind"), _short_for("selector", kind="css")]


class Step(Part):
    step_id: str | None = None
    timeout_ms: Positive | None = None
    expected_status: Annotated[list[int], BeforeValidator(lambda s: s if isinstance(s, list) else [s])] = []
    save: dict[Name, Pointer] = {}
    """Names for parts of the step's JSON answer. Later steps write them as ${name}."""


class PageStep(Step):
    awaits: Annotated[str, Field(pattern=r"^[A-Z]+ /")] | None = None
    """The call that this step makes the page send, as in 'POST /api/notes/*'. Its answer is the step's."""

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if (self.save or self.expected_status) and not self.awaits:
            raise ValueError("save and expected_status need awaits, to say which of the page's calls is meant")
        return self


class Goto(PageStep):
    action: Literal["goto"]
    destination: Annotated[Destination, _short_for("url")]
    wait_until: Literal["commit", "domcontentloaded", "load", "networkidle"] = "load"


class Click(PageStep):
    action: Literal["click"]
    locator: Locator
    button: Literal["left", "middle", "right"] = "left"
    click_count: Positive = 1


class Touch(PageStep):
    action: Literal["hover", "check", "uncheck"]
    locator: Locator


class Enter(PageStep):
    action: Literal["fill", "select_option"]
    locator: Locator
    value: Value


class Press(PageStep):
    action: Literal["press"]
    locator: Locator | None = None
    key: str


class WaitFor(PageStep):
    action: Literal["wait_for"]
    locator: Locator
    state: Literal["visible", "hidden", "attached", "detached"] = "visible"


class Pause(PageStep):
    action: Literal["wait_for_timeout"]
    duration_ms: Positive


class Call(Step):
    """A request to the start origin, sent by the page with its cookies."""

    action: Literal["request"]
    method: Annotated[str, BeforeValidator(lambda method: str(method).upper()), Field(pattern=r"^[A-Z]+$")] = "GET"
    path: Annotated[str, Field(pattern=r"^/")]
    query: Pairs = []
    headers: Pairs = []
    json_body: Any = Field(None, alias="json")
    form: Pairs | None = None
    text: Value | None = None

    @property
    def sends_json(self) -> bool:
        return "json_body" in self.model_fields_set

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        if self.sends_json + (self.form is not None) + (self.text is not None) > 1:
            raise ValueError("a request takes one of json, form and text")
        return self


Action = Annotated[Goto | Click | Touch | Enter | Press | WaitFor | Pause | Call, Field(discriminator="action")]


class Browser(Part):
    mode: Literal["launch"] = "launch"
    executable_path: str | None = None
    headless: bool = True


class Declaration(Part):
    secret_id: Name
    environment_variable: str


class Network(Part):
    request_body: bool = True
    response_body: bool = True
    header_values: bool = True

    @model_validator(mode="after")
    def _shows_something(self) -> Self:
        if not (self.response_body or self.header_values):
            raise ValueError("with neither response_body nor header_values there is nothing to build from")
        return self


class Limits(Part):
    max_network_body_bytes: Positive | None = None
    # REA's scenarios budget its heap with these. Entries go straight to disk here, so they bound nothing.
    max_network_body_allocation_bytes: Positive | None = None
    max_event_allocation_bytes: Positive | None = None
    max_total_event_allocation_bytes: Positive | None = None


class Selection(Part):
    events: Annotated[list[Literal["network"]], Field(min_length=1)] = ["network"]
    network: Network = Network()
    limits: Limits = Limits()


class Scenario(Part):
    version: Literal[1] = 1
    browser: Browser = Browser()
    start_url: Annotated[Destination, _short_for("url")]
    secrets: list[Declaration] = []
    timeout_ms: Positive = 30_000
    actions: list[Action] = []
    capture: Selection = Selection()

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        origin_of(self.start_url.url)
        known = {secret.secret_id for secret in self.secrets}
        steps = [(title(number, step), step) for number, step in enumerate(self.actions, 1)]
        for where, part in [("start_url", self.start_url), *steps]:
            if unknown := names_in(part) - known:
                raise ValueError(f"{where} uses {min(unknown)!r}, which no secret declares and no earlier step saves")
            known.update(part.save if isinstance(part, Step) else ())
        return self

    def secret_values(self) -> dict[str, str]:
        return {secret.secret_id: secret_in(secret.environment_variable) for secret in self.secrets}


def title(number: int, step: Action) -> str:
    return f"step {number} ({step.step_id or step.action})"


def read_scenario(path: Path) -> Scenario:
    try:
        document = json.loads(textfile.decode(path.read_bytes()), object_pairs_hook=_each_key_once)
    except OSError as error:
        advice = "Give a scenario file, or a URL that starts with http:// or https://."
        raise Refusal("record", "invalid_request", f"Cannot read {path}: {error.strerror}.", advice) from error
    except UnicodeError as error:
        raise Refusal("record", "invalid_request", f"{path} is not text.", "Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise Refusal("record", "invalid_request", f"{path} is not valid JSON: {error}.") from error
    return Scenario.parse(document, "record", str(path))


def _fault(document: Json, location: tuple[int | str, ...], message: str) -> str:
    """Name the place as the file has it, without the tags that pydantic adds for the members of a union."""
    pointer = ""
    for depth, key in enumerate(location, 1):
        if isinstance(document, list) or (isinstance(document, dict) and key in document):
            pointer, document = pointer + write_pointer(key), document[key]  # type: ignore[index]
        elif depth == len(location) and message == "Field required":
            message = f"{key} is missing"
    return f"{pointer}: ".removeprefix(": ") + message.removeprefix("Value error, ")


def _each_key_once(members: list[tuple[str, Json]]) -> Json:
    keys = [key for key, _ in members]
    if len(set(keys)) < len(keys):
        raise ValueError(f"an object has the key {max(keys, key=keys.count)!r} twice")
    return dict(members)
