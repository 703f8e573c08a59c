"""What a user has declared about the parts of a request, in an OpenAPI document or a schema file."""

from msgspec import Struct
from msgspec.structs import replace

from reapipe.jsontext import Json


class Member(Struct, frozen=True, omit_defaults=True):
    """One part of a request. Tools and operations hold them by JSON pointer: `/body/title`, `/query/state`."""

    type: str | None = None
    """As JSON Schema names it."""
    description: str | None = None
    choices: tuple[Json, ...] = ()
    required: bool = False
    read_only: bool = False
    nullable: bool = False
    """Whether null is one of its values, beside those of its type."""
    lifted: tuple[str, ...] = ()
    """Which of `choices`, `required` and `read_only` a schema says that it does not have, whatever a document says."""

    def under(self, other: "Member") -> "Member":
        """With all that `other` says in place of its own."""
        own = replace(self, **{name: getattr(Member(), name) for name in other.lifted})
        return Member(
            type=other.type or own.type,
            description=other.description or own.description,
            choices=other.choices or own.choices,
            required=(other.required or own.required) and not other.read_only,
            read_only=other.read_only or (own.read_only and not other.required),
            nullable=other.nullable or own.nullable,
        )
