"""Why a run cannot go on."""


class Stopped(Exception):
    """The run cannot go on. Neither text holds a credential."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".rstrip()


class Spent(Stopped):
    """The budget is used up."""


class Interrupted(Stopped):
    """The user asked for the run to end."""


class Unanswered(Stopped):
    """A call was sent and got no answer, so the application may have carried it out."""
