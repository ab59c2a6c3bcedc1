"""Limits request bodies. Django stores a whole body before any view can ask who sent it."""

import json
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.http import parse_cookie
from django.utils.translation import gettext as _

from core import blobs, tokens
from core.models import Scope

# The largest file, and room for the form around it.
MAX_UPLOAD = blobs.MAX_BYTES + 1024**2


class BodyLimit:
    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = header_map(scope)
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
        declared = int(headers.get("content-length", 0))
        if (declared > limit or "transfer-encoding" in headers) and await _may_upload(headers):
            limit = MAX_UPLOAD
        if declared > limit:
            await _refuse(send)
            return
        received = 0

        async def counted() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            await _refuse(send)
            return {"type": "http.disconnect"}

        await self.app(scope, counted, send)


def header_map(scope: dict[str, Any]) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


@database_sync_to_async
def _may_upload(headers: dict[str, str]) -> bool:
    if secret := headers.get("authorization", "").partition(" ")[2].strip():
        token = tokens.authenticate_token(secret)
        return token is not None and (token.allows(Scope.DELIVER) or token.allows(Scope.SUBMIT))
    key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
    return SESSION_KEY in SessionStore(key)


async def _refuse(send: Any) -> None:
    detail = _(
        "A request can be at most 16 MiB, or 2 GiB for a file from someone who is signed in. "
        "Sign in, send less, or link to the file."
    )
    problem = {"status": 413, "title": "Content Too Large", "code": "too_large", "detail": detail}
    headers = [(b"content-type", b"application/problem+json")]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps(problem).encode()})
