"""The `ui` stage's work: read the recordings again, this time for their web interface."""

from reapipe.capture import Anonymiser
from reapipe.capture.aliases import Aliases
from reapipe.evidence import is_evidence
from reapipe.model.program import Model
from reapipe.pipeline.context import Context, capture_of, manifest_of
from reapipe.pipeline.recordings import merged
from reapipe.refusal import Refusal
from reapipe.ui.building import build_ui
from reapipe.ui.document import Ui
from reapipe.ui.reading import read_frontend


def interface_of(job: Context) -> tuple[Ui, dict[str, bytes]]:
    recipe = job.recipe
    if not (hars := [path for path in recipe.captures if not is_evidence(path)]):
        cause = f"{recipe.captures[0]} is Evidence, which holds no pages or scripts."
        raise Refusal("ui", "invalid_request", cause, "Give the HAR.")
    privacy = {option: getattr(recipe, option) for option in ("keep_secrets", "secret", "not_secret", "anonymise")}
    frontends = [read_frontend(path, **privacy) for path in hars]
    anonymiser = Anonymiser() if recipe.anonymise else None
    if anonymiser:  # It has to meet the people in the order in which inspection did.
        anonymiser.anonymised(merged([frontend.capture for frontend in frontends], recipe))
    model = state.result_as(Model) if (state := job.state()) else None
    aliases = Aliases(recipe.aliases).targets
    return build_ui(frontends, capture_of(job), manifest_of(job), model, aliases, anonymiser)
