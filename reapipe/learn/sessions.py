"""Signing in and out: calls that change a cookie and no row, so that no read can confirm them.

POST /api/session {"user": "ann", "password": "..."} -> 204
DELETE /api/session -> 204
"""

import re

from msgspec.structs import replace

from reapipe.learn.outlines import Outline
from reapipe.model.expressions import Caveat
from reapipe.model.program import Operation
from reapipe.model.tools import Tool
from reapipe.model.words import normal

_ROUTE = re.compile(
    r"(user|auth|create|delete|destroy)?((log|sign)(in|on|out|off)|sessions?|auth(enticate|entication)?)(current|json)?"
)
_SIGNS_OUT = re.compile(r"(log|sign)(out|off)|^(delete|destroy)")
_UNCHECKED = Caveat("assumed", "the copy takes any credentials")


def is_session_call(outline: Outline) -> bool:
    """Whether a write with no effect on any row is named as signing in or out."""
    if outline.endpoint.reads or not outline.successes or any(case.effects for case in outline.operation.cases):
        return False
    return is_session_route(outline.endpoint.tool)


def is_session_route(tool: Tool) -> bool:
    return not tool.parameters and _name(tool) is not None


def signs_out(tool: Tool) -> bool:
    """Whether a route of sessions ends one."""
    return tool.method == "DELETE" or bool(_SIGNS_OUT.search(_name(tool) or ""))


def session_operation(outline: Outline) -> Operation:
    """It answers as recorded. The application may refuse a password, so a sign-in is doubted."""
    caveats = () if signs_out(outline.endpoint.tool) else (_UNCHECKED,)
    cases = tuple(
        case if case.fails else replace(case, side_effects=(), caveats=caveats) for case in outline.operation.cases
    )
    return replace(outline.operation, cases=cases)


def _name(tool: Tool) -> str | None:
    """The end of its route or of its procedure's name, as in `auth.signOut` or `/sessions/current`."""
    words = [normal(word) for literal in tool.literals for word in literal.split(".")]
    return next((name for name in ("".join(words[-1:]), "".join(words[-2:])) if _ROUTE.fullmatch(name)), None)
