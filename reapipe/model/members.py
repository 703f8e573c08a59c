"""What a user has declared about the parts of a request, in an OpenAPI document or a schema file."""

from msgspec import Struct

from reapipe.jsontext import Json


class Member(Struct, frozen=True, omit_defaults=True):
    """One part of a request. Tools and operations hold them by JSON pointer: `/body/title`, `/query/state`."""

    type: str | None = None
    """As JSON Schema names it."""
    description: str | None = None
    choices: tuple[Json, ...] = ()
    required: bool = False
    read_only: bool = False
