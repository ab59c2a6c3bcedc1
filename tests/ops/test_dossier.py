import hashlib
import io
import json
import subprocess
import sys
from zipfile import ZipFile

import pytest

from core.problems import Conflict
from deliverables.decisions import decide
from ops.dossier.check import check
from ops.dossier.export import write_dossier
from tests.api.conftest import Api
from tests.ops.damage import rewrite_zip
from tests.support import loop, plans
from tests.support.jobs import run_due_jobs

GUIDE = "deliverables/指南/指南.md"


@pytest.fixture
def dossier(model, tmp_path):
    model.script.work = lambda request: "Unfit." if "(bad)" in request.prompt else plans.GUIDE
    plan = loop.run(plans.plan(plans.task("指南"), plans.task("bad")))
    with pytest.raises(Conflict):
        write_dossier(plan, io.BytesIO(), actor="owner")
    decide(loop.task_named("bad").id, "reject", actor="owner", note="No.")
    run_due_jobs()
    path = tmp_path / "dossier.zip"
    path.write_bytes(Api("read").send("GET", f"plans/{plan.id}/dossier", status=200).getvalue())
    return path


def test_a_third_party_checks_a_dossier_with_python_alone(dossier, tmp_path):
    with ZipFile(dossier) as archive:
        assert archive.read(GUIDE).decode().strip() == plans.GUIDE
        assert not any(b"Unfit." in archive.read(name) for name in archive.namelist())
        checker = archive.extract("check.py", tmp_path)

    done = subprocess.run([sys.executable, "-IS", checker, dossier], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert check(dossier) == (done.stdout.split()[-1], [])


def forged(edit):
    """An edit by someone who also corrects the list of hashes."""

    def change(members):
        records = json.loads(members["dossier.json"])
        edit(records, next(task for task in records["tasks"] if task["key"] == "指南"), members)
        members["dossier.json"] = json.dumps(records).encode()
        del members["SHA256SUMS"]
        lines = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in members.items())
        members["SHA256SUMS"] = "".join(lines).encode()

    return change


CHANGES = {
    "was altered": lambda members: members.update({GUIDE: b"Other"}),
    "added or removed": lambda members: members.pop(GUIDE),
    "not the file": forged(lambda _, task, members: members.update({GUIDE: b"Other"})),
    "quote": forged(lambda _, task, m: task["review"]["verdicts"][0].update(quote="never said")),
    "differs from the audit": forged(lambda _, task, m: task["decisions"][0].update(actor="x")),
    "no decision": forged(lambda _, task, m: task["decisions"].clear()),
    "not what was accepted": forged(lambda _, task, m: task["evidence"][0].update(sha256="")),
    "Audit row": forged(lambda records, *_: records["audit"][1].update(actor="x")),
    "malformed": forged(lambda records, *_: records.pop("audit")),
}


def test_each_kind_of_tampering_is_named(dossier, tmp_path):
    for said, change in CHANGES.items():
        _, faults = check(rewrite_zip(dossier, tmp_path / "other.zip", change))
        assert any(said in fault for fault in faults), (said, faults)
    dossier.write_bytes(dossier.read_bytes()[:-30])
    assert "not a whole dossier" in check(dossier)[1][0]
