"""Random owners, models and brokers, against the rules that must always hold."""

import json
from collections import Counter
from contextlib import suppress

from django.db.models import F, Sum
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from core import audit, blobs, live
from core.idempotency import Once
from core.models import Event, Job
from core.problems import Problem
from deliverables.actions import offers
from deliverables.casefile import open_case
from deliverables.decisions import decide
from deliverables.delivery import deliver, text_parcel
from deliverables.rejudging import amend_criterion
from gateway.budgets import DAILY_TOKENS, caps_of
from gateway.models import Budget, Call
from orchestrator.controls import CONTROLS
from orchestrator.engine.runner import run_job
from orchestrator.loop import task_step
from orchestrator.planner.services import replan
from plans.control import cancel_plan
from plans.models import Dependency, Plan, Run, Task
from tests.support import plans
from tests.support.jobs import due_jobs, run_due_jobs, skip_delays
from tests.support.loop import confirm
from tests.support.model_server import Reply
from tests.support.plans import GUIDE, review

WORK = {
    "good": GUIDE,
    "short": "Too short.",
    "cut off": Reply(GUIDE, finish_reason="length"),
    "refused": Reply("No", status=400),
    "dropped": Reply(GUIDE, drop=True),
}
REVIEWS = {
    "accept": review,
    "rework": lambda request: review(request, "rework"),
    "invented": lambda request: review(request, quote="words that are not there"),
    "prose": lambda request: f"Looks fine. {json.dumps(review(request))}",
    "dropped": Reply(drop=True),
}
ACTIONS = [*CONTROLS, "accept", "rework", "reject", "reopen", "deliver", "amend"]
CRASH_POINTS = ["task.started", "task.worked", "task.delivered", "task.checked", "task.reviewed"]
STARTED = ("queued", "running", "waiting_tool", "verifying", "boss_review", "completed")
picks = st.integers(0, 50)


class Crash(BaseException):
    pass


def act(task, action, text=GUIDE):
    if action in CONTROLS:
        CONTROLS[action](task.id, actor="owner")
    elif action == "deliver":
        deliver(task.id, [text_parcel("", text)], actor="owner", by_owner=True)
    elif action == "amend":
        amend_criterion(task.id, "long", {"expect": {"min_words": 2}}, actor="owner")
    else:
        decide(task.id, action, actor="owner", note="As discussed")


def state():
    versions = Task.objects.aggregate(Sum("version"))
    return versions, audit.last_event_id(), Job.objects.count()


