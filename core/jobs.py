"""Durable steps: scheduled in the transaction that makes them due, run under a lease.

A step may run again after a crash, from its start. It must therefore read the state first, give
each model call a key, and store its result in the transaction that ends its lease.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, Literal

from django.db.models import Q, QuerySet
from django.utils import timezone

from core import dispatch, holders, sql
from core.db import after_commit, batch, batched
from core.ids import new_id
from core.models import Job
from core.phrases import Phrase

Queue = Literal["default", "models", "browser", "verify"]
QUEUES: tuple[Queue, ...] = ("default", "models", "browser", "verify")
UNHELD: dict[str, Any] = {"holder": "", "lease": "", "lease_until": None, "offered_at": None}

_HELD = "core_job WHERE id = %s AND lease = %s"
_CLAIM = """
    UPDATE core_job SET holder = %s, lease = %s, lease_until = %s
    WHERE id = %s AND due_at <= %s AND (lease_until IS NULL OR lease_until <= %s)
"""
_UPSERT = """
    INSERT INTO core_job (id, queue, due_at, failures, holder, lease) VALUES (%s, %s, %s, 0, '', '')
    ON CONFLICT (id) DO UPDATE SET queue = excluded.queue, due_at = excluded.due_at, failures = 0,
        holder = '', lease = '', lease_until = NULL, offered_at = NULL
"""


class LeaseLost(Exception):
    """The step was revoked or taken over. Its transaction rolls back, and the runner stops."""


@dataclass
class Lease:
    job_id: str
    token: str
    ended: bool = False

    @property
    def subject(self) -> str:
        return self.job_id.partition(":")[2]

    def check(self) -> None:
        """Inside write(): go on only if this runner still holds the step."""
        if not sql.first_row(f"SELECT 1 FROM {_HELD}", self.job_id, self.token):
            raise LeaseLost

    def finish(self) -> None:
        """Inside write(): the step is done. Call it before scheduling the same job again."""
        self._end(sql.change(f"DELETE FROM {_HELD}", self.job_id, self.token))

    def again(self, queue: str, *, delay: float = 0, failures: int = 0) -> None:
        """Inside write(): end this run, and have the job run once more."""
        due_at = timezone.now() + timedelta(seconds=delay)
        held = Job.objects.filter(id=self.job_id, lease=self.token)
        self._end(held.update(queue=queue, due_at=due_at, failures=failures, **UNHELD))
        after_commit(partial(dispatch.offer, self.job_id, queue, delay))

    def _end(self, rows: int) -> None:
        if not rows:
            raise LeaseLost
        after_commit(partial(setattr, self, "ended", True))


@dataclass(frozen=True)
class Step:
    """What a kind of job does. The hooks run inside write(), and take the job's subject.

    `run` raises core.problems.Unavailable (or Wait) to be run again later. Any other exception
    is retried a few times, and then `give_up` must leave the subject with a way forward.
    """

    run: Callable[[Lease], None]
    give_up: Callable[[str, Phrase], None] | None = None
    on_wait: Callable[[str, Phrase], None] | None = None


def schedule(kind: str, subject: str, queue: str, *, delay: float = 0) -> None:
    """Inside write(): make a step due. Whoever is running that step now loses its lease."""
    job = Job(f"{kind}:{subject}", queue, timezone.now() + timedelta(seconds=delay))
    batch(_store, job)
    after_commit(partial(dispatch.offer, job.id, queue, delay))


def ensure(kind: str, subject: str, queue: str, *, delay: float = 0) -> None:
    """Inside write(): like schedule(), but a step that is already due or running is left alone."""
    job_id = f"{kind}:{subject}"
    last = next((each for each in reversed(batched(_store)) if str(each) == job_id), None)
    if not (isinstance(last, Job) if last else Job.objects.filter(id=job_id).exists()):
        schedule(kind, subject, queue, delay=delay)


def revoke(kind: str, subject: str) -> None:
    """Inside write(): drop a step. A runner that is in it will move no state."""
    batch(_store, f"{kind}:{subject}")


def claim(job_id: str) -> Lease | None:
    """Inside write(): admit one runner to a job that is due."""
    lease, now = Lease(job_id, new_id()), timezone.now()
    holding = holders.this_holder(), lease.token, holders.lease_end()
    taken = sql.change(_CLAIM, *holding, job_id, now, now)
    return lease if taken else None


def claimable() -> QuerySet[Job]:
    """The jobs that claim() would admit a runner to."""
    now = timezone.now()
    return Job.objects.filter(Q(lease_until=None) | Q(lease_until__lte=now), due_at__lte=now)


def _store(changes: list[Job | str]) -> None:
    """Only a transaction's last word on each job counts. An id alone is a revocation."""
    for job_id, change in {str(change): change for change in changes}.items():
        if isinstance(change, str):
            sql.change("DELETE FROM core_job WHERE id = %s", job_id)
        else:
            sql.change(_UPSERT, job_id, change.queue, change.due_at)
