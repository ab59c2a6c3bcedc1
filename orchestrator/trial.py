"""Setting up the built-in model as a job, so that a page can follow a download of gigabytes."""

import time
from dataclasses import dataclass

from core import audit, jobs, live
from core.db import release_connection, write
from core.jobs import Lease, Step
from core.models import Job, StoredPreference
from core.phrases import Phrase, phrase
from core.preferences import Preference
from core.problems import Problem
from gateway.local.setup import ensure_local_channel

TRIAL_JOB, _SUBJECT = "trial", "built-in"
_NEWS: Preference[dict[str, Phrase]] = Preference("trial.news", {})
_QUIET_SECONDS = 1


@dataclass(frozen=True)
class Trial:
    running: bool
    step: Phrase | None = None
    error: Phrase | None = None


def trial_state() -> Trial:
    return Trial(Job.objects.filter(id=f"{TRIAL_JOB}:{_SUBJECT}").exists(), **_NEWS.get())


@write()
def request_trial(*, actor: str) -> None:
    if not trial_state().running:
        _tell(step=phrase("Starting."))
        audit.record("trial.requested", _SUBJECT, actor=actor)
        jobs.schedule(TRIAL_JOB, _SUBJECT, "models")


def _set_up(lease: Lease) -> None:
    told = ("", 0.0)

    def report(step: Phrase) -> None:
        nonlocal told
        if step["template"] != told[0] or time.monotonic() - told[1] > _QUIET_SECONDS:
            told = step["template"], time.monotonic()
            _tell(step=step)
            release_connection()
            live.publish({"type": "refresh"})

    error = None
    try:
        ensure_local_channel(report)
    except Problem as problem:
        # Not retried by itself, even if it is an outage: the owner is watching, and chooses.
        error = problem.reason
    with write():
        lease.finish()
        _end(_SUBJECT, error)


def _end(subject: str, error: Phrase | None) -> None:
    _tell(**({"error": error} if error else {}))
    audit.record("trial.failed" if error else "trial.ready", subject)


@write()
def _tell(**news: Phrase) -> None:
    """Not Preference.set(): each step of a download is not worth a row of the audit log."""
    StoredPreference.objects.update_or_create(name=_NEWS.name, defaults={"value": news})


STEP = Step(_set_up, give_up=_end)
