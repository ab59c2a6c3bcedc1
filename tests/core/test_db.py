from functools import partial

import pytest
from django.db import connection

from core import audit
from core.db import after_commit, savepoint, unsynced, write
from core.models import Event
from core.preferences import Preference

pytestmark = pytest.mark.django_db(transaction=True)
COUNT = Preference("count", 0)


def test_writers_take_turns_even_when_they_outnumber_the_connections(at_once):
    def add_one(_):
        COUNT.get()
        with write():
            COUNT.set(COUNT.get() + 1, actor="test")

    at_once(add_one, 40)
    assert COUNT.get() == 40
    assert list(Event.objects.order_by("id").values_list("id", flat=True)) == [*range(1, 41)]
    assert audit.first_broken_link() is None


def test_a_failed_write_leaves_no_row_and_calls_nobody():
    called = []
    with pytest.raises(KeyError), write():
        COUNT.set(1, actor="test")
        after_commit(lambda: called.append(True))
        raise KeyError
    assert (COUNT.get(), Event.objects.count(), called) == (0, 0, [])


def test_a_failed_savepoint_undoes_only_its_own_part():
    called = []
    with write():
        audit.record("kept", "a")
        with pytest.raises(KeyError), savepoint():
            COUNT.set(1, actor="test")
            after_commit(lambda: called.append("undone"))
            raise KeyError
        after_commit(lambda: called.append("kept"))
    assert (COUNT.get(), Event.objects.get().kind, called) == (0, "kept", ["kept"])


def test_a_failing_callback_stops_neither_the_caller_nor_the_next_callback():
    called = []
    with write():
        after_commit(partial(int, "not a number"))
        after_commit(lambda: called.append(True))
    assert called


def test_the_log_cannot_be_written_outside_a_transaction():
    with pytest.raises(RuntimeError):
        audit.record("loose", "a")


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL always flushes")
def test_commits_are_flushed_again_after_an_unsynced_one_fails():
    with pytest.raises(KeyError), unsynced(), write():
        raise KeyError
    assert connection.cursor().execute("PRAGMA synchronous").fetchone() == (2,)
