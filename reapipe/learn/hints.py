"""Say which calls to record next, so that a gap closes."""

from reapipe.learn.calls import Endpoint
from reapipe.learn.operations import Outline
from reapipe.learn.rows.drafts import Kind
from reapipe.learn.workshop import Workshop


def hint_for(workshop: Workshop, outline: Outline, reason: str) -> str:
    endpoint = outline.endpoint
    call = _named(endpoint)
    written = [entity.kind for plan in outline.plans.values() for _, entity in plan.touched]
    reads = _reads_of(written[0] if written else endpoint.bindings[-1].kind if endpoint.bindings else None, endpoint)
    match reason:
        case "no-call":
            return f"Record a call of {call} that succeeds" + ("." if endpoint.reads else f", then {reads}.")
        case "body-unusable":
            return f"Record {call} again with a recorder that keeps whole request and response bodies."
        case "unconfirmed":
            return f"Record {call} again, then {reads}."
        case "no-observation" | "no-state-target":
            return f"Record {reads}, then {call} with a value that changes something, then the same reads again."
        case "path-varies":
            return f"Record the list of the things that the path of {call} names, then {call} for two of them."
        case "list-differs":
            return f"Record {call} with no filter and every page, then with each parameter alone."
        case "query-varies" | "query-body":
            return f"Record the lists that {call} is worked out from, and {call} with each value that agents will need."
    return f"Record {call} twice with no write between, and the lists that it is worked out from."


def _named(endpoint: Endpoint) -> str:
    return endpoint.tool.operation or f"{endpoint.tool.method} {endpoint.tool.template}"


def _reads_of(kind: Kind | None, write: Endpoint) -> str:
    """The reads that show a table's rows: recorded ones where there are any, and otherwise the likely ones."""
    sites = [site for site in kind.sites if site.endpoint.reads and not site.parent] if kind else []
    found = {site.listed: _named(site.endpoint) for site in sorted(sites, key=lambda site: len(site.sightings))}
    if found:
        return " and ".join(found.values())
    return (
        f"a read of what it writes, such as GET {write.tool.template}"
        if not write.tool.operation
        else "a read of what it writes"
    )
