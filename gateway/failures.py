"""What ask() raises, beside core.problems.Wait and Refused."""

from core.phrases import Phrase
from core.problems import Problem
from gateway.models import FailureKind


class CallFailed(Problem):
    """The call ended without a whole answer. Only a new key sends it again."""

    http_status = 502

    def __init__(self, kind: str, reason: Phrase, call_id: str = "", text: str = "") -> None:
        super().__init__(str(kind), reason, call_id=call_id)
        self.kind = FailureKind(kind)
        self.call_id = call_id
        # Whatever had arrived, for the record. It is never an answer.
        self.text = text


class BudgetSpent(Problem):
    """A cap leaves no room for the call. Nothing was sent, and its key can be used again."""

    http_status = 409

    def __init__(self, budget: str, reason: Phrase) -> None:
        super().__init__("budget_spent", reason, budget=budget)
        self.budget = budget
