"""What a task is likely to cost in tokens, and the least that it can."""

from gateway.tokens import estimate_tokens
from plans.contract import PlanSpec, TaskSpec

# Our own instructions around a task, in its execution and again in its review.
_INSTRUCTIONS = 400
_SHORTEST_OUTPUT, _USUAL_OUTPUT = 256, 1500
_TOKENS_A_VERDICT = 200


def review_output_tokens(criteria: int) -> int:
    return _TOKENS_A_VERDICT * criteria


def least_tokens(task: TaskSpec) -> int:
    """One execution and one review."""
    return sum(_tokens(task, task.max_output_tokens or _SHORTEST_OUTPUT))


def likely_tokens(plan: PlanSpec) -> tuple[int, int]:
    """Input and output tokens, without sources and corrections."""
    pairs = [_tokens(task, _USUAL_OUTPUT) for task in plan.tasks]
    upstream = 2 * _USUAL_OUTPUT * sum(len(task.depends_on) for task in plan.tasks)
    return sum(read for read, _ in pairs) + upstream, sum(written for _, written in pairs)


def _tokens(task: TaskSpec, output: int) -> tuple[int, int]:
    brief = _INSTRUCTIONS + estimate_tokens(" ".join([task.goal, *(c.text for c in task.criteria)]))
    files = len(task.deliverables)
    verdicts = review_output_tokens(files + sum(c.method != "check" for c in task.criteria))
    return brief * (files + 1) + output * files, output * files + verdicts
