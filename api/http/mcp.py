"""MCP over streamable HTTP. It is stateless, so each request stands on its own token."""

import asyncio
from typing import Any

from asgiref.sync import async_to_sync
from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from api.http.requests import read_whole
from api.http.views import ApiView
from core.db import release_connection
from core.phrases import phrase
from core.problems import Forbidden


class McpView(ApiView):
    schema = None
    http_method_names = ["post"]

    def post(self, request: Request) -> HttpResponse:
        from api.mcp.server import http_app  # The SDK takes 30 MB.

        own = {f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS}
        if request.headers.get("Origin") not in {None, *own}:
            raise Forbidden("foreign_origin", phrase("Pages of other sites may not use MCP here."))
        body = read_whole(request._request)
        release_connection()
        return async_to_sync(_exchange)(http_app(self.caller), request, body)


async def _exchange(app: Any, request: Request, body: bytes) -> HttpResponse:
    """Runs one request through an ASGI application, behind Django's own guards."""
    headers = [(k.lower().encode(), v.encode("latin-1")) for k, v in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": "/", "query_string": b"", "headers": headers}
    incoming: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": body})
    response = HttpResponse()

    async def send(message: dict[str, Any]) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            response[name.decode()] = value.decode("latin-1")
        response.write(message.get("body", b""))

    await app(scope, incoming.get, send)
    return response
