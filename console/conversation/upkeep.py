"""What the owner does to a topic, or to one answer in it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from console.responses import done
from console.work.scope import as_seen, in_topic
from conversations import topics
from conversations.models import Message, Topic
from core.audit import OWNER
from gateway.choices import find_channel
from memory.topics import clear_context
from orchestrator.chat.messages import retry_answer, stop_answer


def rename(request: HttpRequest, topic_id: str) -> HttpResponse:
    topic = Topic.find(topic_id)
    if request.method != "POST":
        return render(request, "console/conversation/rename.html", {"topic": topic})
    topics.rename_topic(topic, request.POST.get("title", ""), actor=OWNER)
    return done(request)


@require_POST
def archive(request: HttpRequest, topic_id: str) -> HttpResponse:
    topics.archive_topic(Topic.find(topic_id), actor=OWNER)
    return done(request, _("The topic is archived."))


@require_POST
def restore(request: HttpRequest, topic_id: str) -> HttpResponse:
    topics.restore_topic(Topic.find(topic_id), actor=OWNER)
    return done(request, _("The topic is restored."))


def clear(request: HttpRequest, topic_id: str) -> HttpResponse:
    topic = Topic.find(topic_id)
    if request.method != "POST":
        return render(request, "console/conversation/clear.html", {"topic": topic})
    clear_context(topic, actor=OWNER)
    return done(request, _("The context is cleared."))


@require_POST
def stop(request: HttpRequest, topic_id: str, message_id: str) -> HttpResponse:
    stop_answer(as_seen(request, in_topic(Message, message_id, topic_id)), actor=OWNER)
    return done(request)


@require_POST
def retry(request: HttpRequest, topic_id: str, message_id: str) -> HttpResponse:
    """On the channel that the picker shows now, which is how the owner gets past a dead one."""
    answer = as_seen(request, in_topic(Message, message_id, topic_id))
    channel = find_channel(name) if (name := request.POST.get("channel")) else None
    retry_answer(answer, channel, actor=OWNER, version=answer.version)
    return done(request)
