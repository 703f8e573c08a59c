"""Run a checker: the user's function that says whether a written task has been done."""

from reapipe.engine import state as engine
from reapipe.engine.environment import Checker, Environment
from reapipe.jsontext import Json, dumps, loads
from reapipe.rules.calls import Misuse
from reapipe.rules.files import RulesFile
from reapipe.rules.knowledge import Knowledge
from reapipe.rules.registry import Rule
from reapipe.rules.state import State
from reapipe.rules.transaction import Transaction


def checker_of(rule: Rule, file: RulesFile, knowledge: Knowledge) -> Checker:
    """A checker that fails raises a refusal with its line, since a fault is no reward."""
    if not rule.takes(3):
        raise file.mistake(rule.line, f"{rule.name} must take (start, final, answer).")

    def check(environment: Environment, start: engine.State, final: engine.State, answer: Json) -> bool:
        scopes = (environment.scope(state, {}) for state in (start, final))
        states = [State(Transaction(environment.compiler, scope, knowledge, is_writable=False)) for scope in scopes]
        with file.running(rule):
            if not isinstance(verdict := rule.function(*states, loads(dumps(answer))), bool):
                raise Misuse(f"A checker returns True or False, and not {type(verdict).__name__}.")
        return verdict

    return check
