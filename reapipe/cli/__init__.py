"""The `reapipe` command. Each module here that exposes `command` is a subcommand, imported only when it is used."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence

import click

from reapipe.cli.text.terminal import print_json, printable, say, tell
from reapipe.refusal import Refusal

__all__ = ["main", "print_json", "printable", "say", "tell"]

INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        known = self.list_commands(ctx)
        if args[0] not in known and not ctx.resilient_parsing:
            from difflib import get_close_matches

            for nearest in get_close_matches(args[0], known, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {nearest!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            refusal = Refusal(ctx.invoked_subcommand or "reapipe", "cancelled", "Interrupted.")
        except Refusal as error:
            refusal = error
        tell(f"reapipe: {refusal}")
        raise SystemExit(INTERRUPTED if refusal.code == "cancelled" else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="reapipe", prog_name="reapipe")
def reapipe() -> None:
    """Turn a HAR recording into a stateful copy of the application's API, served over MCP."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    reapipe.main(sys.argv[1:] if arguments is None else arguments, prog_name="reapipe")
