"""Commits, logs, references and files that were made elsewhere."""

import io
import subprocess

import pytest
from PIL import Image

from core.problems import Conflict, Forbidden
from deliverables.attestation import attest
from deliverables.delivery import Parcel, deliver, file_parcel
from deliverables.evidence import gather
from gateway.models import Channel
from plans.contract import DELIVERABLE_TYPES
from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.loop import calls, run, task_named
from tests.support.sites import Site

PASSING = '<testsuite name="all the unit tests" tests="1"><testcase name="adds"/></testsuite>'
FAILING = '<testsuite tests="1"><testcase name="adds"><failure/></testcase></testsuite>'
REVIEWED = {"id": "right", "text": "It is right"}
TESTS_RAN = {"id": "tested", "text": "Tests pass", "method": "check", "expect": {"min_tests": 1}}


def awaiting(name, kind, *criteria, folder=None, sources=None):
    task = plans.outside_task(
        deliverables=[{"name": name, "type": kind}],
        criteria=list(criteria or [REVIEWED]),
        sources=list(sources or {}),
    )
    run(plans.plan(task, sources=sources or {}), folder, run="all")


def hand_in(parcel):
    [made] = deliver(task_named().id, [parcel], actor="token:agent", by_owner=False)
    run_due_jobs()
    return made


def log(text):
    return gather("log", "junit.xml", data=text.encode(), text=text)


@pytest.fixture
def commit(tmp_path):
    def git(*words):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *who, *words], cwd=tmp_path, text=True).strip()

    git("init", "-q")
    (tmp_path / "sums.py").write_text("def add(a, b):\n    return a + b\n")
    git("add", "sums.py")
    git("commit", "-qm", "Add sums")
    return git("rev-parse", "HEAD")


def test_a_code_change_is_reviewed_on_its_real_diff(model, tmp_path, commit):
    awaiting("change", "code.change", folder=tmp_path, sources={"repo": "."})

    hand_in(Parcel("", "git", reference=f"repo@{commit}", summary="I rewrote the kernel"))

    assert task_named().status == "completed"
    assert "+    return a + b" in calls(model, "review")[0].prompt
    assert "kernel" not in calls(model, "review")[0].prompt


@pytest.mark.parametrize("reference", ["repo@abcdef1234", "elsewhere@{}"])
def test_a_commit_that_is_not_in_a_listed_repository_fails(model, tmp_path, commit, reference):
    awaiting("change", "code.change", folder=tmp_path, sources={"repo": "."})

    hand_in(Parcel("", "git", reference=reference.format(commit)))

    assert task_named().status == "rework_clarification"


@pytest.mark.parametrize(
    ("attested", "status"), [(PASSING, "completed"), (FAILING, "rework_clarification")]
)
def test_an_authors_own_log_accepts_nothing_until_another_token_attests_it(
    model, tmp_path, commit, attested, status
):
    awaiting("change", "code.change", TESTS_RAN, folder=tmp_path, sources={"repo": "."})
    change = hand_in(Parcel("", "git", reference=commit, evidence=[log(PASSING)]))
    assert task_named().status == "owner_decision"
    with pytest.raises(Forbidden):
        attest(change.id, log(PASSING), commit, actor="token:agent")
    with pytest.raises(Conflict):
        attest(change.id, log(PASSING), "0" * 40, actor="token:ci")

    attest(change.id, log(attested), commit, actor="token:ci")
    run_due_jobs()

    assert task_named().status == status


def test_a_review_that_rests_on_a_claimed_log_goes_to_the_owner(model):
    awaiting("junit.xml", "file")

    hand_in(file_parcel("", PASSING.encode()))

    assert task_named().status == "owner_decision"
    assert "deliverer's own word" in task_named().reason_text


@pytest.mark.parametrize("kind", DELIVERABLE_TYPES)
def test_any_type_can_be_delivered_as_a_reference_which_alone_proves_nothing(model, kind):
    awaiting("thing", kind)

    hand_in(Parcel("", "operation", reference="change-2031"))

    assert task_named().status in ("owner_decision", "rework_clarification")
    assert not model.requests


def test_a_reference_with_its_papers_goes_to_the_owner(model):
    awaiting("payment", "external.action")
    receipt = gather("receipt", "bank", text="Paid 20 to the registrar")

    hand_in(Parcel("", "receipt", reference="bank:TX-20931", evidence=[receipt]))

    assert task_named().status == "owner_decision"


@pytest.mark.parametrize("sees_images", [True, False])
def test_an_image_is_reviewed_only_by_a_channel_that_passed_the_image_test(model, sees_images):
    Channel.objects.update(images=sees_images)
    png = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(png, "PNG")
    awaiting("logo.png", "media")
    parcel = file_parcel("", png.getvalue())
    model.script.review = lambda request: plans.review(request, quote=parcel.blob.sha256[:12])

    hand_in(parcel)

    assert task_named().status == ("completed" if sees_images else "owner_decision")
    assert [each.verdicts[0]["unquoted"] for each in task_named().reviews.all()] == [
        True
    ] * sees_images


def test_a_deliverer_cannot_point_the_check_at_another_site(model, monkeypatch):
    with Site() as listed, Site() as other:
        monkeypatch.setenv("BOSS_ALLOW_PRIVATE_HOSTS", f"{listed.host} {other.host}")
        awaiting("site", "web.deployment", sources={"site": listed.url()})

        hand_in(Parcel("", "url", reference=other.serve("/", "A fine site")))

    assert (task_named().status, other.connections) == ("rework_clarification", 0)


@pytest.mark.parametrize(
    ("quote", "status"), [("has four bays", "completed"), ("has nine bays", "rework_clarification")]
)
def test_citations_in_an_outside_file_are_held_to_the_tasks_sources(model, tmp_path, quote, status):
    (tmp_path / "notes.txt").write_text("The NAS has four bays.")
    awaiting("report.md", "document", folder=tmp_path, sources={"notes": "notes.txt"})

    hand_in(file_parcel("", f"It is small: “{quote}” [notes].".encode()))

    assert task_named().status == status
