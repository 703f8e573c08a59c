"""The steps from the user's files to what the `start` stage stores."""

import hashlib
from pathlib import Path

from reapipe import jsontext
from reapipe.capture.document import Notice
from reapipe.episodes.loading import Served
from reapipe.episodes.own_start import OwnStart, StartData, rows_of
from reapipe.jsontext import Json
from reapipe.mistakes import text_of
from reapipe.refusal import Refusal
from reapipe.start_data.assembling import assembled
from reapipe.start_data.counters import with_counters
from reapipe.start_data.documents import document_in, state_of_document
from reapipe.start_data.files import STAGE, table_files
from reapipe.start_data.profiles import profiles_of


def start_data(served: Served, source: Path | Json, grow: int | None) -> StartData:
    """`source` is a folder, a state document or its file, or None for the state that `served` starts in."""
    environment, notices = served.environment, list[Notice]()
    if environment.model is None:
        cause = f"There is no state for start data to fill. {served.state.get('message', '')}".strip()
        raise Refusal(STAGE, "unsupported_target", cause, "Leave out `start_data` and `grow`.")
    if grow is not None and (type(grow) is not int or grow < 1):
        raise Refusal(STAGE, "invalid_request", f"`grow` is {grow!r}, and must be a number of rows.")

    content: Json
    if source is None:
        state, content = served.start, served.own_start and served.own_start.sha256
    elif not isinstance(source, Path):
        (state, notices), content = state_of_document(served, source, None), source
    elif source.is_dir():
        state, notices = assembled(environment, profiles_of(environment, environment.initial), source)
        content = [(file.name, text_of(STAGE, file)) for file in table_files(source)]
    else:
        state, notices = state_of_document(served, content := document_in(source), source)
    if grow:
        from reapipe.start_data.growing import grown  # Faker is slow to import.

        state, shortfall = grown(served, with_counters(environment, state), grow)
        notices, content = [*notices, *shortfall], rows_of(state)

    state, sha256 = with_counters(environment, state), hashlib.sha256(jsontext.dumps(content)).hexdigest()
    return StartData.of(OwnStart(state, sha256, tuple(notices)))
