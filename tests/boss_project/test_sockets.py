import asyncio

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from channels.auth import AuthMiddlewareStack
from channels.generic.websocket import AsyncJsonWebsocketConsumer

from boss_project.sockets import HintRelay, OwnerOnly
from core import live

pytestmark = pytest.mark.django_db(transaction=True)


class Echo(AsyncJsonWebsocketConsumer):
    groups = [live.GROUP]

    async def hint(self, event):
        await self.send_json(event["hint"])


@async_to_sync
async def heard(**headers):
    """What a socket gets after two hints from another thread; None if it is turned away."""
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    application = AuthMiddlewareStack(OwnerOnly(HintRelay(Echo.as_asgi())))
    socket = ApplicationCommunicator(application, {"type": "websocket", "headers": pairs})
    await socket.send_input({"type": "websocket.connect"})
    if (await socket.receive_output(60))["type"] != "websocket.accept":
        return None
    for kind in ("drain", "text"):
        await asyncio.to_thread(live.publish, {"type": kind})
    text = (await socket.receive_output(60))["text"]
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(60)
    return text


def test_only_the_owner_on_our_own_page_hears_hints(admin_client):
    cookie = f"boss_session={admin_client.session.session_key}"
    assert heard(host="nas:8700", origin="http://nas:8700", cookie=cookie) == '{"type": "text"}'
    assert heard(host="nas:8700", origin="http://nas:8700") is None
    assert heard(host="nas:8700", origin="http://nas:5000", cookie=cookie) is None
    assert heard(host="nas:8700", cookie=cookie) is None
