import pytest
from django.db import connection
from hypothesis import example, given, settings
from hypothesis import strategies as st

from core import audit
from core.db import write
from core.models import Event

pytestmark = pytest.mark.django_db
TEXT = st.text(st.characters(exclude_categories=()), max_size=5)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | TEXT
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT | st.integers(), inner),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(VALUES)
@example({10: "a", 9: "b"})
@example([1e22, -0.0, float("nan"), "a\0b", "\ud800", (1, 2)])
def test_the_chain_holds_whatever_the_database_does_to_the_data(value):
    with write():
        audit.record("noted", "a", value=value)
    assert audit.first_broken_link() is None


@pytest.mark.parametrize(
    ("tampering", "broken"),
    [
        ("UPDATE core_event SET actor = 'owner' WHERE id = 2", 2),
        ("""UPDATE core_event SET data = '{"number": 7}' WHERE id = 3""", 3),
        ("DELETE FROM core_event WHERE id = 2", 3),
        ("DELETE FROM core_event WHERE id = 1", 2),
    ],
)
def test_an_altered_or_removed_row_is_found(tampering, broken):
    with write():
        for number in range(4):
            audit.record("noted", "a", number=number)
    connection.cursor().execute(tampering)
    assert audit.first_broken_link() == broken


def test_the_orm_cannot_change_the_log():
    with write():
        audit.record("noted", "a")
    event, rows = Event.objects.get(), Event.objects.all()
    for change in (event.save, event.delete, rows.delete, lambda: rows.update(kind="x")):
        with pytest.raises(TypeError):
            change()


def test_a_row_keeps_what_the_data_was_when_it_was_recorded():
    names = ["a"]
    with write():
        audit.record("noted", "a", names=names)
        names.append("b")
    assert Event.objects.get().data == {"names": ["a"]}
