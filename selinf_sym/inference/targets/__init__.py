"""A second measurement of the selected items, which the rows then report: another outcome, or a follow-up."""

from .followup import FollowUp, read_followup
from .outcome import Outcome, read_outcome
from .target import Estimator, Target

__all__ = ["Estimator", "FollowUp", "Outcome", "Target", "read_followup", "read_outcome"]
