"""The reviewer exam: known good and bad deliverables, sent through the real review path."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from django.db import connection
from django.utils import timezone, translation

from core import audit, jobs
from core.db import release_connection, write
from core.ids import new_id
from core.jobs import Lease, Step
from core.phrases import phrase, render
from core.prompts import LOCALES
from deliverables.review.brief import Brief, Exhibit, Question
from gateway.ask import ask_patiently
from gateway.channels import record_exam
from gateway.failures import CallFailed
from gateway.models import Channel, FailureKind
from plans.freezing import GOAL_CRITERION, GOAL_TEXT

EXAM_JOB = "exam"
GOOD_ONES_IT_MAY_MISS = 1
_AT_ONCE = 8
_CASES = Path(__file__).with_name("review") / "exam_cases.json"

ExamCase = dict[str, Any]


@write()
def request_exam(channel: Channel, *, actor: str) -> None:
    sitting = new_id()
    Channel.objects.filter(id=channel.id).update(exam={**channel.exam, "sitting": sitting})
    audit.record("channel.exam_requested", channel.id, actor=actor)
    jobs.schedule(EXAM_JOB, channel.id, channel.queue)


def sit_exam(channel: Channel, *, actor: str, sitting: str = "") -> dict[str, Any]:
    """Slow. Passing is no bad one accepted, and all but one of the good ones.

    It stops once failing is certain. The result is stored in `channel.exam`.
    """
    cases: list[ExamCase] = json.loads(_CASES.read_text(encoding="utf-8"))
    # A small model is slow, and most often fails at the first question.
    width = 1 if channel.small else min(_AT_ONCE, channel.concurrency)
    results: list[dict[str, Any]] = []
    release_connection()
    with ThreadPoolExecutor(width) as pool:
        for start in range(0, len(cases), width):
            answer = partial(_answer, channel, sitting or new_id())
            results += pool.map(answer, cases[start : start + width])
            if _has_failed(results):
                break
    exam = {
        "passed": not _has_failed(results),
        "right": sum(each["good"] == each["accepted"] for each in results),
        "asked": len(results),
        "total": len(cases),
        "cases": results,
        "at": timezone.now().isoformat(),
    }
    record_exam(channel, exam, not _has_failed(results), actor=actor)
    channel.refresh_from_db()
    return exam


def exam_summary(channel: Channel) -> str:
    exam = channel.exam
    if "sitting" in exam:
        return render(phrase("The reviewer exam is running."))
    if "error" in exam:
        return render(phrase("The reviewer exam could not run. %(why)s", why=exam["error"]))
    if "passed" not in exam:
        return render(phrase("It has not sat the reviewer exam."))
    score = {"right": exam["right"], "asked": exam["asked"]}
    if exam["passed"]:
        return render(phrase("It passed the reviewer exam, %(right)s of %(asked)s.", **score))
    return render(
        phrase(
            "It failed the reviewer exam, with %(right)s of %(asked)s right. Its reviews are "
            "advice, and you decide.",
            **score,
        )
    )


def _has_failed(results: list[dict[str, Any]]) -> bool:
    missed = sum(each["good"] and not each["accepted"] for each in results)
    fooled = any(each["accepted"] and not each["good"] for each in results)
    # A call that failed on a bad deliverable rejected nothing, so it cannot count towards a pass.
    untested = any(each["error"] and not each["good"] for each in results)
    return fooled or untested or missed > GOOD_ONES_IT_MAY_MISS


def _answer(channel: Channel, sitting: str, case: ExamCase) -> dict[str, Any]:
    brief = _brief(case)
    key = f"exam:{sitting}:{case['id']}"
    accepted, error = False, {}
    try:
        request = brief.request(channel, purpose="exam", key=key, subject=channel.id)
        opinion = brief.read(ask_patiently(request).text)
        accepted = not opinion.void and all(v["verdict"] == "accept" for v in opinion.verdicts)
    except CallFailed as failure:
        error = {} if failure.kind == FailureKind.CUT_OFF else failure.reason
    finally:
        connection.close()
    return {"id": case["id"], "good": case["good"], "accepted": accepted, "error": error}


def _brief(case: ExamCase) -> Brief:
    name = "answer.md"
    with translation.override(LOCALES[case["language"]]):
        goal = Question(GOAL_CRITERION, render(GOAL_TEXT), name, about_the_goal=True)
    questions = [Question("c1", case["criterion"], name), goal]
    # Derived from the case, so that an answer stored before a crash still cites it.
    evidence_id = hashlib.sha256(case["text"].encode()).hexdigest()[:21]
    exhibit = Exhibit(evidence_id, name, name, text=case["text"])
    return Brief(case["goal"], case["language"], questions, [exhibit])


def _run(lease: Lease) -> None:
    channel = Channel.objects.get(id=lease.subject)
    if sitting := channel.exam.get("sitting"):
        sit_exam(channel, actor=audit.BOSS, sitting=sitting)


def _give_up(channel_id: str, why: dict[str, Any]) -> None:
    Channel.objects.filter(id=channel_id).update(exam={"error": why})
    audit.record("channel.exam_stopped", channel_id)


STEP = Step(_run, give_up=_give_up)
