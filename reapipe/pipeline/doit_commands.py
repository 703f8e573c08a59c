"""What doit was asked to do, where it does not tell a dodo.py: which variables are set, what to clean and to forget."""

# mypy: disable-error-code="import-untyped"

import sys
from collections.abc import Callable, Iterable

import doit
from doit.cmd_base import DodoTaskLoader
from doit.cmd_clean import Clean
from doit.cmdparse import CmdOption, CmdParse, CmdParseError


def variables(known: Iterable[str]) -> dict[str, str]:
    """The variables that are set. doit cannot list them, so a misspelt name is looked for on the command line."""
    names = [*(word.partition("=")[0] for word in sys.argv[1:] if _is_variable(word)), *known]
    return {name: value for name in names if (value := doit.get_var(name)) is not None}


def is_cleaning_chosen_tasks() -> bool:
    """Whether the command is `doit clean` with tasks or with `--clean-all`, and so not a plain `doit clean`."""
    words = [word for word in sys.argv[1:] if not _is_variable(word)]
    if "clean" not in words:
        return False
    parser = CmdParse(list(map(CmdOption, Clean.base_options + DodoTaskLoader.cmd_options + Clean.cmd_options)))
    try:
        _, from_command = parser.parse(words)
        options, tasks = parser.parse(from_command[1:])
    except CmdParseError:
        return False
    return from_command[:1] == ["clean"] and bool(tasks or options["cleanall"])


def on_forget(forget: Callable[[str | None], None]) -> None:
    """Tell `forget` of each task that the user has doit forget, by its name, or with None of `doit forget --all`."""
    if (database := doit.Globals.dep_manager) is None:  # as for tab completion
        return
    remove, remove_all = database.backend.remove, database.backend.remove_all

    def forget_one(task: str) -> None:
        forget(task)
        remove(task)

    def forget_all() -> None:
        forget(None)
        remove_all()

    database.remove, database.remove_all = forget_one, forget_all
    database.remove_success = lambda task: remove(task.name)  # doit forgets a failed task too, but its stages stand.


def _is_variable(word: str) -> bool:
    return "=" in word and not word.startswith("-")
