"""The JSON documents in a response, whether or not the server streamed it."""

import json
from collections.abc import Iterator
from typing import Any

import httpx2

from core.phrases import phrase
from gateway.protocols.statuses import unknown_outcome

# Far above any real answer, framing included; a server that never stops is cut here.
MAX_RESPONSE_BYTES = 256 * 1024**2
# Stands for the `[DONE]` that closes a stream. Compare it by identity.
DONE: dict[str, Any] = {}


def documents(response: httpx2.Response) -> Iterator[tuple[dict[str, Any], bool]]:
    """Each document, and whether it is an event of a stream or the whole answer."""
    if "event-stream" not in response.headers.get("content-type", ""):
        yield json.loads(b"".join(_bounded(response))), False
        return
    data: list[bytes] = []
    for line in _lines(response):
        if line.startswith(b"data:"):
            data.append(line[5:])
        elif not line.strip() and data:
            event, data = b"\n".join(data).strip(), []
            if event:
                yield DONE if event == b"[DONE]" else json.loads(event), True


def _lines(response: httpx2.Response) -> Iterator[bytes]:
    # Split as bytes: str.splitlines() would also break at a U+2028 inside a JSON string.
    unfinished: list[bytes] = []
    for chunk in _bounded(response):
        *finished, rest = chunk.split(b"\n")
        for line in finished:
            yield b"".join([*unfinished, line])
            unfinished.clear()
        unfinished.append(rest)
    yield from (b"".join(unfinished), b"")


def _bounded(response: httpx2.Response) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_bytes():
        size += len(chunk)
        if size > MAX_RESPONSE_BYTES:
            raise unknown_outcome(phrase("the server sent more than 256 MiB"))
        yield chunk
