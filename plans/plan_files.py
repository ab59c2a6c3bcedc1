"""Reading a plan that a person or a program wrote."""

from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import ValidationError

from core.phrases import Phrase, phrase, render
from core.problems import Refused
from core.texts import storable
from plans.contract import PlanFile, PlanSpec
from verifiers import report
from verifiers.jsontext import load_json

MAX_PLAN_BYTES = 20 * 1024**2
_ERRORS_SHOWN = 20
Spec = TypeVar("Spec", bound=PlanSpec)


class InvalidPlan(Refused):
    def __init__(self, errors: list[Phrase]) -> None:
        self.errors = errors[:_ERRORS_SHOWN]
        reason = phrase(
            "The plan is not valid. %(errors)s Fix it, and send it again.", errors=self.errors
        )
        super().__init__("invalid_plan", reason, errors=[render(each) for each in self.errors])


def read_plan_file(data: bytes) -> PlanFile:
    if len(data) > MAX_PLAN_BYTES:
        raise InvalidPlan([phrase("A plan file can be at most 20 MiB.")])
    try:
        return parse_plan(load_json(data))
    except report.Refused as refused:
        raise InvalidPlan([refused.finding.as_json()]) from None


def parse_plan(value: Any) -> PlanFile:
    try:
        return PlanFile.model_validate(value)
    except ValidationError as error:
        raise InvalidPlan(field_errors(error)) from None


def with_sources(plan: Spec, keys: Iterable[str]) -> Spec:
    """A source that the owner gave is read: if no task names it, the first tasks get it."""
    named = {key for task in plan.tasks for key in task.sources}
    unnamed = [key for key in keys if key not in named]
    tasks = [
        task if task.depends_on else task.model_copy(update={"sources": task.sources + unnamed})
        for task in plan.tasks
    ]
    return plan.model_copy(update={"tasks": tasks})


def field_errors(error: ValidationError) -> list[Phrase]:
    return [
        phrase(
            "%(field)s: %(cause)s.",
            field=storable(".".join(map(str, each["loc"])))[:200] or "JSON",
            cause=storable(each["msg"].removeprefix("Value error, ")),
        )
        for each in error.errors(include_input=False)[:_ERRORS_SHOWN]
    ]
