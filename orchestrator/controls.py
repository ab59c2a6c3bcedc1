"""The task controls that need nothing but the task, under the names that every interface uses."""

from typing import Protocol

from deliverables.rejudging import check_again, review_again
from plans import control
from plans.models import Task


class Control(Protocol):
    def __call__(self, task_id: str, *, actor: str, version: int | None = None) -> Task: ...


CONTROLS: dict[str, Control] = {
    "run": control.run_task,
    "pause": control.pause_task,
    "resume": control.resume_task,
    "cancel": control.cancel_task,
    "retry": control.retry_task,
    "verify": check_again,
    "retry-review": review_again,
}
