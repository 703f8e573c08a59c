"""Whose calls the new ones are."""

from reapipe.episodes.loading import Served
from reapipe.model.exchange import USER
from reapipe.refusal import Refusal
from reapipe.wire.users import Users


def caller(served: Served, chosen: str | None, stage: str) -> str | None:
    """The user to write into each call, as the capture's records name it.

    Where the capture's several credentials count as one user, calls name nobody. A 403 to one of those credentials
    would tell them apart.
    """
    recorded = (dict(record.request.headers).get(USER) for record in served.catalog.api.exchanges)
    labels = list(dict.fromkeys(filter(None, recorded)))
    users = served.wire.dialects.get("users")
    if not isinstance(users, Users):
        if chosen and chosen not in labels:
            raise Refusal(stage, "invalid_request", "The copy does not tell users apart.", "Leave out --as.")
        return labels[0] if len(labels) == 1 else None
    if chosen not in users.names:
        cause = f"The capture has no user {chosen!r}." if chosen else "The capture has several users."
        advice = f"Say whose the credentials are, with --as and one of: {', '.join(users.names)}."
        raise Refusal(stage, "invalid_request", cause, advice)
    return next(label for label in labels if users.aliases.get(label, label) == chosen)
