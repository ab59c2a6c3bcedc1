"""What pages show: inert text, quotes, versions, graphs and long lists."""

import html
import itertools

import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.views.defaults import server_error
from hypothesis import given, settings
from hypothesis import strategies as st

from console.deliverables.highlights import highlight
from console.graph import Node, draw
from console.markup import markdown
from conversations.topics import open_topic
from deliverables.decisions import decide
from deliverables.delivery import deliver, file_parcel
from deliverables.models import Deliverable
from tests.support.jobs import run_due_jobs
from tests.support.loop import confirm, run, task_named
from tests.support.plans import GUIDE, outside_task, plan, review, task

MARKUP = '"><script>1</script><img src=x class=planted><a hx-post=/logout class=planted>![p](https://example.org/p.png)'
quick = settings(derandomize=True, max_examples=60, deadline=None)


def parse(text):
    return lxml.html.fromstring(f"<div>{text}</div>" if "<html" not in text else text)


def marks(page):
    return "".join(each.text_content() for each in parse(page).cssselect("mark"))


def test_markup_from_owners_models_and_files_stays_text_on_every_page(model, owner):
    criteria = [{"id": "c", "text": MARKUP, "method": "owner"}, {"id": "r", "text": MARKUP}]
    model.script.plan = plan(
        task(title=MARKUP, goal=MARKUP, criteria=criteria),
        task("next", depends_on=["guide"]),
        summary=MARKUP,
        risks=[MARKUP],
    )
    model.script.work = f"{GUIDE}\n\n{MARKUP}\n\n[link](javascript:alert(1))"
    model.script.review = lambda request: review(request, reason=MARKUP)
    confirmed = run(model.script.plan | {"goal": MARKUP})
    topic = f"/topics/{confirmed.topic_id}"
    for sent_as in ("message", "goal"):
        upload = SimpleUploadedFile("<img src=x class=planted>.txt", b"Notes")
        owner.post(f"{topic}/send", {"text": MARKUP, "as": sent_as, "files": upload})
        run_due_jobs()
    made, guide = f"/deliverables/{Deliverable.objects.get().id}", task_named()
    dialogs = [
        f"{topic}/tasks/{guide.id}/{name}?version={guide.version}"
        for name in ("accept", "rework", "amend", "deliver")
    ]
    for path in (
        topic,
        "/topics",
        "/tasks",
        f"/plans/{confirmed.id}",
        f"/tasks/{guide.id}",
        made,
        f"{made}/preview",
        *dialogs,
    ):
        text = owner.get(path).text
        assert "planted" in text, path
        found = parse(text).cssselect(
            '.planted, script:not([src]), [style], img:not([src^="/static/"]), [href^="javascript"]'
        )
        assert found == [], path


@pytest.mark.parametrize("name", ["page.html", "drawing.svg"])
def test_uploaded_html_and_svg_are_shown_as_source_and_only_download(model, owner, name):
    run(plan(outside_task(deliverables=[{"name": name, "type": "file"}])))
    content = b'<svg xmlns="http://www.w3.org/2000/svg"><script>1</script><text>Hello</text></svg>'
    (made,) = deliver(task_named().id, [file_parcel(name, content)], actor="owner", by_owner=True)
    run_due_jobs()
    assert (
        parse(owner.get(f"/deliverables/{made.id}/preview").text).cssselect("svg, script, iframe")
        == []
    )
    response = owner.get(f"/deliverables/{made.id}/download?inline")
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert response.getvalue() == content


@pytest.mark.parametrize(
    ("source", "quote", "marked"),
    [
        ("Keep **three copies** of it.", "Keep **three copies** of", "Keep three copies of"),
        (
            "See [the manual](https://example.org) first.",
            "See [the manual](https://example.org)",
            "See the manual",
        ),
        ("| a | b |\n|---|---|\n| R&D | <5 |", "R&D | <5", "R&D<5"),
        ("每周把照片\n加密后上传。", "照片加密后", "照片加密后"),
        ("It takes 15 days, or 1.5 days.", "1.5 days", "1.5 days"),
        ("Nothing like it.", "something else", ""),
    ],
)
def test_a_quote_is_marked_where_it_stands(source, quote, marked):
    assert marks(highlight(markdown(source), {1: quote})).replace("\n", "") == marked


