import pytest
from django.db.models import F, Sum

from core.db import write
from core.problems import Refused, Wait
from gateway import budgets
from gateway.ask import ask_patiently
from gateway.failures import BudgetSpent
from gateway.models import Budget, Call, Channel
from gateway.tokens import estimate_tokens, input_room
from tests.gateway.asking import failure_of, in_background, request, say, today
from tests.support.model_server import Reply
from tests.support.processes import PATIENCE

SMALL = {"budgets": ["task"], "max_output": 100}


@write()
def cap(tokens):
    budgets.open_budgets({"task": tokens})


def test_a_call_that_cannot_fit_is_not_sent_and_keeps_its_key(model, channel):
    cap(50)
    with pytest.raises(BudgetSpent, match="50 of 50 tokens left"):
        say(channel, key="step", **SMALL)
    assert not model.requests
    cap(500)
    assert say(channel, key="step", **SMALL).text


def test_a_call_blocked_only_by_reservations_waits(model, channel, brief_waits):
    cap(200)
    model.replies(Reply("Hi", hang=True))
    first = in_background(say, channel, **SMALL)
    model.wait_for_requests()
    with pytest.raises(Wait, match="reserved"):
        say(channel, key="step", **SMALL)
    model.release.set()
    first.result(PATIENCE)
    assert say(channel, key="step", **SMALL).text


def test_real_usage_past_a_cap_is_an_overrun_and_stops_further_calls(model, channel):
    cap(200)
    assert not budgets.is_overrun(["task"])
    model.replies(Reply("Hi", usage=(150, 100)))
    say(channel, **SMALL)
    assert budgets.is_overrun(["task"]) and not budgets.is_overrun(["another"])
    with pytest.raises(BudgetSpent):
        say(channel, **SMALL)


def test_a_closed_budget_admits_nothing(channel):
    with write():
        budgets.close_budget("task")
    with pytest.raises(BudgetSpent, match="stopped"):
        say(channel, **SMALL)


def test_the_day_is_capped_in_tokens_unless_its_cap_is_zero(channel):
    budgets.DAILY_TOKENS.set(100, actor="owner")
    with pytest.raises(BudgetSpent, match="Today's budget"):
        say(channel)
    budgets.DAILY_TOKENS.set(0, actor="owner")
    say(channel)
    assert [day.tokens for day in budgets.spend_by_day()] == [25]


def test_the_day_is_capped_in_money_where_prices_are_known(model, channel):
    budgets.DAILY_MONEY.set(0.01, actor="owner")
    priced = model.channel("priced", input_price=3, output_price=15)
    with pytest.raises(BudgetSpent, match=r"\$0.0100"):
        say(priced)
    say(priced, max_output=100, plan="p")
    say(channel, plan="p")
    assert budgets.usage_of(plan="p") == budgets.Usage(50, 0.000135, 2, False)


def test_two_hundred_calls_at_once_never_pass_a_nearly_spent_cap(model, channel):
    cap(100_000)
    Budget.objects.update(spent=98_000)
    Channel.objects.update(concurrency=200)
    model.replies(Reply("Hi", usage=(10, 90), delay=0.02))
    held = []

    def watch(call):
        held.append(Budget.objects.values_list(F("spent") + F("reserved")).get(name="task")[0])

    wanted = request(channel, on_reserved=watch, **SMALL)
    calls = [in_background(ask_patiently, wanted) for _ in range(200)]
    errors = [call.exception(PATIENCE) for call in calls]
    assert all(isinstance(error, BudgetSpent | None) for error in errors)
    # Each costs 100 and reserves a little more, so the twentieth does not fit.
    assert errors.count(None) == len(model.requests) == 19
    assert max(held) <= 100_000
    assert Budget.objects.values_list("spent", "reserved").get(name="task") == (99_900, 0)
    charged = Call.objects.aggregate(total=Sum(F("input_tokens") + F("output_tokens")))
    assert charged["total"] == today().spent == 1900


def test_fifty_calls_are_in_flight_at_once(model, channel):
    model.replies(Reply("Hi", hang=True))
    calls = [in_background(say, channel) for _ in range(50)]
    model.wait_for_requests(50)
    model.release.set()
    assert all(call.result(PATIENCE) for call in calls)


def test_a_channels_concurrency_is_never_exceeded(model, channel):
    Channel.objects.update(concurrency=2)
    model.replies(Reply("Hi", delay=0.02))
    calls = [in_background(ask_patiently, request(channel)) for _ in range(12)]
    assert all(call.result(PATIENCE) for call in calls)
    assert model.peak <= 2


def test_a_rate_limit_holds_back_the_whole_channel_visibly(model, channel):
    model.replies(Reply("slow down", status=429, headers={"Retry-After": "60"}), "Hi")
    for key in ("step", "another"):
        with pytest.raises(Wait, match="rate-limited") as waiting:
            say(channel, key=key)
        assert 0 < waiting.value.seconds <= 60
    assert (len(model.requests), today().spent) == (1, 0)
    Channel.objects.update(limited_until=F("limited_since"))
    assert say(channel, key="step").text == "Hi"
    assert Channel.objects.get().limited_since is None


def test_a_rate_limit_past_the_deadline_is_a_failure(model, channel):
    model.replies(Reply("weekly limit", status=429, headers={"Retry-After": "7200"}))
    assert failure_of(channel).kind == failure_of(channel).kind == "rate_limited"
    assert len(model.requests) == 1


def test_a_prompt_fits_exactly_when_it_is_within_the_stated_room(model, channel):
    channel = model.channel("narrow", window=2000)
    assert say(channel, "7" * input_room(channel, 500), max_output=500).text
    with pytest.raises(Refused, match=r"about 1608 tokens .* 500, .* 2000"):
        say(channel, "7" * 1600, max_output=500)


def test_chinese_is_not_estimated_like_english():
    assert estimate_tokens("备份方案" * 100) >= 400
    assert 100 <= estimate_tokens("the " * 100) < 130
