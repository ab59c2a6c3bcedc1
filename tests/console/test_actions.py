"""Acting on work, through the requests that the page's buttons send."""

import json

import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from console.work.cards import LABELS
from conversations.models import Message, Topic
from core.audit import last_event_id
from core.models import Job
from deliverables.models import Deliverable
from gateway.choices import choose_channel
from gateway.models import Channel
from orchestrator.planner.services import request_draft
from orchestrator.trial import trial_state
from plans.models import Draft, Plan
from tests.support.jobs import run_due_jobs
from tests.support.loop import calls, run, statuses, task_named
from tests.support.plans import GUIDE, outside_task, plan, task

FOR_THE_OWNER = [{"id": "tone", "text": "Reads kindly", "method": "owner"}]


def address(record, action):
    return f"/topics/{record.topic_id}/{record._meta.model_name}s/{record.id}/{action}"


def act(owner, record, action, **values):
    record.refresh_from_db()
    response = owner.post(f"{address(record, action)}?version={record.version}", values)
    run_due_jobs()
    record.refresh_from_db()
    return response


def buttons(owner, topic_id):
    page = lxml.html.fromstring(owner.get(f"/topics/{topic_id}").text)
    return {each.text_content().strip(): each for each in page.cssselect("#result button")}


def test_a_stale_unversioned_or_foreign_action_changes_nothing(model, owner):
    confirmed, other = run(plan(task(criteria=FOR_THE_OWNER))), run(plan(task("other")))
    draft = request_draft("A guide", actor="owner")
    run_due_jobs()
    draft.refresh_from_db()
    actions = {
        task_named(): " ".join(LABELS),
        confirmed: "cancel replan run-again",
        draft: "confirm replace",
    }
    before = last_event_id()
    for record, names in actions.items():
        for name in names.split():
            url, version = address(record, name), record.version
            foreign = url.replace(record.topic_id, other.topic_id)
            for tried in (
                url,
                f"{url}?version={version - 1}",
                f"{url}?version=x",
                f"{foreign}?version={version}",
            ):
                response = owner.post(tried, {"note": "Fine"})
                assert response.headers["X-Problem"] in ("stale", "other_topic"), tried
    assert last_event_id() == before
    assert act(owner, task_named(), "accept").status_code == 204
    assert statuses(confirmed) == {"guide": "completed"}


def test_every_button_that_is_offered_leads_somewhere(model, owner):
    tasks = (
        task(criteria=FOR_THE_OWNER),
        outside_task("out"),
        task("done"),
        task("risky", risk_tags=["payment"]),
    )
    topic_id = run(plan(*tasks)).topic_id
    page = lxml.html.fromstring(owner.get(f"/topics/{topic_id}").text)
    openers = page.cssselect("button[hx-get]")
    assert len(openers) > 12
    for button in openers:
        response = owner.get(button.get("hx-get"), json.loads(button.get("hx-vals", "{}")))
        assert 'id="dialog-title"' in response.text, button.get("hx-get")


def test_a_failed_check_disables_accept_and_amending_it_judges_again(model, owner):
    model.script.work = "Keep one copy at another address."
    confirmed = run(plan())
    assert buttons(owner, confirmed.topic_id)["Accept"].get("aria-disabled") == "true"
    assert act(owner, task_named(), "accept", note="Fine").status_code == 409
    url = f"{address(task_named(), 'amend')}?version={task_named().version}&criterion=long"
    change = {"text": "At least 5 words", "method": "check", "required": "on"}
    assert "JSON" in owner.post(url, change | {"expect": "{"}).text
    owner.post(url, change | {"expect": '{"min_words": 5}'})
    run_due_jobs()
    assert statuses(confirmed) == {"guide": "completed"}


def test_a_correction_is_prefilled_and_names_both_channels(model, owner):
    model.script.work = "Too short."
    run(plan())
    choose_channel("worker", model.channel("newer"), actor="owner")
    dialog = owner.get(address(task_named(), "rework"), {"version": task_named().version}).text
    assert all(each in dialog for each in ("At least 20 words", "scripted", "newer"))


@pytest.mark.parametrize(
    ("values", "location"),
    [
        ({"way0": "text", "text0": GUIDE.replace("\n", "\r\n")}, "inline"),
        (
            {
                "way0": "file",
                "file0": SimpleUploadedFile("任何名字.md", GUIDE.encode()),
                "text0": "Unseen",
            },
            "blob",
        ),
        ({"way0": "reference", "location0": "receipt", "reference0": "INV-2027-001"}, "receipt"),
    ],
)
def test_the_owner_delivers_text_a_file_or_a_reference(model, owner, values, location):
    run(plan(outside_task()))
    assert act(owner, task_named(), "deliver", way0="text", text0=" ").status_code == 400
    assert act(owner, task_named(), "deliver", **values).status_code == 204
    made = Deliverable.objects.get()
    assert (made.name, made.location) == ("guide.md", location)
    assert made.size == (None if location == "receipt" else len(GUIDE))
    assert owner.get(f"/deliverables/{made.id}/preview").status_code == 200


