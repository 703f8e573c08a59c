"""Running an agent on many tasks, in this process or on a Ray cluster."""

from reapipe.training.evaluation.batch import rollouts
from reapipe.training.evaluation.chat import ChatAgent
from reapipe.training.evaluation.rollout import Rollout

__all__ = ["ChatAgent", "Rollout", "rollouts"]
