"""A store of values under paths, in which a folder is only the start of some keys.

GET /store/shop/?list  ->  ["till", "web/"]
"""

from collections.abc import Sequence

from reapipe.learn.rows.drafts import Call, Endpoint
from reapipe.model.values import Pointer, is_list, leaves, pick


def set_listings_aside(endpoint: Endpoint) -> None:
    """Such calls answer otherwise than the rest of their tool's, and so teach nothing about those."""
    if endpoint.tool.method == "GET" and any(parameter.spans for parameter in endpoint.tool.parameters[-1:]):
        of_folders = [call for call in endpoint.calls if folder_of(call)[-1:] in ("", "/")]
        listed = [call for call in of_folders if call.status < 400]
        if listed and all(map(names_at, listed)) and len(of_folders) < len(endpoint.calls):
            endpoint.listings = listed
            endpoint.calls = [call for call in endpoint.calls if call not in of_folders]


def folder_of(call: Call) -> str:
    return str(call.inputs["path"][call.endpoint.tool.parameters[-1].name])


def names_at(call: Call) -> list[Pointer]:
    """Where an answer holds a list of texts."""
    lists = ((at, value) for at, value in leaves(call.answer, keep_whole=is_list) if isinstance(value, list))
    return [at for at, names in lists if names and all(isinstance(name, str) for name in names)]


def spells_whole_keys(listings: Sequence[Call]) -> bool:
    return all(name.startswith(folder_of(call)) for call in listings for name in pick(call.answer, names_at(call)[0]))


def add_listed_keys(endpoint: Endpoint) -> None:
    """Each key that was only listed is a row too. One row stands for whatever lies in a folder that nobody opened."""
    if not endpoint.listings or endpoint.loose:
        return
    binding, is_whole = endpoint.addressed[-1], spells_whole_keys(endpoint.listings)
    table = binding.table
    listed = [
        (call, name if is_whole else folder_of(call) + name)
        for call in endpoint.listings
        for name in pick(call.answer, names_at(call)[0])
    ]
    for call, key in sorted(listed, key=lambda pair: pair[1].endswith("/")) if table.stable else ():
        if not (key.endswith("/") and any(other.startswith(key) for other in table.by_identity.keys() - {key})):
            (table.by_identity.get(key) or table.add(key, key)).observe(binding.column, call.time, key)
