"""What each kind of job does, and what runs on a timer. Dotted paths are imported on first use."""

from dataclasses import dataclass
from datetime import timedelta

from core.jobs import Queue


@dataclass(frozen=True)
class Chore:
    """A function without arguments. It never overlaps itself, and restarts keep its rhythm."""

    path: str
    every: timedelta
    queue: Queue = "default"


# The kind given to core.jobs.schedule(), and the core.jobs.Step that runs it.
STEPS: dict[str, str] = {
    "draft": "orchestrator.planner.drafting.STEP",
    "task": "orchestrator.loop.task_step.STEP",
    "release-children": "orchestrator.loop.followups.RELEASE",
    "plan-summary": "orchestrator.loop.followups.SUMMARY",
    "impact-note": "orchestrator.loop.impact.STEP",
    "exam": "deliverables.exam.STEP",
    "checkup": "orchestrator.checkups.STEP",
    "trial": "orchestrator.trial.STEP",
    "chore": "orchestrator.engine.chores.STEP",
    "answer": "orchestrator.chat.answering.STEP",
    "summary": "memory.summaries.STEP",
    "system-action": "ops.actions.running.STEP",
    "notify": "ops.notifications.sending.STEP",
}

CHORES: dict[str, Chore] = {
    "expired-records": Chore("core.expiry.forget_expired", timedelta(days=1)),
    "seat-health": Chore("gateway.seat_health.watch_seats", timedelta(minutes=5), "browser"),
    "channel-health": Chore("ops.upkeep.watch_channels", timedelta(hours=6), "models"),
    "declaration-reminder": Chore("ops.upkeep.remind_of_declarations", timedelta(days=7)),
    "rehash": Chore("ops.upkeep.rehash_storage", timedelta(days=7)),
    "clean-up": Chore("ops.cleanup.clean_up", timedelta(days=1)),
}
