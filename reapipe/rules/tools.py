"""Answer a call by the rules of its tool. Each wraps those before it in the file, and the first the learned program."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.engine.doubts import sum_up
from reapipe.engine.environment import Environment
from reapipe.engine.scope import Unanswerable
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.model.answer import Answer
from reapipe.model.exchange import Request, Response
from reapipe.model.expressions import Caveat
from reapipe.model.inputs import inputs_of
from reapipe.model.routing import Match
from reapipe.model.values import frozen
from reapipe.rules import state as views
from reapipe.rules.calls import ApiError, Call, Misuse, Reply
from reapipe.rules.doubts import doubted_values, still_doubted
from reapipe.rules.exchanges import call_of, reply_of, request_of, response_of
from reapipe.rules.files import RulesFile
from reapipe.rules.knowledge import Knowledge
from reapipe.rules.registry import ToolRule
from reapipe.rules.transaction import Transaction
from reapipe.rules.unread import Unread, recorded_parts


class Outcome(NamedTuple):
    answer: Answer
    state: State
    searched: dict[str, bool] = {}  # noqa: RUF012
    """As in `Transaction.searched`."""


class RuledTool:
    """What the engine is handed for one tool."""

    def __init__(self, name: str, rules: Sequence[ToolRule], file: RulesFile, knowledge: Knowledge) -> None:
        self.rules, self.names = tuple(rules), tuple(declared.rule.name for declared in rules)
        self._name, self._file, self._knowledge = name, file, knowledge
        own = [record.response for record in knowledge.records[name]]
        self._examples = [*own, *knowledge.failures]
        self._may_be_empty = any(response.status < 300 and response.body.value is None for response in own)
        self._recorded = recorded_parts([call for call, _ in knowledge.exchanges(name)])
        self._usual_status = next((response.status for response in own if response.status < 300), 200)

    def answer(self, environment: Environment, state: State, request: Request, match: Match) -> tuple[Answer, State]:
        """Wrappers see the program's answer even where a recording stands in for it. If they leave it, that does."""
        answer, after, _ = self.run(environment, state, request, match)
        operation = environment.operations.get(self._name)
        if (
            operation
            and operation.verbatim
            and state is environment.initial
            and set(self.names).isdisjoint(answer.rules)
        ):
            return environment.learned(state, request, match)
        return answer, after

    def run(self, environment: Environment, state: State, request: Request, match: Match) -> Outcome:
        return self._through(self.rules, environment, state, request, match)

    def _through(
        self, rules: Sequence[ToolRule], environment: Environment, state: State, request: Request, match: Match
    ) -> Outcome:
        if not rules:
            return Outcome(*environment.learned(state, request, match, verbatim=False))
        *inner, declared = rules
        scope = environment.scope(state, inputs_of(request, match))
        scope.salt, scope.tool = f"{scope.salt}/{declared.rule.name}", self._name
        transaction, beneath = Transaction(environment.compiler, scope, self._knowledge), list[Outcome]()
        call, is_passed_on = call_of(request, match), True

        def learned(given: Call) -> Reply:
            nonlocal is_passed_on
            if not isinstance(given, Call):
                raise Misuse("`learned` takes the call.")
            sent, found = request_of(given, request, match)
            outcome = self._through(inner, environment, scope.state, sent, found)
            if outcome.answer.source == "refused":
                raise Unanswerable(outcome.answer.reason or "", outcome.answer.response.body.value["message"])
            scope.state, is_passed_on = outcome.state, is_passed_on and sent is request
            beneath.append(outcome)
            for caveat, values in doubted_values(outcome.answer):
                transaction.inherit(caveat, values)
            return reply_of(outcome.answer.response)

        unread = Unread(call, self._recorded)
        with self._file.running(declared.rule):
            try:
                reply = declared.rule.function(call, views.State(transaction), *[learned] * declared.wraps)
            except ApiError as error:
                reply, scope.state = error.reply, state
            response = self._response(reply, beneath)

        after = scope.state._replace(writes=max(scope.state.writes, state.writes + scope.write.changed))
        is_kept = response.status < 400 and after.tables is not state.tables
        searched = {table: many for one in beneath for table, many in one.searched.items()} | transaction.searched
        if not beneath and response.status < 400:
            scope.doubts += (Caveat("novel", f"no recorded call sent {part}, and no rule reads it") for part in unread)
        answer = beneath[-1].answer if beneath else Answer(response, "state", self._name)
        if beneath[1:] or not (beneath and is_passed_on and _is_same(response, answer.response)) or scope.write.changed:
            doubts, guessed = sum_up(scope.doubts, (), None, scope.write)
            kept = (doubt for one in beneath for doubt in still_doubted(one.answer, response))
            answer = replace(
                answer,
                response=response,
                view=environment.coverage[self._name].kind if answer.source == "state" else None,
                guessed=tuple(sorted({*answer.guessed, *guessed})),
                doubts=tuple(dict.fromkeys([*kept, *doubts])),
                rows=answer.rows if response.status < 400 else (),
                rules=tuple(dict.fromkeys([declared.rule.name, *answer.rules, *scope.rules])),
            )
        return Outcome(answer, after if is_kept else state, searched)

    def _response(self, reply: Json, beneath: Sequence[Outcome]) -> Response:
        if reply is None and (beneath or not self._may_be_empty):
            raise Misuse("It returned nothing. Return a body or a Reply, such as Reply(204).")
        if not isinstance(reply, Reply):
            reply = Reply(self._usual_status, reply)
        examples = [*(one.answer.response for one in beneath), *self._examples]
        return response_of(Reply(reply.status, views.as_json(reply.body), reply.headers), examples)


def _is_same(one: Response, other: Response) -> bool:
    sides = ((side.status, dict(side.headers), frozen(side.body.value)) for side in (one, other))
    return next(sides) == next(sides)
