"""The options that say where a live application is, and how to be let in."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from reapipe.cli._options import PATH, together

Command = Callable[..., Any]

_ABOVE_ZERO = click.FloatRange(0, min_open=True)
_SURELY_A_NAME = re.compile(r"[A-Z]+\d?(_[A-Z]+\d?)*")
"""Anything else in a variable's place may be the secret itself, which no message repeats."""


def reaching(calls: int) -> Callable[[Command], Command]:
    """--target, its limits and its credentials, which the command takes as one `access`."""
    options = (
        click.option("--target", required=True, metavar="URL", help="The live application. Nothing else is called."),
        click.option(
            "--calls", type=click.IntRange(1), default=calls, show_default=True, help="The most calls to make."
        ),
        click.option("--rate", type=_ABOVE_ZERO, default=5, show_default=True, help="The most calls in a second."),
        click.option(
            "--timeout",
            type=click.FloatRange(0, 3600, min_open=True),
            default=30,
            show_default=True,
            help="Seconds to wait for an answer.",
        ),
        click.option("--header-env", multiple=True, metavar="NAME=VARIABLE", help="Send a header from a variable."),
        click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="Send a header."),
        click.option(
            "--param-env",
            multiple=True,
            metavar="NAME=VARIABLE",
            help="Send a token in the query or body from a variable.",
        ),
        click.option("--session", type=PATH, help="A browser's saved session: Playwright's state, or a cookies.txt."),
        click.option(
            "--as", "as_user", metavar="USER", help="Whose the credentials are, if the capture has several users."
        ),
    )

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_access(
            *,
            target: str,
            calls: int,
            rate: float,
            timeout: float,
            header_env: Sequence[str],
            header: Sequence[str],
            param_env: Sequence[str],
            session: Path | None,
            as_user: str | None,
            **others: Any,
        ) -> Any:
            from reapipe.explore.target import Access, Secret

            headers = {
                name: Secret(value) for name, value in (*_typed(header), *_from_variables("--header-env", header_env))
            }
            parameters = {name: Secret(value) for name, value in _from_variables("--param-env", param_env)}
            try:
                access = Access(target, calls, rate, headers, parameters, session, as_user, timeout)
            except ValueError as error:
                raise click.UsageError(str(error)) from None
            return command(access=access, **others)

        return together(*options)(with_access)

    return decorate


def _typed(headers: Sequence[str]) -> Iterator[tuple[str, str]]:
    for header in headers:
        name, _, value = map(str.strip, header.partition(":"))
        if not (name and value):
            raise click.UsageError("--header takes 'NAME: VALUE', and one has no name or no value.")
        yield name, value


def _from_variables(option: str, assignments: Sequence[str]) -> Iterator[tuple[str, str]]:
    for assignment in assignments:
        name, _, variable = map(str.strip, assignment.partition("="))
        if not (re.fullmatch(r"[^\s:]+", name) and variable.strip("=")):
            raise click.UsageError(
                f"{option} takes NAME=VARIABLE: what to send, and the variable that holds its value."
            )
        if not (value := os.environ.get(variable, "").strip()):
            which = variable if _SURELY_A_NAME.fullmatch(variable) else f"The variable for {name}"
            raise click.UsageError(f"{which} is empty or not set. {option} takes a variable's name, not its value.")
        yield name, value
