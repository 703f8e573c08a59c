"""Run a rules file, and say at which of its lines anything went wrong."""

import hashlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Self

from msgspec import Struct

from reapipe.engine.scope import Unanswerable
from reapipe.mistakes import refusal_at, text_of
from reapipe.refusal import Refusal
from reapipe.rules.calls import ApiError, Misuse
from reapipe.rules.registry import Declared, Rule, Rules, declared_in

_STAGE = "rules"


class RuleFailure(Unanswerable, Refusal):
    """A rule raised. A call is refused for it, and any other work ends."""

    def __init__(self, cause: str) -> None:
        Refusal.__init__(self, _STAGE, "configuration_invalid", cause)
        self.reason, self.message = "rule-failed", cause


class RulesFile(Struct, frozen=True):
    name: str
    """Without its folder, since it shows in answers."""
    source: str

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path.name, text_of(_STAGE, path))

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()

    def run(self) -> Declared:
        """Execute it. What it prints goes to stderr, since stdout may carry a protocol."""
        module = sys.modules[self._module] = ModuleType(self._module)
        vars(module)["print"] = partial(print, file=sys.stderr)
        try:
            exec(compile(self.source, self.name, "exec", dont_inherit=True), vars(module))
        except SyntaxError as error:
            raise self.mistake(error.lineno, f"It is not Python: {error.msg}.") from error
        except (Exception, SystemExit) as error:
            raise self.mistake(self._line_of(error), _described(error)) from error
        found = {id(value): value for value in vars(module).values() if isinstance(value, Rules)}
        if len(found) != 1:
            raise self.mistake(None, f"It makes {len(found) or 'no'} Rules.", "Write `rules = reapipe.Rules()` once.")
        return declared_in(found.popitem()[1])

    def mistake(self, line: int | None, cause: str, advice: str = "") -> Refusal:
        return refusal_at(_STAGE, self.name, line, cause, advice)

    @contextmanager
    def running(self, rule: Rule) -> Iterator[None]:
        """Turn whatever a rule raises into a failure that names the innermost of the file's lines."""
        try:
            yield
        except Unanswerable:
            raise
        except (Exception, SystemExit) as error:
            line = self._line_of(error) or rule.line
            raise RuleFailure(f"{self.name}:{line}: in {rule.name}: {_described(error)}") from error

    @property
    def _module(self) -> str:
        return f"reapipe_rules_{self.sha256[:16]}"

    def _line_of(self, error: BaseException) -> int | None:
        frames = traceback.walk_tb(error.__traceback__)
        return next(
            (line for frame, line in list(frames)[::-1] if frame.f_globals.get("__name__") == self._module), None
        )


def _described(error: BaseException) -> str:
    if isinstance(error, Misuse):
        return str(error)
    if isinstance(error, ApiError):
        return "Only a tool's rule can raise an ApiError."
    return f"{type(error).__name__}: {error}"[:500]
