"""The scenario file: a browser session, written down."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reapipe import textfile
from reapipe.jsontext import Json
from reapipe.record.address import origin_of
from reapipe.record.parts import Address, Name, Pairs, Part, Positive, Savings, Storage, Value, short_for
from reapipe.record.placeholders import names_in
from reapipe.record.redaction import secret_in
from reapipe.refusal import Refusal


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


Locator = Annotated[Selector | Role | Wording, Field(discriminator="kind"), short_for("selector", kind="css")]


class Step(Part):
    step_id: str | None = None
    timeout_ms: Positive | None = None
    expected_status: Annotated[list[int], BeforeValidator(lambda s: s if isinstance(s, list) else [s])] = Field(
        default=[]
    )
    save: Savings = Field(default=[])
    """Names for parts of the step's JSON answer. Later steps write them as ${name}."""


class PageStep(Step):
    awaits: Annotated[str, Field(pattern=r"^[A-Z]+ /")] | None = None
    """The call that this step makes the page send, as in 'POST /api/notes/*'. Its answer is the step's."""

    @model_validator(mode="before")
    @classmethod
    def _from_save_response(cls, given: Any) -> Any:
        """REA's spelling of `awaits` with `save`."""
        if not (isinstance(given, dict) and isinstance(wanted := given.get("save_response"), dict)):
            return given
        call = f"{wanted.get('method')} {wanted.get('path')}".partition("?")[0].replace("{*}", "*")
        rest = {key: value for key, value in given.items() if key != "save_response"}
        return rest | {"awaits": call, "save": wanted.get("save")}

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if (self.save or self.expected_status) and not self.awaits:
            raise ValueError("save and expected_status need awaits, to say which of the page's calls is meant")
        return self


class Goto(PageStep):
    action: Literal["goto"]
    destination: Address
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
    query: Pairs = Field(default=[])
    headers: Pairs = Field(default=[])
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
    events: Annotated[list[Literal["network"]], Field(min_length=1)] = Field(default=["network"])
    network: Network = Network()
    limits: Limits = Limits()


class Scenario(Part):
    version: Literal[1] = 1
    browser: Browser = Browser()
    start_url: Address
    secrets: list[Declaration] = Field(default=[])
    timeout_ms: Positive = 30_000
    storage: Storage = Storage()
    actions: list[Action] = Field(default=[])
    capture: Selection = Selection()

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        origin_of(self.start_url.url)
        known = {secret.secret_id for secret in self.secrets}
        steps = [(title(number, step), step) for number, step in enumerate(self.actions, 1)]
        for where, part in [("storage", self.storage), ("start_url", self.start_url), *steps]:
            if unknown := names_in(part) - known:
                raise ValueError(f"{where} uses {min(unknown)!r}, which no secret declares and no earlier step saves")
            known.update(saving.name for saving in (part.save if isinstance(part, Step) else ()))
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


def _each_key_once(members: list[tuple[str, Json]]) -> Json:
    keys = [key for key, _ in members]
    if len(set(keys)) < len(keys):
        raise ValueError(f"an object has the key {max(keys, key=keys.count)!r} twice")
    return dict(members)
