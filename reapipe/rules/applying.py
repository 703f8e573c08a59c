"""Make an engine of a learned model and a rules file."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import product

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.engine.environment import Environment, Writes
from reapipe.manifest.api import Api
from reapipe.mistakes import unknown
from reapipe.model import expressions as e
from reapipe.model.coverage import Coverage
from reapipe.model.program import Model, Operation
from reapipe.model.tools import Tool
from reapipe.rules import tables
from reapipe.rules.calls import Misuse
from reapipe.rules.checkers import checker_of
from reapipe.rules.coverage import with_rules_named
from reapipe.rules.files import RulesFile
from reapipe.rules.knowledge import Knowledge
from reapipe.rules.registry import RouteRule, ToolRule
from reapipe.rules.roles import Roles
from reapipe.rules.routes import route_of
from reapipe.rules.starting import with_start_rows
from reapipe.rules.tools import RuledTool


def with_rules(
    file: RulesFile, api: Api, learned: Model | None, *, state_id: str, writes: Writes
) -> tuple[Environment, Api]:
    """The engine, and the API with whatever routes and parameters the rules add. Any mistake is refused here."""
    rules = file.run()
    learned = learned or Model(tuple(Coverage(tool.name, False, "recorded") for tool in api.operations))
    model = replace(learned, seed=learned.seed or state_id)
    for route in rules.routes:
        api, model = _with_route(api, model, route, file)
    own = [ToolRule(route.rule, (route.rule.name,), route.query) for route in rules.routes]
    chains = _chains([*own, *rules.tools], model, file)
    api = api._replace(tools=_with_queries(api.tools, chains), operations=_with_queries(api.operations, chains))
    knowledge = Knowledge(model, api.operations, api.plain)
    for storage in rules.storage:
        model = tables.with_storage(model, storage, file)
    for column in rules.columns:
        model = tables.with_column(model, column, file, knowledge)
    model = with_start_rows(_with_chains(model, chains), rules.starts, file, knowledge)

    ruled = {name: RuledTool(name, chain, file, knowledge) for name, chain in chains.items()}
    trial = Environment(api.operations, api.plain, model, writes=writes, ruled=ruled)
    _try_columns(trial)
    roles = Roles(trial, ruled)
    coverage = (roles.of(entry) if entry.source == "rule" else entry for entry in model.coverage)
    model = replace(
        model, coverage=tuple(with_rules_named(entry, model) for entry in coverage), stamps=tuple(roles.stamps)
    )
    state_id = _state_id(state_id, learned, model)
    checkers = {rule.name: checker_of(rule, file, knowledge) for rule in rules.checkers}
    tools, records = api.operations, api.plain
    return Environment(tools, records, model, state_id=state_id, writes=writes, ruled=ruled, checkers=checkers), api


def _with_route(api: Api, model: Model, declared: RouteRule, file: RulesFile) -> tuple[Api, Model]:
    try:
        tool, plain, operation = route_of(declared, api)
    except Misuse as error:
        raise file.mistake(declared.rule.line, str(error)) from None
    writes = tool.method != "GET" if declared.writes is None else declared.writes
    coverage, operations = (*model.coverage, Coverage(tool.name, writes, "rule")), (*model.operations, operation)
    api = api._replace(tools=(*api.tools, tool), operations=(*api.operations, plain))
    return api, replace(model, coverage=coverage, operations=operations)


def _chains(declared: Sequence[ToolRule], model: Model, file: RulesFile) -> dict[str, list[ToolRule]]:
    """Each tool's rules, the innermost first. One that replaces the tool is innermost wherever it stands."""
    sources, chains = {entry.tool: entry.source for entry in model.coverage}, dict[str, list[ToolRule]]()
    for one in sorted(declared, key=lambda one: one.wraps):
        name, line = one.rule.name, one.rule.line
        if one.wraps and not one.rule.takes(3):
            raise file.mistake(line, f"{name} must take (call, state) or (call, state, learned).")
        for pattern in one.patterns:
            if not any(fnmatchcase(tool, pattern) for tool in sources):
                raise file.mistake(line, unknown("tool", pattern, sources))
        for tool in (tool for tool in sources if any(fnmatchcase(tool, pattern) for pattern in one.patterns)):
            if tool in chains and not one.wraps:
                raise file.mistake(line, f"{chains[tool][0].rule.name} answers {tool} already.", "Wrap it instead.")
            if tool in chains or not one.wraps or sources[tool] != "withheld":
                chains.setdefault(tool, []).append(one)
            elif tool in one.patterns:
                cause = f"{tool} is withheld, so there is no learned answer to wrap."
                raise file.mistake(line, cause, "Answer it with a function of (call, state).")
    return chains


def _with_queries(tools: Sequence[Tool], chains: Mapping[str, Sequence[ToolRule]]) -> list[Tool]:
    def added(tool: Tool) -> Iterator[str]:
        rules = (rule for name in tool.uses or (tool.name,) for rule in chains.get(name, ()))
        return (name for rule in rules for name in rule.query if name not in tool.query)

    return [replace(tool, query=tool.query | dict.fromkeys(added(tool), ())) for tool in tools]


def _with_chains(model: Model, chains: Mapping[str, Sequence[ToolRule]]) -> Model:
    """A tool that a rule replaces loses its program."""
    operations, coverage = {operation.tool: operation for operation in model.operations}, []
    for entry in model.coverage:
        chain, name = chains.get(entry.tool, ()), entry.tool
        if chain and not chain[0].wraps and entry.source != "rule":
            declared = operations[name].declared if name in operations else {}
            operations[name] = Operation(name, (), declared=declared)
            entry = Coverage(name, entry.writes, "rule", entry.kind, entry.table, records=entry.records)
        coverage.append(replace(entry, rules=tuple(one.rule.name for one in chain)))
    return replace(model, operations=tuple(operations.values()), coverage=tuple(coverage))


def _try_columns(environment: Environment) -> None:
    """A column's rule that fails on a recorded row is a mistake in the file, rather than in some later call."""
    scope = environment.scope(environment.initial, {})
    for table in environment.compiler.tables.values():
        ruled = (column for column, formula in table.computed.items() if isinstance(formula, e.Supplied))
        for column, row in product(ruled, table.rows):
            environment.compiler.reader(table.name, column)(scope, row)


def _state_id(state_id: str, learned: Model, ruled: Model) -> str:
    """Saved states stay valid through any edit that leaves the stored columns and the first rows alone."""
    before, after = ([(t.name, t.key, t.stored, t.rows) for t in model.tables] for model in (learned, ruled))
    return state_id if before == after else "ev_" + hashlib.sha256(jsontext.encode([state_id, after])).hexdigest()