@quick
@given(st.text("ab <>&*\n|#照", max_size=60), st.lists(st.text("ab <&照", max_size=6), max_size=3))
def test_marking_changes_no_text(source, quotes):
    page = markdown(source)
    assert (
        parse(highlight(page, dict(enumerate(quotes)))).text_content() == parse(page).text_content()
    )


def test_each_version_keeps_its_own_verdicts_and_the_diff_shows_the_change(model, owner):
    model.script.review = lambda request: review(request, "rework")
    run(plan())
    model.script.work, model.script.review = f"{GUIDE}\nRun a restore drill.", review
    decide(task_named().id, "rework", actor="owner")
    run_due_jobs()
    old, new = (f"/deliverables/{each.id}" for each in Deliverable.objects.order_by("id"))
    assert "asks for a correction" in owner.get(old).text
    assert "asks for a correction" not in owner.get(new).text
    assert "Keep three copies" in marks(owner.get(f"{new}/preview").text)
    changes = parse(owner.get(f"{new}/diff/{old.rpartition('/')[2]}").text)
    assert [each.text for each in changes.cssselect("ins, del")] == ["+ Run a restore drill."]


@quick
@given(st.lists(st.sets(st.integers(0, 24), max_size=3), min_size=1, max_size=25))
def test_a_graph_draws_every_task_and_edge_with_no_overlap(parents):
    nodes = [Node(str(n), "", [str(p) for p in each if p < n]) for n, each in enumerate(parents)]
    graph = draw(nodes)
    assert (len(graph.boxes), len(graph.edges)) == (len(nodes), sum(len(n.parents) for n in nodes))
    for box in graph.boxes:
        assert (
            0 <= box.left < box.left + box.width < 100.01 and box.top + box.height <= graph.height
        )
    for a, b in itertools.combinations(graph.boxes, 2):
        assert abs(a.top - b.top) >= a.height or abs(a.left - b.left) >= a.width


def test_a_plan_of_a_thousand_tasks_takes_no_more_queries_than_one_of_three(model, owner):
    def queries(size):
        judged = [
            task(f"j{n}", criteria=[{"id": "c", "text": "Kind", "method": "owner"}])
            for n in range(min(size - 1, 12))
        ]
        rest = [task(f"t{n}", depends_on=["j0"]) for n in range(size - len(judged))]
        confirmed = run(plan(*judged, *rest))
        paths = (
            f"/topics/{confirmed.topic_id}",
            f"/plans/{confirmed.id}",
            f"/tasks/{task_named('j0').id}",
            "/tasks",
            "/deliverables",
            "/topics",
        )
        for path in paths:
            with CaptureQueriesContext(connection) as captured:
                assert len(owner.get(path).content) < 300_000
            yield len(captured)

    for few, many in zip(list(queries(3)), queries(1000), strict=True):
        assert many <= few


def test_paging_reaches_every_row_once_and_a_bad_cursor_starts_over(transactional_db, owner):
    made = {open_topic(f"Topic {n}", actor="owner").title for n in range(65)}
    seen, query = [], "?after=nonsense"
    while query:
        page = parse(owner.get(f"/topics{query}").text)
        seen += [each.text for each in page.cssselect("#topics .row > .grow")]
        query = next((html.unescape(each.get("href")) for each in page.cssselect("[rel=next]")), "")
    assert sorted(seen) == sorted(made)


def test_odd_query_strings_break_no_page(model, owner):
    confirmed = confirm(plan())
    names = (
        "after",
        "before",
        "q",
        "show",
        "plans",
        "drafts",
        "page",
        "days",
        "type",
        "status",
        "mine",
    )
    for value in ("\0", "9" * 40, "²", "%"):
        for path in (
            f"/topics/{confirmed.topic_id}",
            "/topics",
            "/tasks",
            "/deliverables",
            f"/tasks/{task_named().id}",
        ):
            assert owner.get(path, dict.fromkeys(names, value)).status_code == 200
            assert owner.get(path, {"task": value, "plan": value}).status_code in (200, 404)


def test_error_pages_and_admin_lead_back_to_the_console(admin_client, rf):
    strict = Client(enforce_csrf_checks=True)
    pages = [
        admin_client.get("/no-such-page"),
        admin_client.get("/tasks/none"),
        strict.post("/login"),
        server_error(rf.get("/")),
        admin_client.get("/admin/"),
    ]
    assert [each.status_code for each in pages] == [404, 404, 403, 500, 200]
    assert all("Back to the con" in each.text for each in pages)
