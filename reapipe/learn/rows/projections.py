"""Rows that an answer shows without their key, because the request chose other members.

GET /articles?fields=title,writer.name  ->  [{"title": "Pruning", "writer": {"name": "Ann Reed"}}]
"""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import Call, Observation, ResponseLocation


def recognise_parts(location: ResponseLocation, locations: Sequence[ResponseLocation]) -> None:
    """Where a request names members of an inner object, take it for the one row of a list that has those."""
    inner = [step for step in location.pointer if isinstance(step, str) and step != "*"][-1:]
    if not inner or not location.endpoint.reads or (location.key and all(each.key for each in location.observations)):
        return
    if not all(any(f"{inner[0]}." in sent for sent in each.call.carried) for each in location.observations):
        return
    for listing in (other for other in locations if other.key and other.pointer[-1:] == ("*",)):
        keys = [_keys_of_wholes(part, listing) for part in location.observations if listing is not location]
        if keys and all(len(found) == 1 for found in keys):
            location.key, location.twin = listing.key, listing
            for part, (key,) in zip(location.observations, keys, strict=True):
                part.key = key
            return


def _keys_of_wholes(part: Observation, listing: ResponseLocation) -> set[tuple[Json, ...]]:
    return {whole.key for whole in listing.observations if whole.key and part.value.items() <= whole.value.items()}


def recognise_projections(location: ResponseLocation) -> None:
    """Give an object that was shown without its key that of a whole one which it matches, or leave its call out."""
    whole = [observation for observation in location.observations if observation.key]
    if location.key and not location.endpoint.reads:
        location.observations = whole
    taken: set[tuple[Call, tuple[Json, ...]]] = set()
    for part in (observation for observation in location.observations if location.key and not observation.key):
        near = sorted(whole, key=lambda other: abs(other.call.time - part.call.time))
        fitting = (other.key for other in near if part.value.items() <= other.value.items())
        part.key = next((key for key in fitting if (part.call, key) not in taken), ())
        taken.add((part.call, part.key))
    if lost := {call for call, key in taken if not key}:
        location.observations = [observation for observation in location.observations if observation.call not in lost]
        location.endpoint.successes[:] = [call for call in location.endpoint.successes if call not in lost]
