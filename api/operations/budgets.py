from datetime import date
from typing import Annotated, Any

from pydantic import Field

from api.callers import Caller
from api.documents.base import Document
from api.inputs import Body, one_of
from api.operation import Commit, reads, writes
from api.paging import Page, Paged, one_by_one, page_from
from core.models import Scope
from core.preferences import Preference
from gateway import budgets
from gateway.models import MICRO, Budget, Effort

_SETTINGS: dict[str, Preference[Any]] = {
    "daily_tokens": budgets.DAILY_TOKENS,
    "daily_money": budgets.DAILY_MONEY,
    "profile": budgets.DEFAULT_PROFILE,
    "effort": budgets.DEFAULT_EFFORT,
}


class BudgetChanges(Body):
    daily_tokens: int | None = Field(None, ge=0, le=10**12, description="0 means no cap.")
    daily_money: float | None = Field(None, ge=0, le=10**6, description="Dollars; 0 means no cap.")
    profile: Annotated[str, one_of(budgets.PROFILES)] | None = None
    effort: Annotated[str, one_of(Effort.values)] | None = None


class BudgetDocument(Document):
    id: str = Field(description="Such as `day:2030-01-31` or `plan:ID`.")
    status: str = Field(description="`open`, `spent` or `closed`.")
    cap: int | None = Field(description="Tokens. Null means no cap.")
    spent: int
    reserved: int
    cost: float = Field(description="Dollars, for the channels that have prices.")


class DayDocument(Document):
    day: date
    tokens: int
    cost: float
    reserved: int


class BudgetSettingsDocument(Document):
    daily_tokens: int
    daily_money: float
    profile: str
    effort: str
    days: list[DayDocument] = Field(description="The last 30 days with any call, newest first.")


def describe_budget(budget: Budget) -> BudgetDocument:
    caps = list(budgets.caps_of([budget]))
    spent = any(cap.spent >= cap.limit for cap in caps)
    return BudgetDocument.of(
        budget,
        id=budget.name,
        status="closed" if budget.closed else "spent" if spent else "open",
        cap=next((cap.limit for cap in caps if not cap.money), None),
        cost=budget.spent_micros / MICRO,
    )


def shown_settings(_: object = None) -> BudgetSettingsDocument:
    days = [DayDocument.of(each) for each in budgets.spend_by_day()]
    return BudgetSettingsDocument(**{k: each.get() for k, each in _SETTINGS.items()}, days=days)


@reads
def list_budgets(query: Paged) -> Page[BudgetDocument]:
    """List the budgets of days, plans, tasks and councils, with what each has spent."""
    rows = Budget.objects.filter(name__gt=query.cursor or "").order_by("name")
    return page_from(rows, query, one_by_one(describe_budget))


@reads
def get_budget_settings() -> BudgetSettingsDocument:
    """Read the daily caps, the default profile and effort, and the spend by day."""
    return shown_settings()


@writes(Scope.OWNER, shown_settings)
def change_budget_settings(caller: Caller, body: BudgetChanges) -> Commit:
    """Set the daily caps, or the default profile and effort. Confirmed plans keep their own."""

    def commit() -> None:
        for name, value in body.model_dump(include=set(_SETTINGS), exclude_none=True).items():
            _SETTINGS[name].set(value, actor=caller.actor)

    return commit
