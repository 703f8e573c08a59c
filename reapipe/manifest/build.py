"""From a capture to its manifest: the origin, the dialects and the tools, with what was left out."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from types import MappingProxyType

from reapipe.capture.document import Capture, Notice
from reapipe.manifest import overrides, traffic
from reapipe.manifest.document import Manifest
from reapipe.manifest.former import fits, former_tools, renamed_with_former
from reapipe.manifest.grouping import Grouping, Revise
from reapipe.manifest.lock.document import Lock
from reapipe.manifest.lock.tools import LockedNames, forwarding
from reapipe.manifest.operations import linked
from reapipe.manifest.origins import choose_origins
from reapipe.manifest.rules import RULES
from reapipe.model.exchange import Record
from reapipe.model.tools import Tool
from reapipe.model.words import listed
from reapipe.refusal import Refusal
from reapipe.wire import Wire
from reapipe.wire.hosts import Hosts
from reapipe.wire.registry import DIALECTS

MAX_TOOLS = 1000

_NOTHING: Mapping[str, str] = MappingProxyType({})
_BINARY = "The traffic is binary (Protobuf or the like), which cannot be modelled: record calls to a JSON API."
_BODIES = "Export it again with content, or use `reapipe record`."


def build_manifest(
    capture: Capture,
    *,
    rules: Sequence[str] = RULES,
    origin: str | None = None,
    other_origins: Sequence[str] | None = None,
    templates: Sequence[str] = (),
    names: Mapping[str, str] = _NOTHING,
    descriptions: Mapping[str, str] = _NOTHING,
    lock: Lock | None = None,
    ignore: Collection[str] = (),
    dialects: Collection[str] | None = None,
    revise: Revise | None = None,
) -> Manifest:
    """One tool for each route and operation of the capture's API. docs/tools.md describes the overrides."""
    if unknown := [rule for rule in rules if rule not in RULES]:
        raise overrides.invalid(f"There is no template rule {unknown[0]!r}.", f"The rules are {', '.join(RULES)}.")
    origin, *others = own = choose_origins(capture.records, origin, other_origins, lock.origin if lock else "")
    hosts = {"hosts": Hosts.of(origin, others)} if others else {}
    wire = Wire.spoken_in(_usable(capture.records, *own), DIALECTS if dialects is None else _known(dialects), **hosts)
    calls = wire.calls(capture.records)
    records, plain = _usable(calls, origin), _usable(wire.conventions.read(calls), origin)
    exchanges = _usable(capture.records, origin) if wire.dialects else []
    declared = [one for one in templates if not fits(one, exchanges) or fits(one, records)]
    grouping = Grouping(rules, declared, ignore, wire.mounts, wire.templates, revise)
    tools, operations = grouping.tools(records, plain if wire.conventions.dialects else None)
    excluded = _excluded(capture, own, tools)
    if not any(map(traffic.is_json, records)):
        raise _nothing_usable(capture, _excluded(capture, own, []))
    if len(tools) > MAX_TOOLS:
        raise _too_many(tools)
    former = former_tools(wire, exchanges, rules, templates, ignore)
    if lock:
        locked = LockedNames(lock, records, ignore)
        tools, former = locked.applied(tools, former)
        names, descriptions = locked.rekeyed(names), locked.rekeyed(descriptions)
        operations = operations and list(map(locked.with_parameters, operations))
    tools, former, listed = renamed_with_former(tools, former, names, descriptions)
    tools, kept = [tool for tool in tools if not tool.is_replaced], [tool for tool in tools if tool.is_replaced]
    if operations is not None:
        tools, operations = linked(tools, operations, [record.ordinal for record in records])
    if kept:
        tools, operations = [*tools, *forwarding(kept, tools)], operations or tools
    return Manifest(
        name=traffic.name_of(origin),
        origin=origin,
        template_rules=tuple(rules),
        tools=tuple(tools),
        excluded=excluded,
        warnings=tuple(_warnings(capture, own, excluded, wire.users)),
        dialects=wire.settings(),
        operations=tuple(operations or ()),
        former=tuple(former),
        former_listed=tuple(listed),
    )


def _usable(records: Sequence[Record], *origins: str) -> list[Record]:
    usable = [record for record in records if record.origin in origins and not traffic.exclusion(record)]
    return [record for record, then in zip_longest(usable, usable[1:]) if not traffic.is_handshake(record, then)]


def _known(dialects: Collection[str]) -> Collection[str]:
    if unknown := [name for name in dialects if name not in DIALECTS]:
        raise overrides.invalid(f"There is no dialect {unknown[0]!r}.", f"The dialects are {', '.join(DIALECTS)}.")
    return dialects


def _excluded(capture: Capture, own: Sequence[str], tools: Sequence[Tool]) -> dict[str, int]:
    def reason(record: Record) -> str:
        if record.origin not in own and (own[0] or traffic.is_third_party(record.origin)):
            return "other-origin"
        return traffic.exclusion(record) or ("no-body" if traffic.lacks_answer(record) else "non-json")

    cited = {int(ordinal) for tool in tools for ordinal in tool.records}
    return dict(sorted(Counter(reason(record) for record in capture.records if record.ordinal not in cited).items()))


def _warnings(capture: Capture, own: Sequence[str], excluded: dict[str, int], users: Sequence[str]) -> Iterator[Notice]:
    origins = traffic.json_origins(capture.records)
    others = Counter(record.origin for record in capture.records if record.origin not in own)
    if others:
        apis = Counter({other: origins[other] for other in others if origins[other]})
        advice = f" JSON calls went to {_counts(apis)}: set `origin` or `other_origins` to use those." if apis else ""
        yield Notice("other-origins", f"Calls to other origins were left out: {_counts(others)}.{advice}")
    if users:
        cause = f"The calls were made by {len(users)} users: {', '.join(map(ascii, users))}."
        yield Notice(
            "several-users", f"{cause} An episode acts as the first, unless it chooses or signs in as another."
        )
    if "no-body" in excluded:
        yield Notice(
            "no-body", f"Calls left out because the HAR has no answer for them: {excluded['no-body']}. {_BODIES}"
        )
    if "binary-rpc" in excluded:
        yield Notice("binary-rpc", f"{excluded['binary-rpc']} calls were left out. {_BINARY}")


def _nothing_usable(capture: Capture, excluded: dict[str, int]) -> Refusal:
    reasons = Counter(capture.skipped) + Counter(excluded)
    hosts = Counter(capture.origins) or Counter(record.origin for record in capture.records)
    if "binary-rpc" in reasons:
        advice = _BINARY
    elif "no-body" in reasons:
        advice = "Save the HAR again with response bodies, while the application makes its JSON calls."
    else:
        advice = "Record while the application makes JSON calls, and check that no filter hides its API's host."
    cause = (
        f"None of the {capture.entries} entries is a usable JSON API call. "
        f"Left out: {_counts(reasons) or 'nothing'}. Hosts seen: {_counts(hosts) or 'none'}."
    )
    return Refusal("manifest", "unsupported_target", cause, advice)


def _too_many(tools: Sequence[Tool]) -> Refusal:
    parent, count = Counter(tool.template.rpartition("/")[0] for tool in tools).most_common(1)[0]
    cause = f"The capture gives {len(tools)} tools and the limit is {MAX_TOOLS}; {count} of them are under {parent}/."
    return Refusal("manifest", "resource_constraint", cause, "Declare `templates` for paths that are one route.")


def _counts(counts: Counter[str], most: int = 8) -> str:
    return listed([f"{name} ({count})" for name, count in counts.most_common()], most)
