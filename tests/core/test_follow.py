import asyncio
from contextlib import aclosing, closing
from itertools import islice

import pytest
from asgiref.sync import async_to_sync, sync_to_async

from core import audit, live
from core.db import write
from core.follow import afollow, follow

pytestmark = pytest.mark.django_db(transaction=True)


@write()
def record(*subjects, topic=""):
    for subject in subjects:
        audit.record("noted", str(subject), topic=topic)


def test_a_follower_gets_a_long_backlog_once_and_in_order():
    record(*range(1200))
    with closing(follow(100, idle=0.01)) as items:
        assert [event.id for event in islice(items, 1100)] == [*range(101, 1201)]
        assert next(items) is None


def test_a_follower_of_a_topic_hears_only_that_topic():
    record("first", topic="mine")
    with closing(follow(0, topic="mine", idle=600)) as items:
        assert next(items).subject == "first"
        for topic in ("other", "mine"):
            live.publish({"type": "text", "topic": topic})
            record("second", topic=topic)
        assert next(items) == {"type": "text", "topic": "mine"}
        assert next(items).id == 3


def test_a_follower_finds_events_whose_hint_was_lost(monkeypatch):
    with closing(follow(0, idle=0.01)) as items:
        assert next(items) is None
        monkeypatch.setattr(live, "publish", lambda message: None)
        record("one")
        assert next(items).subject == "one"
        assert next(items) is None
        record("two")
        assert next(filter(None, items)).subject == "two"


@async_to_sync
async def first_two_items():
    async with aclosing(afollow(0, idle=600)) as items:
        waiting = asyncio.ensure_future(anext(items))
        await asyncio.sleep(0.05)
        await sync_to_async(record)("one")
        event = await waiting
        await asyncio.to_thread(live.publish, {"type": "text"})
        return event.subject, await anext(items)


def test_an_async_follower_is_woken_from_other_threads():
    assert first_two_items() == ("one", {"type": "text"})
