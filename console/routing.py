from typing import Any

from django.urls import path

from console.live import LiveConsumer
from console.system.screen import ScreenConsumer

websocket_urlpatterns: list[Any] = [
    path("ws/live", LiveConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/seats/<str:seat_id>", ScreenConsumer.as_asgi()),  # type: ignore[arg-type]
]
