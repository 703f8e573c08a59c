"""The click group that finds each subcommand, and prints a refusal in place of a traceback."""

import importlib
import pkgutil
from pathlib import Path

import click

from reapipe.cli.text.terminal import tell
from reapipe.refusal import Refusal

INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules([str(Path(__file__).parent)])
        return sorted(module.name for module in modules if not (module.ispkg or module.name.startswith("_")))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__package__}.{cmd_name}").command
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
        from reapipe.cli.text.warnings import show_warnings  # --version and --help need no logging

        show_warnings()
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
