import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from core import audit, blobs
from core.db import release_connection, write
from core.phrases import phrase
from core.problems import Conflict
from deliverables.casefile import CaseFile, open_cases
from ops.dossier import check
from ops.dossier.records import dossier_of, file_name
from plans.models import Plan, Task


def write_dossier(plan: Plan, file: IO[bytes], *, actor: str) -> str:
    """Gives the dossier's fingerprint, which the audit log keeps too."""
    if plan.status not in (Plan.Status.COMPLETED, Plan.Status.PARTIAL):
        reason = phrase("Only a plan that is done, or partly done, has a dossier. Finish it first.")
        raise Conflict("not_accepted", reason)
    cases = open_cases(list(plan.tasks.order_by("id")))
    records = json.dumps(
        dossier_of(plan, cases), ensure_ascii=False, indent=1, default=datetime.isoformat
    )
    release_connection()
    texts = {check.RECORDS: records.encode(), "check.py": Path(check.__file__).read_bytes()}
    hashes = _stored_files(cases)
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, sha256 in hashes.items():
            with blobs.read_back(sha256) as path:
                archive.write(path, name)
        for name, data in texts.items():
            archive.writestr(name, data)
            hashes[name] = hashlib.sha256(data).hexdigest()
        sums = "".join(f"{sha256}  {name}\n" for name, sha256 in sorted(hashes.items()))
        archive.writestr(check.SUMS, sums)
    fingerprint = hashlib.sha256(sums.encode()).hexdigest()
    # Not filed under the plan, or each export would change the next one's fingerprint.
    with write():
        audit.record("dossier.exported", plan.id, actor=actor, fingerprint=fingerprint)
    return fingerprint


def _stored_files(cases: list[CaseFile]) -> dict[str, str]:
    """The blob behind each name. Evidence that is a deliverable itself is there only once."""
    accepted = [case for case in cases if case.task.status == Task.Status.COMPLETED]
    files = {
        file_name(each, case): each.sha256
        for case in accepted
        for each in case.deliverables
        if each.sha256
    }
    evidence = {
        sha256
        for case in accepted
        for each in case.evidence
        for sha256 in (each.sha256, each.text_sha256)
    }
    return files | {f"evidence/{each}": each for each in sorted(evidence - {"", *files.values()})}
