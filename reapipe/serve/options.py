"""How to serve: what the caller chose, and what environment variables say about the rest."""

import re
from collections.abc import Mapping
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from reapipe.catalog import MAX_RESULT_BYTES, Answers
from reapipe.refusal import Refusal

LOG_LEVELS = ("debug", "info", "warning", "error")


class Options(Struct, frozen=True, kw_only=True):
    host: str | None = None
    port: int | None = None
    name: str | None = None
    """A name to serve under, in place of the environment's own."""
    stdio: bool = False
    http: bool = False
    """Whether to serve the application's own routes too."""
    rewrite_links: bool = False
    """Whether those routes point the links in bodies at the copy."""
    ui_origin: str | None = None
    """The origin of each state's web interface, with `*` for its label. By default it is below localhost."""
    strict: bool = False
    """Whether to refuse each call that would be doubted."""
    answers: Answers = "full"
    all_arguments: bool = False
    """Whether schemas also name the arguments that tools take on no evidence."""
    max_result_bytes: int = MAX_RESULT_BYTES
    allow_hosts: tuple[str, ...] = ()
    allow_origins: tuple[str, ...] = ()
    json: bool = False
    """Whether to log JSON lines even to a terminal."""
    log_level: str | None = None
    admin_token: str | None = None
    """What the data plane, and the managing and scoring of episodes, then ask for."""
    max_episodes: int = 10_000
    max_episode_bytes: int = 32 * 1024 * 1024
    idle_seconds: float = 3600

    def completed(self, variables: Mapping[str, str]) -> Self:
        """These options, with every open choice settled by its environment variable or its default."""

        def setting(variable: str, default: str) -> str:
            if variable in variables and not variables[variable].strip():
                raise _invalid(f"{variable} is set but blank.", "Give it a value, or unset it.")
            return variables.get(variable, default).strip()

        if self.stdio and self.http:
            raise _invalid("--stdio carries MCP alone, so it cannot go with --http.", "Choose one.")
        if self.rewrite_links and not self.http:
            raise _invalid("--rewrite-links is for the application's own routes.", "Add --http.")
        if self.ui_origin is not None and not re.fullmatch(r"https?://\*(\.[a-z0-9-]+)+(:\d{1,5})?", self.ui_origin):
            raise _invalid(f"{self.ui_origin!r} is no --ui-origin.", "Write one such as https://*.ui.example.com.")
        port = setting("MCP_PORT", "0") if self.port is None else str(self.port)
        if not (port.isdecimal() and len(port) <= 5 and int(port) <= 65535):
            raise _invalid(f"{port!r} is not a port.", "--port and MCP_PORT take a number from 0 to 65535.")
        level = self.log_level or setting("REAPIPE_LOG_LEVEL", "info").lower()
        if level not in LOG_LEVELS:
            raise _invalid(f"{level!r} is not a log level.", f"REAPIPE_LOG_LEVEL takes {', '.join(LOG_LEVELS)}.")
        token = setting("REAPIPE_ADMIN_TOKEN", "") or None if self.admin_token is None else self.admin_token
        if token is not None and not re.fullmatch(r"[\x21-\x7e]+", token):
            raise _invalid("The admin token is blank, or cannot go in a header.", "Use ASCII with no spaces.")
        return replace(
            self,
            host=self.host or setting("MCP_HOST", "127.0.0.1"),
            port=int(port),
            name=self.name or setting("ENVIRONMENT_NAME", "") or None,
            allow_hosts=self.allow_hosts or _words(variables.get("REAPIPE_ALLOW_HOSTS", "")),
            allow_origins=self.allow_origins or _words(variables.get("REAPIPE_ALLOW_ORIGINS", "")),
            all_arguments=self.all_arguments or variables.get("REAPIPE_ALL_ARGUMENTS") == "1",
            log_level=level,
            admin_token=token,
        )


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def _invalid(cause: str, advice: str) -> Refusal:
    return Refusal("serve", "configuration_invalid", cause, advice)
