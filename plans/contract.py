"""The `plan` contract: the planner's answer, and the format of a plan file."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from core.texts import UNSTORABLE
from verifiers.expectation import Expectation

MAX_TASKS = 10_000
DEFAULT_CAPABILITY = "boss.reasoning/v1"

DeliverableType = Literal[
    "knowledge.answer",
    "document",
    "file",
    "media",
    "code.change",
    "software.package",
    "container.image",
    "web.deployment",
    "api.deployment",
    "data.output",
    "model.output",
    "database.change",
    "system.change",
    "external.action",
    "continuous.observation",
    "other",
]
DELIVERABLE_TYPES: tuple[str, ...] = get_args(DeliverableType)
Intent = Literal["plan", "answer", "clarify", "tool", "system_action", "refuse"]
Method = Literal["check", "review", "owner", "mixed"]


def _storable(text: str) -> str:
    if UNSTORABLE.search(text):
        raise ValueError("holds a NUL or a broken character")
    return text


def _identifier(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text):
        raise ValueError("an id is letters, digits, . _ or -, with no spaces")
    return text


def plain_file_name(name: str) -> str:
    """A deliverable's name becomes a file's name, so it can never be a path."""
    if re.search(r'[\\/:*?"<>|]', name) or name.startswith((".", "-")) or not name.isprintable():
        raise ValueError("give a plain file name such as report.md, with no folder")
    if len(name.encode()) > 200:
        raise ValueError("a file name can take at most 200 bytes")
    return name


def _text(most: int, least: int = 1) -> Any:
    return StringConstraints(strip_whitespace=True, min_length=least, max_length=most)


Id = Annotated[str, _text(64), AfterValidator(_identifier)]
Title = Annotated[str, _text(200), AfterValidator(_storable)]
Line = Annotated[str, _text(4000), AfterValidator(_storable)]
Goal = Annotated[str, _text(200_000), AfterValidator(_storable)]
Lines = Annotated[list[Line], Field(max_length=100)]
Amount = Annotated[int, Field(gt=0, le=10**12)]


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class DeliverableSpec(Spec):
    name: Annotated[str, _text(200), AfterValidator(plain_file_name)]
    type: DeliverableType = "document"


class CriterionSpec(Spec):
    id: Id
    text: Line
    method: Method = "review"
    required: bool = True
    expect: Expectation | None = None
    deliverable: str | None = None


class TaskSpec(Spec):
    id: Id
    title: Title
    goal: Goal
    capability: Title = DEFAULT_CAPABILITY
    depends_on: list[Id] = []
    sources: list[Id] = []
    risk_tags: Annotated[list[Title], Field(max_length=20)] = []
    deliverables: Annotated[list[DeliverableSpec], Field(min_length=1, max_length=50)]
    criteria: Annotated[list[CriterionSpec], Field(min_length=1, max_length=200)]
    # What a capability needs beyond the goal, such as a council's seats.
    options: dict[str, Any] = {}
    data_class: Literal["public", "internal", "private"] | None = None
    queue: Title | None = None
    timeout_seconds: Amount | None = None
    budget_tokens: Amount | None = None
    max_output_tokens: Amount | None = None

    def deliverable_of(self, criterion: CriterionSpec) -> str:
        return criterion.deliverable or self.deliverables[0].name


class PlanSpec(Spec):
    intent: Intent = "plan"
    goal: Goal
    summary: Annotated[str, _text(20_000, least=0), AfterValidator(_storable)] = ""
    assumptions: Lines = []
    questions: Lines = []
    tasks: Annotated[list[TaskSpec], Field(max_length=MAX_TASKS)] = []
    risks: Lines = []
    limitations: Lines = []
    budget_tokens: Amount | None = None

    def at_least(self, data_class: str) -> "PlanSpec":
        """A plan that was made from private words is private in every task."""
        if data_class != "private":
            return self
        tasks = [task.model_copy(update={"data_class": data_class}) for task in self.tasks]
        return self.model_copy(update={"tasks": tasks})

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class PlanFile(PlanSpec):
    """Only the owner defines sources, so a model's answer is a PlanSpec and cannot hold them."""

    sources: dict[str, str] = {}

    def without_sources(self) -> PlanSpec:
        return PlanSpec.model_construct(
            **{name: getattr(self, name) for name in PlanSpec.model_fields}
        )
