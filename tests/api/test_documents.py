from django.db import connection
from django.test.utils import CaptureQueriesContext

from api.documents import draft_document, plan_document
from orchestrator.planner.services import request_draft
from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.loop import run


def test_a_plan_shows_each_task_with_its_criteria_results_and_actions(model):
    plan = run(plans.plan(plans.task(), plans.outside_task("photo", depends_on=["guide"])))

    document = plan_document(plan)

    guide, photo = document["tasks"]
    assert (guide["key"], guide["status"]) == ("guide", "completed")
    criteria = {each["id"]: each for each in guide["criteria"]}
    assert criteria["long"]["check"]["status"] == "passed"
    assert criteria["offsite"]["review"]["evidence_id"] == guide["evidence"][0]["id"]
    assert guide["deliverables"][0]["status"] == "accepted"
    assert guide["decision"]["automatic"]
    assert (photo["depends_on"], photo["actions"][0]["action"]) == (["guide"], "deliver")
    assert [each["id"] for each in photo["criteria"]] == ["long", "offsite", "task:goal"]
    assert document["usage"]["calls"] == 2


def test_a_larger_plan_takes_no_more_queries(model):
    model.script.work = "Too short."
    counts = []
    for size in (1, 6):
        plan = run(plans.plan(*(plans.task(f"t{n}") for n in range(size))))
        with CaptureQueriesContext(connection) as queries:
            assert len(plan_document(plan)["tasks"]) == size
        counts.append(len(queries))

    assert counts[0] == counts[1]


def test_a_file_source_shows_no_host_path(model, tmp_path):
    (tmp_path / "notes.txt").write_text("Two disks.")
    content = plans.plan(plans.task(sources=["n"]), sources={"n": str(tmp_path / "notes.txt")})

    document = plan_document(run(content, tmp_path))

    assert document["sources"]["n"]["label"] == "notes.txt"
    assert str(tmp_path) not in str(document)


def test_a_draft_shows_the_proposed_tasks(model):
    draft = request_draft("A backup guide", actor="owner")
    assert draft_document(draft)["tasks"] == []

    run_due_jobs()

    document = draft_document(draft)
    assert (document["status"], document["tasks"][0]["id"]) == ("draft", "guide")
