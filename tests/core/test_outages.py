import pytest
from django.db import OperationalError, connection

from core import audit, outages
from core.db import write
from core.models import Event

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="fills SQLite's own quota"),
]


def test_a_full_database_is_named_and_loses_nothing():
    with write():
        audit.record("kept", "a")
    connection.cursor().execute("PRAGMA max_page_count=1")
    with pytest.raises(OperationalError) as full, write():
        audit.record("lost", "a", text="x" * 50_000_000)
    connection.close()
    assert outages.explain(full.value).code == "disk_full"
    assert Event.objects.get().kind == "kept"


def test_a_mistaken_query_is_a_bug_and_no_outage():
    with pytest.raises(OperationalError) as mistake:
        connection.cursor().execute("SELECT * FROM nowhere")
    assert outages.explain(mistake.value) is None
