"""What to tell a user whose pipeline file or task file cannot be read."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def explained_by(refusal: Callable[[str, str], Exception]) -> Iterator[None]:
    """Raise `refusal(cause, advice)` if the block fails to read, decode, parse or validate a file.

    A ValueError is taken to be a fault in the content, and its message becomes the cause.
    """
    try:
        yield
    except OSError as error:
        raise refusal(f"Cannot read it: {error.strerror}.", "") from error
    except UnicodeError as error:
        raise refusal("It is not text.", "Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise refusal(f"It is not TOML: {error}.", "") from error
    except ValueError as error:
        raise refusal(str(error), "") from error
