from typing import Any

from django.urls import path

from console.live import LiveConsumer

websocket_urlpatterns: list[Any] = [
    path("ws/live", LiveConsumer.as_asgi()),  # type: ignore[arg-type]
]
