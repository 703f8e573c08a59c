"""How a draft is given up."""


class UnfairTask(Exception):
    """Drop this draft: its instruction would be ambiguous, or would not match what its calls do."""


def require(condition: object) -> None:
    if not condition:
        raise UnfairTask
