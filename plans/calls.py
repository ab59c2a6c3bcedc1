"""What every model call on a task's behalf has in common."""

from typing import Any

from core.problems import Problem, Unavailable
from gateway.budgets import PROFILES
from gateway.failures import BudgetSpent
from gateway.tokens import DEFAULT_OUTPUT
from plans.models import Task
from plans.moves import budgets_of, task_budget


def call_fields(task: Task, purpose: str, step: str = "") -> dict[str, Any]:
    """Request fields. The key is the same whenever this step of this attempt runs again."""
    return {
        "purpose": purpose,
        "key": f"task:{task.id}:{task.attempt}:{purpose}:{step}",
        "subject": task.id,
        "budgets": budgets_of(task),
        "effort": task.plan.effort,
        "data_class": task.data_class,
        "topic": task.topic_id,
        "plan": task.plan_id,
    }


def output_tokens(task: Task, asked: int | None = None) -> int:
    """What the call needs, within the profile, and leaving the budget room for the review."""
    budget = task.budget_tokens or task.plan.budget_tokens
    share = budget and budget // (2 * len(task.expected) + 2)
    limits = [asked] if asked else [DEFAULT_OUTPUT, share]
    return min(limit for limit in [*limits, PROFILES[task.plan.profile].output] if limit)


def only_delays(problem: Problem, task: Task) -> bool:
    """A wait does, and so does the day's or the plan's cap, which pauses the task.

    The task's own cap ends the step instead, since only a retry brings a fresh one.
    """
    if isinstance(problem, BudgetSpent):
        return problem.budget != task_budget(task, task.attempt)
    return isinstance(problem, Unavailable)
