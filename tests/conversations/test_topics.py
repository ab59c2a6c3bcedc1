import pytest

from conversations import topics
from core.models import Event
from core.problems import Conflict, NotFound, Refused

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_topic_is_renamed_archived_and_restored_with_an_audit_row_each():
    topic = topics.open_topic("word " * 100, actor="owner")
    assert len(topic.title) <= 81
    topics.rename_topic(topic, " Home\nserver ", actor="owner")
    topics.archive_topic(topic, actor="owner")
    assert (topic.title, topic.status) == ("Home server", "archived")
    topics.restore_topic(topic, actor="owner")
    assert topic.status == "active"
    kinds = Event.objects.order_by("id").values_list("kind", flat=True)
    assert list(kinds) == ["topic.opened", "topic.renamed", "topic.archived", "topic.restored"]
    with pytest.raises(Refused):
        topics.rename_topic(topic, " ", actor="owner")


def test_a_name_must_pick_out_one_topic():
    first, second = (topics.open_topic("Twin", actor="owner") for _ in range(2))
    with pytest.raises(Conflict, match=second.id):
        topics.named_topic("Twin")
    with pytest.raises(NotFound):
        topics.named_topic("Other")
    assert topics.named_topic(first.id) == first
