"""A call and its reply as a rule sees them. They hold copies, so a rule may change them."""

from dataclasses import dataclass, field

from reapipe.jsontext import Json


@dataclass
class Call:
    """A call of a tool, after any dialect has been decoded.

    In JSON-RPC and GraphQL its body is `{"params": ...}`, and that of its reply has a `result` or an `error`.
    """

    tool: str
    path: dict[str, str] = field(default_factory=dict)
    """The parameters of the path."""
    query: dict[str, Json] = field(default_factory=dict)
    """Each value is a text, or a list of texts if the parameter was repeated."""
    body: Json = None
    headers: dict[str, str] = field(default_factory=dict)
    method: str = ""
    user: str | None = None
    """Who asks, where the capture has several users."""
    tenant: str | None = None
    """Whose rows it is about, where the capture has several tenants."""


@dataclass
class Reply:
    """An answer. With a status of 400 or more, whatever the call has written is undone."""

    status: int
    body: Json = None
    """JSON, which may hold rows, or a text. None is no body."""
    headers: dict[str, str] = field(default_factory=dict)


class ApiError(Exception):
    """Raise it anywhere in a tool's rule to answer with an error of the application's. Its writes are undone."""

    def __init__(self, status: int, body: Json = None, headers: dict[str, str] | None = None) -> None:
        super().__init__(status, body)
        self.reply = Reply(status, body, headers or {})


class Misuse(Exception):
    """A rule asked for something that cannot be. The message is a whole explanation."""
