"""The connection to a live application: the only code of `explore` that touches the network or holds a credential."""

from reapipe.explore.target.access import Access, Secret
from reapipe.explore.target.sending import Target, open_target
from reapipe.explore.target.stops import Interrupted, Spent, Stopped, Unanswered

__all__ = ["Access", "Interrupted", "Secret", "Spent", "Stopped", "Target", "Unanswered", "open_target"]
