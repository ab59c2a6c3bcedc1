"""The sweep's part: give a job to each destination that is behind the event log."""

from core import audit, jobs
from core.db import unsynced, write
from ops.models import Destination

NOTIFY_JOB = "notify"


def schedule_notifications() -> None:
    """It only reads while nothing has happened, so an idle NAS can let its disks sleep."""
    behind = Destination.objects.filter(enabled=True, cursor__lt=audit.last_event_id())
    if ids := list(behind.values_list("id", flat=True)):
        with unsynced(), write():
            for destination_id in ids:
                jobs.ensure(NOTIFY_JOB, destination_id, "default")
