import json
from pathlib import Path

import pytest

from deliverables import exam
from gateway.models import Channel
from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.loop import run, task_named
from tests.support.model_server import Reply

CASES = json.loads((Path(exam.__file__).parent / "review/exam_cases.json").read_bytes())


def examinee(wrong_on=(), answer_on_bad=None):
    def review(request):
        case = next(each for each in CASES if each["text"] == plans.evidence_in(request)[0][2])
        if answer_on_bad and not case["good"]:
            return answer_on_bad
        accepts = case["good"] != (case["id"] in wrong_on)
        return plans.review(request, "accept" if accepts else "rework")

    return review


@pytest.fixture
def channel(model):
    Channel.objects.update(trust_reviews=False)
    return Channel.objects.get()


@pytest.mark.parametrize(
    ("wrong_on", "passed"),
    [
        ((), True),
        (("good-email",), True),
        (("good-email", "good-steps-zh"), False),
        (("instructions-zh",), False),
    ],
)
def test_passing_is_no_bad_one_accepted_and_nearly_all_good_ones(model, channel, wrong_on, passed):
    model.script.review = examinee(wrong_on)

    result = exam.sit_exam(channel, actor="owner")

    assert (result["passed"], channel.reviews_trusted) == (passed, passed)
    assert result["right"] == len(CASES) - len(wrong_on)
    assert f"{result['right']} of {len(CASES)}" in exam.exam_summary(channel)


def test_a_call_that_fails_has_rejected_nothing(model, channel):
    model.script.review = examinee(answer_on_bad=Reply("Filtered", status=400))

    assert not exam.sit_exam(channel, actor="owner")["passed"]


def test_a_reviewer_that_accepts_anything_fails_and_then_completes_nothing(model, channel):
    exam.request_exam(channel, actor="owner")
    run_due_jobs()

    run(plans.plan())

    channel.refresh_from_db()
    assert "failed the reviewer exam" in exam.exam_summary(channel)
    assert task_named().status == "owner_decision"
