from deliverables.models.deliverable import Deliverable, Evidence, VerificationRun
from deliverables.models.judgement import Decision, Review

__all__ = ["Decision", "Deliverable", "Evidence", "Review", "VerificationRun"]