class Loop(RuleBasedStateMachine):
    def __init__(self, model, monkeypatch, seen):
        super().__init__()
        # Earlier examples' plans stay in the database, at rest, in topics of their own.
        Budget.objects.all().delete()
        self.first_event, self.proven = audit.last_event_id(), set()
        model.requests.clear()
        vars(model.script).update(work=GUIDE, review=review)
        self.model, self.seen = model, seen
        self.messages, self.requests, self.crash_at = [], [], None
        monkeypatch.setattr(task_step, "fault_point", self.fault_point)
        self.listening = live.listening(self.hear)
        self.listening.__enter__()

    def hear(self, message):
        if message["type"] == "job":
            self.messages.append(message["id"])

    def fault_point(self, name):
        if name == self.crash_at:
            raise Crash

    def task(self, pick):
        tasks = list(self.plan.tasks.order_by("key"))
        return tasks[pick % len(tasks)]

    @initialize(self_correct=st.booleans(), outside=st.booleans(), day=st.sampled_from([0, 6000]))
    def confirm(self, self_correct, outside, day):
        DAILY_TOKENS.set(day, actor="owner")
        small = {"budget_tokens": 8000}
        self.plan = confirm(
            plans.plan(
                plans.task("a", **small),
                (plans.outside_task if outside else plans.task)("b", **small),
                plans.task("c", depends_on=["a"], **small),
                plans.task("d", depends_on=["b", "c"], **small),
            ),
            self_correct=self_correct,
        )

    @rule(work=st.sampled_from(["good", *WORK]), verdict=st.sampled_from(["accept", *REVIEWS]))
    def the_model_changes_its_ways(self, work, verdict):
        vars(self.model.script).update(work=WORK[work], review=REVIEWS[verdict])

    @precondition(lambda self: self.messages)
    @rule(pick=picks, fate=st.sampled_from(["delivered", "doubled", "lost"]))
    def a_message_travels(self, pick, fate):
        job_id = self.messages[pick % len(self.messages)]
        if fate != "doubled":
            self.messages.remove(job_id)
        if fate != "lost":
            run_job(job_id, raise_bugs=True)

    @rule(beats=st.integers(1, 6), work=st.sampled_from([None, None, *WORK]))
    def beat(self, beats, work):
        self.model.script.work = WORK.get(work, self.model.script.work)
        for _ in range(beats):
            for job_id in due_jobs():
                run_job(job_id, raise_bugs=True)

    @rule(point=st.sampled_from(CRASH_POINTS))
    def a_worker_dies(self, point):
        self.crash_at = point
        with suppress(Crash):
            run_due_jobs()
        self.crash_at = None
        Job.objects.exclude(lease_until=None).update(lease_until=F("due_at"))

    @rule(pick=picks, choice=picks, text=st.sampled_from([GUIDE, "Too short."]))
    def the_owner_takes_an_offer(self, pick, choice, text):
        task = self.task(pick)
        possible = [each.action for each in offers(task, open_case(task)) if not each.disabled]
        if not possible:
            return
        # Cancelling is final, so it is chosen seldom, or little else would happen.
        action = possible[choice % len(possible)] if choice % 3 == 0 else possible[0]
        once = Once(self.plan.topic_id, str(len(self.requests)), action)
        request = lambda: once.run(lambda: (200, act(task, action, text)))  # noqa: E731
        request()
        self.requests.append(request)

    @rule(pick=picks, action=st.sampled_from(ACTIONS))
    def the_owner_tries_anything(self, pick, action):
        before = state()
        try:
            act(self.task(pick), action)
        except Problem:
            assert state() == before

    @precondition(lambda self: self.requests)
    @rule(pick=picks)
    def a_request_is_replayed(self, pick):
        before = state()
        self.requests[pick % len(self.requests)]()
        assert state() == before

    @precondition(lambda self: len(self.requests) > 2)
    @rule()
    def the_owner_replans(self):
        with suppress(Problem):
            cancel_plan(self.plan.id, actor="owner")
            self.plan = replan(self.plan.id, actor="owner")

    @invariant()
    def nothing_completes_without_passed_checks_and_evidence(self):
        for task in self.plan.tasks.filter(status="completed"):
            if (task.id, task.version) in self.proven:
                continue
            self.proven.add((task.id, task.version))
            case = open_case(task)
            decision = task.decisions.filter(kind="accept").latest("id")
            checks = [line.check["status"] for line in case.lines() if line.check]
            assert checks == ["passed", "passed"]
            assert case.deliverables[0].sha256 in decision.evidence.values()
            text = blobs.read(case.deliverables[0].sha256).decode()
            if decision.automatic and not task.carried_from_id:
                assert [each["verdict"] for each in case.review.verdicts] == ["accept", "accept"]
                assert all(each["quote"] in " ".join(text.split()) for each in case.review.verdicts)

    @invariant()
    def no_child_starts_before_its_parents_complete(self):
        early = Dependency.objects.filter(child__plan=self.plan, child__status__in=STARTED)
        assert not early.exclude(parent__status="completed").exists()

    @invariant()
    def no_call_is_sent_twice(self):
        sent = Counter(request.call_id for request in self.model.requests)
        calls = list(
            Call.objects.filter(topic=self.plan.topic_id).values("id", "purpose", "subject")
        )
        assert sent == Counter(call["id"] for call in calls)
        runs = Run.objects.filter(task__topic=self.plan.topic_id).values_list("task_id", flat=True)
        assert Counter(c["subject"] for c in calls if c["purpose"] == "work") <= Counter(runs)

    @invariant()
    def reservations_never_pass_a_cap(self):
        for cap in caps_of(Budget.objects.all()):
            assert cap.spent + cap.reserved <= cap.limit

    @invariant()
    def every_unfinished_task_has_a_way_forward(self):
        due = set(Job.objects.values_list("id", flat=True))
        for task in Plan.find(self.plan.id).tasks.exclude(status__in=Task.FINISHED):
            self.seen.add(task.status)
            assert task.plan.status not in ("completed", *Plan.CLOSED)
            has_job = f"task:{task.id}" in due
            assert has_job == (task.next_move in ("worker", "checker"))
            if task.next_move == "parent":
                assert task.parent_links.exclude(parent__status="completed").exists()
            elif not has_job:
                first = offers(task)[0]
                assert first.action not in ("pause", "cancel")

    def teardown(self):
        self.listening.__exit__(None, None, None)
        skip_delays()
        run_due_jobs()
        assert not Job.objects.exists()
        events = Event.objects.filter(id__gt=self.first_event, kind__startswith="task.")
        self.seen.update(
            kind.removeprefix("task.") for kind in events.values_list("kind", flat=True)
        )


def test_the_loop_keeps_its_promises_whatever_happens(model, monkeypatch, request):
    seen = set()
    run_state_machine_as_test(
        lambda: Loop(model, monkeypatch, seen),
        settings=settings(
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            max_examples=300 if request.config.getoption("--all") else 25,
            stateful_step_count=30,
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert audit.first_broken_link() is None
    # The walk must really get around, or it proves nothing.
    assert len(set(Task.Status.values) - seen) <= 2
