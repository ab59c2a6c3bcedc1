from django.urls import URLPattern, URLResolver, include, path

from console.conversation import composer, page, upkeep

of_a_topic: list[URLPattern | URLResolver] = [
    path("send", composer.send, name="send"),
    path("rename", upkeep.rename, name="rename-topic"),
    path("archive", upkeep.archive, name="archive-topic"),
    path("restore", upkeep.restore, name="restore-topic"),
    path("clear", upkeep.clear, name="clear-topic"),
    path("messages/<str:message_id>/stop", upkeep.stop, name="stop-answer"),
    path("messages/<str:message_id>/retry", upkeep.retry, name="retry-answer"),
    path("", include("console.work.urls")),
]
urlpatterns = [
    path("", page.home, name="home"),
    path("daily-cap", composer.daily_cap, name="daily-cap"),
    path("topics", page.topics, name="topics"),
    path("topics/new", page.new_topic, name="new-topic"),
    path("topics/new/send", composer.send, name="send-first"),
    path("topics/<str:topic_id>", page.topic, name="topic"),
    path("topics/<str:topic_id>/", include(of_a_topic)),
]
