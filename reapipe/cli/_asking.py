"""What `verify` and `explore` share: what they may do, and how they run and end."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import TYPE_CHECKING, Any

import click
import msgspec

from reapipe.cli._options import together
from reapipe.cli._target import Command
from reapipe.cli.text.terminal import print_bytes, say
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.episodes.loading import Served
    from reapipe.explore.run import Ending, Run
    from reapipe.explore.safety.permissions import Permissions
    from reapipe.explore.target import Access, Target


def permitting(command: Command) -> Command:
    """The command takes the first three as one `permissions`."""
    options: tuple[Callable[[Command], Command], ...] = (
        click.option("--allow-writes", is_flag=True, help="Also make rows, change those alone, and remove them again."),
        click.option("--disposable", is_flag=True, help="Also change other rows, and call tools of unknown effect."),
        click.option("--exclude", multiple=True, metavar="GLOB", help="Never call this tool, path or 'METHOD path'."),
        click.option("--dry-run", is_flag=True, help="Print the first calls, and send none."),
        click.option("--seed", type=int, default=0, show_default=True, help="Chooses the rows and the values."),
        click.option("--force", is_flag=True, help="Replace the output if it exists."),
    )

    @functools.wraps(command)
    def with_permissions(*, allow_writes: bool, disposable: bool, exclude: Sequence[str], **others: Any) -> Any:
        from reapipe.explore.safety.permissions import Permissions

        return command(
            permissions=Permissions("disposable" if disposable else "own-rows" if allow_writes else "read", exclude),
            **others,
        )

    return together(*options)(with_permissions)


def check_askable(stage: str, served: "Served", permissions: "Permissions") -> None:
    """An exclusion that matches nothing is likely to be a slip, and would leave its route open."""
    from reapipe.capture.echoes import Echo
    from reapipe.explore.safety.permissions import matches, matches_path

    if served.environment.model is None:
        cause = f"The copy has no state, and only replays. {served.state.get('message', '')}"
        raise Refusal(stage, "unsupported_target", cause.rstrip())
    tools, exchanges = served.catalog.api.tools, served.catalog.api.exchanges
    token_paths = {echo.path for record in exchanges for echo in Echo.all_in(record.request.headers)}
    for pattern in permissions.exclude:
        is_page = any(matches_path(pattern, "GET", path) for path in ("/", *token_paths))
        if not (is_page or _fits_route(pattern, served) or any(matches(pattern, tool) for tool in tools)):
            advice = "Give a tool's name or route as `reapipe manifest` lists it, with * for any text."
            raise Refusal(stage, "invalid_request", f"--exclude {pattern!r} matches no tool.", advice)


def _fits_route(pattern: str, served: "Served") -> bool:
    """Whether it is a path of some tool, such as that of one row."""
    from fnmatch import fnmatchcase

    from reapipe.model.routing import path_values

    method, _, path = pattern.rpartition(" ")
    tools = (tool for tool in served.catalog.api.tools if fnmatchcase(tool.method, method or "*"))
    return path.startswith("/") and any(
        path_values(tool, path) is not None or path_values(tool, path.rstrip("/*")) is not None for tool in tools
    )


def target_for(
    stage: str, access: "Access", served: "Served", permissions: "Permissions", **files: Any
) -> AbstractContextManager["Target"]:
    from reapipe.explore.target import open_target
    from reapipe.model.routing import Router

    is_excluded = functools.partial(permissions.excludes_request, Router(served.catalog.api.tools))
    return open_target(access, served, stage=stage, is_excluded=is_excluded, **files)


@contextmanager
def live_run(served: "Served", target: "Target", permissions: "Permissions", seed: int) -> Iterator["Run"]:
    """One that shows its progress."""
    from reapipe.cli.text.asking import CallProgress
    from reapipe.explore.applications import Live
    from reapipe.explore.run import Run

    with closing(CallProgress(target.left)) as progress:
        yield Run(served, Live(target), permissions, progress.note, seed)


def rehearse(
    ask: Callable[["Run"], object],
    served: "Served",
    target: "Target",
    permissions: "Permissions",
    seed: int,
    as_json: bool,
) -> None:
    """Print the calls of a run in which the copy stands in for the application."""
    from reapipe.cli.text.asking import DryRun
    from reapipe.explore.applications import Live, Rehearsal
    from reapipe.explore.run import Run

    plan = DryRun(rehearsal := Rehearsal(Live(target), target.left), target)
    ask(Run(served, rehearsal, permissions, plan.note, seed))
    plan.show(as_json=as_json)


def report(result: "Ending", text: str, target: "Target", as_json: bool) -> None:
    if as_json:
        print_bytes(target.conceal(msgspec.json.format(msgspec.json.encode(result)).decode()).encode() + b"\n")
    else:
        say(target.conceal(text))


def end(stage: str, result: "Ending", permissions: "Permissions", whereabouts: str = "") -> None:
    """Exit with a failure if the run was stopped, or has left rows of its own behind."""
    if result.interrupted:
        raise Refusal(stage, "cancelled", "Interrupted.", whereabouts)
    if result.stopped:
        raise Refusal(stage, "configuration_invalid", result.stopped, whereabouts)
    if permissions.level != "disposable" and not all(one.is_trace for one in result.leftovers):
        raise SystemExit(1)
