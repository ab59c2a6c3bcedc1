"""Research, comparison, table analysis and site checks, through the whole loop."""

import pytest

from core import blobs, switches
from deliverables.casefile import open_case
from deliverables.delivery import deliver, text_parcel
from deliverables.rework import suggested_correction
from gateway.models import Channel
from plans.plan_files import InvalidPlan
from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.loop import calls, run, task_named
from tests.support.sites import Site

FACT = "The Kestrel drive draws four watts when idle"
REVIEWED = [{"id": "answers", "text": "It answers the question"}]


@pytest.fixture
def site(monkeypatch):
    with Site() as running:
        monkeypatch.setenv("BOSS_ALLOW_PRIVATE_HOSTS", running.host)
        yield running


def run_with(capability, sources, folder=None, **fields):
    task = plans.task(
        capability=capability, sources=list(sources), **{"criteria": REVIEWED} | fields
    )
    run(plans.plan(task, sources=sources), folder, run="sources")
    return task_named()


def delivered(task):
    return blobs.read(task.deliverables.get().sha256).decode()


def findings(task):
    return suggested_correction(open_case(task))


def test_research_keeps_its_snapshots_and_lists_what_it_could_not_read(model, site):
    page = site.serve("/spec", f"<article><p>{FACT}, and six when busy.</p></article>")
    locked = site.serve("/locked", "No", status=403)
    model.script.work = f"It is frugal: “{FACT}” [spec]."

    task = run_with("source-research/v1", {"spec": page, "locked": locked})

    assert task.status == "completed"
    assert "/locked could not be read" in delivered(task)
    snapshots = task.evidence.filter(kind="snapshot")
    assert dict(snapshots.values_list("source", "accessible")) == {"spec": True, "locked": False}
    assert FACT in calls(model, "review")[0].prompt.partition("<evidence")[0]


@pytest.mark.parametrize(
    ("report", "finding"),
    [
        (f"“{FACT}” [s1], and “it is the quietest drive made” [s1].", "quietest drive made"),
        ("It draws four watts.", "cites no source"),
    ],
)
def test_one_invented_citation_or_none_at_all_fails_the_check(model, tmp_path, report, finding):
    (tmp_path / "spec.txt").write_text(FACT)
    model.script.work = report

    task = run_with("source-research/v1", {"s1": "spec.txt"}, tmp_path)

    assert task.status == "rework_clarification"
    assert finding in findings(task)
    assert not calls(model, "review")


def test_a_private_address_is_refused_and_nothing_is_written(model):
    with Site() as unlisted:
        task = run_with("source-research/v1", {"s1": unlisted.serve("/", FACT)})

    assert (task.status, unlisted.connections, model.requests) == ("failed", 0, [])
    assert "BOSS_ALLOW_PRIVATE_HOSTS" in task.reason_text


def test_a_long_source_is_read_in_parts_that_are_all_read(model, tmp_path):
    Channel.objects.update(window=6000)
    lines = [f"Line {number} says nothing of note." for number in range(900)]
    (tmp_path / "long.txt").write_text("\n".join([*lines, FACT]))

    def work(request):
        if 'part="' not in request.prompt:
            return f"“{FACT}” [s1]"
        return f"{FACT}\nIt also makes coffee." if FACT in request.prompt else "NONE"

    model.script.work = work

    task = run_with("source-research/v1", {"s1": "long.txt"}, tmp_path)

    *parts, writing = (request.prompt for request in calls(model))
    assert task.status == "completed"
    assert all(any(line in part for part in parts) for line in lines)
    assert "coffee" not in writing
    assert f"read in {len(parts)} parts" in delivered(task)


def test_plain_writing_refuses_an_input_that_does_not_fit(model, tmp_path):
    Channel.objects.update(window=6000)
    (tmp_path / "long.txt").write_text("Many words. " * 3000)

    task = run_with("boss.reasoning/v1", {"s1": "long.txt"}, tmp_path)

    assert (task.status, model.requests) == ("failed", [])


@pytest.mark.parametrize(
    ("cell", "status"),
    [("not found", "completed"), ("Very quiet", "rework_clarification")],
)
def test_each_cell_of_a_comparison_cites_or_says_not_found(model, tmp_path, cell, status):
    (tmp_path / "spec.txt").write_text(FACT)
    model.script.work = (
        f"| Drive | Power | Noise |\n|---|---|---|\n| Kestrel | “{FACT}” [s1] | {cell} |\n\n"
        "## Recommendation\n\nBuy the Kestrel."
    )

    assert run_with("candidate-analysis/v1", {"s1": "spec.txt"}, tmp_path).status == status


@pytest.mark.parametrize(("error", "status"), [(0, "completed"), (1, "rework_clarification")])
def test_a_total_of_50000_rows_is_computed_and_a_wrong_one_fails(model, tmp_path, error, status):
    amounts = [number % 997 for number in range(50_000)]
    rows = (f"{number},{amount}" for number, amount in enumerate(amounts))
    (tmp_path / "sales.csv").write_text("\n".join(["order,amount", *rows]))
    columns = iter(["Sales", "amount"])
    model.script.table_queries = lambda request: {
        "queries": [{"aggregates": [{"function": "sum", "column": next(columns)}]}]
    }
    model.script.work = f"The orders come to {sum(amounts) + error:,} in all."

    task = run_with("table-analysis/v1", {"s1": "sales.csv"}, tmp_path)

    assert task.status == status
    assert str(sum(amounts)) in calls(model)[0].prompt
    assert ("not a computed figure" in findings(task)) == bool(error)


def test_a_site_is_checked_in_a_browser_with_a_screenshot_as_evidence(model, site):
    url = site.serve("/", "<h1>The backup status page</h1><p id=ok>All jobs ran last night.</p>")
    check = {"id": "up", "text": "Up", "method": "check", "expect": {"contains": "all jobs ran"}}
    deliverables = [{"name": "site", "type": "web.deployment"}]

    task = run_with("web-verifier/v1", {"s1": url}, criteria=[check], deliverables=deliverables)

    assert task.status == "completed"
    assert blobs.read(task.evidence.get(kind="screenshot").sha256).startswith(b"\x89PNG")
    switches.WEB_VERIFIER.set(False, actor="owner")
    with pytest.raises(InvalidPlan, match="switched off"):
        run_with("web-verifier/v1", {"s1": url}, deliverables=deliverables)


def test_a_replacement_by_hand_is_held_to_the_same_sources(model, tmp_path):
    (tmp_path / "spec.txt").write_text(FACT)
    task = run_with("source-research/v1", {"s1": "spec.txt"}, tmp_path)

    deliver(task.id, [text_parcel("", "“It never fails at all” [s1]")], actor="me", by_owner=True)
    run_due_jobs()

    assert "does not occur" in findings(task_named())
