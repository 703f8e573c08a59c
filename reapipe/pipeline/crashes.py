"""Turn an unexpected exception in a stage into a refusal that names the stage."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reapipe.refusal import Refusal


def is_debugging() -> bool:
    return bool(os.environ.get("REAPIPE_DEBUG"))


@contextmanager
def as_refusals(stage: str) -> Iterator[None]:
    """Turn any exception into a Refusal. With REAPIPE_DEBUG set, a fault in reapipe keeps its traceback."""
    try:
        yield
    except Refusal:
        raise
    except (MemoryError, RecursionError) as error:
        fault = "does not fit in memory" if isinstance(error, MemoryError) else "is nested too deeply"
        raise Refusal(stage, "resource_constraint", f"The capture {fault}.", "Record a smaller one.") from error
    except Exception as error:
        if is_debugging():
            raise
        # The exception's message is left out: it may quote a secret.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"reapipe failed with {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}."
        advice = "That is a fault in reapipe; REAPIPE_DEBUG=1 shows the traceback."
        raise Refusal(stage, "unsupported_target", cause, advice) from error
