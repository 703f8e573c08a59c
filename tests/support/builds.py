"""Other builds of a capture, as a later learner might make them."""

import shutil

import reapipe
from reapipe.evidence import read_evidence, seal


def rebuilt_with(bundle, folder, change=lambda model: model, learner="later"):
    """A copy of a bundle whose state Evidence has another id, and whose model, as JSON, has gone through `change`."""
    (file,) = shutil.copytree(bundle, folder / "rebuilt").glob("envs/*/state.json")
    state = read_evidence(file)
    file.write_bytes(seal("state", state.parameters | {"learner": learner}, state.parents, change(state.result)).bytes)
    return reapipe.load(folder / "rebuilt")
