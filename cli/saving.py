"""Writes a plan's current deliverables into a folder."""

import hashlib
import itertools
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from django.utils.translation import gettext as _

from cli.terminal import tell
from core import blobs
from deliverables.models import Deliverable
from plans.models import Plan

_PATHS_TOLD = 20
_ENDINGS = {"http": ".response.json", "screenshot": ".png"}


def save_deliverables(plan: Plan, folder: Path) -> None:
    """Where two tasks use one name, each gets a folder named by its task's id."""
    current = Deliverable.objects.filter(task__plan=plan, current=True)
    deliverables = list(current.select_related("task").order_by("id"))
    uses = Counter(
        each["name"].casefold()
        for expected in plan.tasks.values_list("expected", flat=True)
        for each in expected
    )
    files = ((each, *file) for each in deliverables for file in _files(each))
    for number, (each, name, sha256) in enumerate(files):
        target = folder / (each.task.key if uses[each.name.casefold()] > 1 else "") / name
        target.parent.mkdir(parents=True, exist_ok=True)
        with blobs.read_back(sha256) as stored:
            make_way(target, keep_accepted=each.status != Deliverable.Status.ACCEPTED)
            shutil.copyfile(stored, target)
        if number < _PATHS_TOLD:
            state = each.get_status_display()
            tell(_("Saved %(path)s (%(state)s).") % {"path": target, "state": state})


def _files(deliverable: Deliverable) -> Iterable[tuple[str, str]]:
    """A site or a commit has no bytes of its own, so what was read of it is saved."""
    if deliverable.sha256:
        return [(deliverable.name, deliverable.sha256)]
    read = deliverable.evidence.exclude(verification=None).filter(criterion="").order_by("id")
    return {deliverable.name + _ENDINGS.get(each.kind, ""): each.sha256 for each in read}.items()


def make_way(target: Path, *, keep_accepted: bool = False) -> None:
    """A model chose the name, so a file that is not our own earlier output is kept."""
    if target.is_file() and not target.is_symlink():
        with target.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        ours = set(Deliverable.objects.filter(sha256=sha256).values_list("status", flat=True))
        if ours and not (keep_accepted and Deliverable.Status.ACCEPTED in ours):
            return
    if target.exists() or target.is_symlink():
        names = (target.with_name(f"{target.name}.old{number}") for number in itertools.count(1))
        kept = target.rename(next(name for name in names if not name.exists()))
        tell(_("%(path)s was already there, and is now %(kept)s.") % {"path": target, "kept": kept})
