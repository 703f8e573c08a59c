"""Train or test, by a hash. It depends on no seed, so tasks from separate runs can be pooled."""

import hashlib
import re
from collections.abc import Iterable, Sequence

from reapipe import jsontext
from reapipe.episodes.task import Split
from reapipe.jsontext import Json

TEST_SHARE = 0.25


def split_of(*names: str) -> Split:
    return "test" if _chance(names) < TEST_SHARE else "train"


def split_of_composition(shapes: Iterable[str]) -> Split:
    """A task is for testing if the shape of any of its parts is held out, so that training never meets that shape.

    One operator on its own is never held out: what is tested is a new way to combine known ones.
    """
    combined = (shape for shape in shapes if len(re.findall(r"\b(?!name\b)\w+", shape)) > 2)
    return "test" if any(_chance(["composition", shape]) < TEST_SHARE for shape in combined) else "train"


def _chance(names: Sequence[str]) -> float:
    return int(digest(names)[:4], 16) / 0x10000


def digest(value: Json) -> str:
    return hashlib.sha256(jsontext.dumps(value)).hexdigest()
