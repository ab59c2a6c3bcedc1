"""What each action does. Each is safe to repeat, since its job runs again after a crash."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from core.phrases import Phrase, phrase
from core.problems import Problem
from core.workers import running_workers, set_drained
from gateway.seat_health import bridge_health, restart_bridge
from ops.backup.writing import write_backup
from ops.health import checks
from ops.health.findings import Finding
from ops.models import ActionRun

_NOTHING = phrase("Nothing more is needed.")
_WORKER_SECONDS = 15


@dataclass(frozen=True)
class Result:
    summary: Phrase
    next_step: Phrase
    details: Sequence[Phrase] = ()
    found_problem: bool = False


def _report(findings: list[Finding]) -> Result:
    findings.sort(key=lambda finding: ("error", "warning", "ok").index(finding.level))
    details = [finding.sentence for finding in findings]
    if not (problems := [finding for finding in findings if finding.level != "ok"]):
        return Result(phrase("No problem was found."), _NOTHING, details)
    worst = problems[0]
    summary = phrase("Problems found: %(count)s. %(worst)s", count=len(problems), worst=worst.text)
    return Result(summary, worst.fix or phrase("See the details."), details, found_problem=True)


def _back_up(run: ActionRun) -> Result:
    folder = settings.BOSS_HOME / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    name = f"boss-{timezone.now():%Y%m%d-%H%M%S}-{run.id[-4:]}.zip"
    backup = write_backup(folder / name, actor=run.actor, overwrite=True)
    summary = phrase("The backup is backups/%(name)s in the data folder.", name=name)
    if backup.shortfall:
        return Result(summary, backup.shortfall, [backup.contents], found_problem=True)
    return Result(summary, phrase("Copy it to another disk."), [backup.contents])


def _restart_bridge(run: ActionRun) -> Result:
    before = bridge_health()
    if not before.running:
        return Result(phrase("The bridge was not running."), _NOTHING)
    restart_bridge()
    freed = phrase(
        "Its browsers held %(mb)s MB. Turns under way: %(turns)s.",
        mb=before.browser_bytes // 1024**2,
        turns=len(before.turns),
    )
    return Result(phrase("The bridge was stopped."), phrase("Use a web chat to start it."), [freed])


def _drain(run: ActionRun) -> Result:
    _tell_worker(run.target, drained=True)
    return Result(phrase("The worker takes no new jobs."), phrase("Resume it when you are done."))


def _resume(run: ActionRun) -> Result:
    _tell_worker(run.target, drained=False)
    return Result(phrase("The worker takes jobs."), _NOTHING)


def _tell_worker(worker_id: str, *, drained: bool) -> None:
    """The message may be lost, so it is repeated until the worker shows that it has obeyed."""
    deadline = time.monotonic() + _WORKER_SECONDS
    while not any(each.id == worker_id and each.drained == drained for each in running_workers()):
        if time.monotonic() > deadline:
            raise Problem("worker_silent", phrase("The worker did not answer. Restart it."))
        set_drained(worker_id, drained)
        time.sleep(0.2)


EFFECTS: dict[str, Callable[[ActionRun], Result]] = {
    "diagnose": lambda run: _report(checks.diagnose()),
    "backup": _back_up,
    "check-storage": lambda run: _report(checks.check_storage()),
    "restart-bridge": _restart_bridge,
    "drain-worker": _drain,
    "resume-worker": _resume,
}