def test_a_reference_can_be_accepted_once_its_evidence_is_attached(model, owner):
    paid = [{"name": "payment", "type": "external.action"}]
    confirmed = run(plan(outside_task(deliverables=paid, criteria=FOR_THE_OWNER)), run="all")
    dialog = owner.get(address(task_named(), "deliver"), {"version": task_named().version}).text
    form = lxml.html.fromstring(dialog)
    values = dict(form.form_values()) | {"reference0": "INV-2027-001"}
    assert (values["way0"], values["location0"]) == ("reference", "receipt")
    act(owner, task_named(), "deliver", **values)
    assert act(owner, task_named(), "accept", note="Paid").status_code == 409
    receipt = SimpleUploadedFile("receipt.txt", b"Paid in full.")
    act(owner, task_named(), "deliver", **values, receipt0=receipt)
    act(owner, task_named(), "accept", note="Paid")
    assert statuses(confirmed) == {"guide": "completed"}


def test_a_cancelled_plan_is_replanned_and_a_repeated_run_again_starts_one_plan(model, owner):
    first = run(plan(task(), task("risky", risk_tags=["payment"])))
    act(owner, first, "cancel")
    act(owner, first, "replan", run="all")
    assert statuses(first.successor) == {"guide": "completed", "risky": "owner_decision"}
    assert [act(owner, first.successor, "run-again", plans=2).status_code for _ in "12"] == [
        204,
        409,
    ]
    assert Plan.objects.count() == 3


def test_a_rollback_is_recorded_once(model, owner):
    run(plan())
    url = f"/deliverables/{Deliverable.objects.get().id}/rollback?version={task_named().version}"
    assert [owner.post(url, {"reference": "abc123"}).status_code for _ in "12"] == [204, 409]
    assert Deliverable.objects.get().rollback_reference == "abc123"


def test_a_goal_skips_the_chat_model_and_sending_it_twice_drafts_once(model, owner):
    for _ in range(2):
        notes = SimpleUploadedFile("notes.txt", b"Three disks.")
        owner.post(
            "/topics/new/send", {"text": "A guide", "as": "goal", "nonce": "1", "files": notes}
        )
    run_due_jobs()
    draft = Draft.objects.get()
    assert (draft.status, list(draft.sources), draft.topic.title) == ("draft", ["s1"], "A guide")
    assert len(calls(model, "plan")) == len(model.requests) == 1


def test_a_refused_first_message_leaves_no_empty_topic(model, owner):
    assert "empty" in owner.post("/topics/new/send", {"text": " "}).text
    assert not Topic.objects.exists()


@pytest.mark.parametrize("sent_as", ["goal", "message"])
def test_a_private_message_reaches_no_uncleared_channel(model, owner, sent_as):
    owner.post("/topics/new/send", {"text": "My salary", "as": sent_as, "private": "on"})
    run_due_jobs()
    assert model.requests == []
    assert Message.objects.get(role="owner").data_class == "private"


def test_a_topic_is_renamed_archived_restored_and_cleared(model, owner):
    url = f"/topics/{run(plan()).topic_id}"
    owner.post(f"{url}/rename", {"title": "家庭备份"})
    owner.post(f"{url}/archive")
    assert "家庭备份" in owner.get("/topics?show=archived").text
    assert "家庭备份" not in owner.get("/topics").text
    assert owner.post(f"{url}/send", {"text": "More", "as": "goal"}).status_code == 409
    owner.post(f"{url}/restore")
    owner.post(f"{url}/clear")
    assert not Message.objects.exists()
    assert "Accepted automatically" in owner.get(url).text


def test_a_channel_is_saved_only_once_it_answers_and_then_sits_the_exam(model, owner):
    form = {
        "protocol": "openai-chat",
        "model": "scripted",
        "name": "mine",
        "api_key": "sk-secret-123456",
    }
    assert owner.post("/channels/new", form | {"base_url": "nas"}).headers["X-Field"] == "base_url"
    assert owner.post("/channels/new", form | {"base_url": model.url + "/wrong"}).status_code >= 400
    assert not Channel.objects.filter(name="mine").exists()
    owner.post("/channels/new", form | {"base_url": model.url})
    channel = Channel.objects.get(name="mine")
    assert Job.objects.filter(id=f"exam:{channel.id}").exists()

    url, form = f"/channels/{channel.id}", form | {"base_url": model.url, "api_key": ""}
    assert "sk-secret" not in owner.get(url).text
    assert owner.post(url, form | {"base_url": model.url + "/x"}).headers["X-Field"] == "api_key"
    assert owner.post(url, form | {"name": "renamed"}).status_code == 204
    channel.refresh_from_db()
    assert (channel.name, channel.enabled, channel.api_key) == ("renamed", True, "sk-secret-123456")


def test_a_trial_that_cannot_be_set_up_says_why_and_is_offered_again(
    transactional_db, owner, monkeypatch, tmp_path
):
    pytest.importorskip("mistralrs", reason="setting up would install the engine")
    monkeypatch.setenv("BOSS_LOCAL_MODEL", str(tmp_path))
    owner.post("/start/trial")
    assert "Set up the trial" not in owner.get("/start").text
    run_due_jobs()
    assert trial_state().error
    assert "Set up the trial" in owner.get("/start").text
