"""Housekeeping runs as ordinary jobs. When each last began is stored, so a restart skips none."""

from datetime import datetime

from django.utils import timezone
from django.utils.module_loading import import_string

from core import jobs
from core.db import write
from core.models import StoredPreference
from orchestrator.steps import CHORES

_STAMP = "chore."


def schedule_due_chores() -> None:
    now = timezone.now()
    stamps = StoredPreference.objects.filter(name__in=[_STAMP + name for name in CHORES])
    began = {row.name: datetime.fromisoformat(str(row.value)) for row in stamps}
    for name, chore in CHORES.items():
        last = began.get(_STAMP + name)
        # abs(): a NAS that once booted with its clock in the future must not wait for that day.
        if last is None or abs(now - last) >= chore.every:
            with write():
                StoredPreference(_STAMP + name, now.isoformat()).save()
                # A new data folder has nothing to tidy: the first interval starts now.
                if last is not None:
                    jobs.ensure("chore", name, chore.queue)


def _run(lease: jobs.Lease) -> None:
    if chore := CHORES.get(lease.subject):
        import_string(chore.path)()


STEP = jobs.Step(_run)
