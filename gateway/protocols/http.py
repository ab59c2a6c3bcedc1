"""What the API protocols share: the exchange, its stream, and what each error means."""

import base64
import json
import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar

import httpx2

from core.phrases import phrase
from gateway.models import MICRO, Channel, FailureKind
from gateway.presets import preset_at
from gateway.protocols.base import Failure, Incoming, ListedModel, Outgoing, Protocol, Stop
from gateway.protocols.documents import DONE, documents
from gateway.protocols.lines import CONNECT_SECONDS, Line, borrow_line
from gateway.protocols.statuses import failure_for_status, unknown_outcome
from gateway.requests import Image

Json = dict[str, Any]
_LIST_SECONDS = 15
# What reading JSON of an unexpected shape raises.
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class HttpProtocol(Protocol):
    """The SDK signs and sends. Its typed chunks cost more than the rest of a call, so the raw
    response is read here."""

    sdk_error: ClassVar[type[Exception]]
    takes_effort = True

    @abstractmethod
    def make_client(self, channel: Channel, http: httpx2.Client) -> Any: ...

    @abstractmethod
    def path(self, channel: Channel) -> str: ...

    @abstractmethod
    def body(self, call: Outgoing) -> Json: ...

    @abstractmethod
    def read_event(self, event: Json, incoming: Incoming) -> bool:
        """Take in one event of a stream. True if it says that the answer has ended."""

    @abstractmethod
    def read_whole(self, document: Json, incoming: Incoming) -> None:
        """Take in an answer that came as plain JSON."""

    def send(self, call: Outgoing, incoming: Incoming) -> None:
        channel, body = call.channel, self.body(call)
        timeout = httpx2.Timeout(channel.timeout_seconds, connect=CONNECT_SECONDS)
        with self._line(channel, call.stop) as line:
            response = line.client.post(
                self.path(channel),
                cast_to=httpx2.Response,
                body=body,
                options={"headers": call_headers(call), "timeout": timeout},
                stream=True,
            )
            with closing(response):
                self._read(response, incoming, channel)

    def list_models(self, channel: Channel) -> list[ListedModel]:
        with self._line(channel, Stop()) as line:
            return [_listed(entry) for entry in _get(line, "/models")["data"] or []]

    def describe_model(self, channel: Channel) -> ListedModel:
        described = ListedModel(channel.model)
        with suppress(Failure, StopIteration):
            described = next(each for each in self.list_models(channel) if each.id == channel.model)
        if described.window or (
            channel.base_url.startswith("https") and preset_at(channel.base_url)
        ):
            return described
        # Ollama cuts a long prompt in silence, and states its window only for a loaded model.
        with suppress(Failure), self._line(channel, Stop()) as line:
            for entry in _get(line, f"{channel.base_url.rstrip('/').removesuffix('/v1')}/api/ps")[
                "models"
            ]:
                if entry["name"] in (channel.model, f"{channel.model}:latest"):
                    return ListedModel(channel.model, int(entry["context_length"]))
        return described

    def _read(self, response: httpx2.Response, incoming: Incoming, channel: Channel) -> None:
        ended = closed = False
        for document, streamed in documents(response):
            if document is DONE:
                closed = True
            elif error := document.get("error"):
                raise unknown_outcome(json.dumps(error, ensure_ascii=False))
            elif streamed:
                ended |= self.read_event(document, incoming)
            else:
                self.read_whole(document, incoming)
                ended = True
        # A proxy may close a broken stream politely, so the closing mark alone is believed only
        # from a server that gave no reason for ending in its smoke test either.
        if not (ended or (closed and "no_finish_reason" in channel.quirks)):
            cause = phrase("the stream ended before the answer did")
            raise unknown_outcome(cause, "finish_reason" if closed and incoming.pieces else "")

    @contextmanager
    def _line(self, channel: Channel, stop: Stop) -> Iterator[Line]:
        with borrow_line(channel, self.make_client, stop) as line:
            try:
                yield line
            except (self.sdk_error, httpx2.HTTPError) as error:
                raise exchange_failure(error, line, channel) from None
            except _MISSHAPEN as error:
                reason = phrase(
                    "The server's answer is not in the %(protocol)s format. Check the channel's "
                    "protocol and URL, which often ends in /v1.",
                    protocol=channel.protocol,
                )
                raise Failure(FailureKind.OUTCOME_UNKNOWN, reason) from error


def call_headers(call: Outgoing) -> dict[str, str]:
    # OmniRoute may sit behind any URL, and must not add a memory of its own to a prompt.
    return {"X-Request-Id": call.call_id, "X-OmniRoute-No-Memory": "true"}


def _get(line: Line, path: str) -> Any:
    options = {"timeout": _LIST_SECONDS}
    return line.client.get(path, cast_to=httpx2.Response, options=options).json()


def encoded(image: Image) -> str:
    return base64.b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.mime};base64,{encoded(image)}"


def exchange_failure(error: Exception, line: Line, channel: Channel) -> Failure:
    if isinstance(response := getattr(error, "response", None), httpx2.Response):
        said = ""
        with suppress(httpx2.HTTPError, httpx2.StreamError):
            said = response.text
        return failure_for_status(response.status_code, said, _retry_after(response.headers))
    cause = error.__cause__ or error
    detail = str(cause) or type(cause).__name__
    if line.request_left:
        return unknown_outcome(detail)
    reason = phrase(
        "%(name)s could not be reached (%(detail)s), so nothing was sent. Check its URL and that "
        "the server is running, then retry.",
        name=channel.name,
        detail=detail,
    )
    return Failure(FailureKind.NOT_SENT, reason, transient=True)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None


def _listed(entry: Json) -> ListedModel:
    """Beyond `id`, these are the fields of OpenRouter, vLLM and Anthropic."""
    window = (
        entry.get("context_length") or entry.get("max_model_len") or entry.get("max_input_tokens")
    )
    cap = (entry.get("top_provider") or {}).get("max_completion_tokens") or entry.get("max_tokens")
    pricing = entry.get("pricing") or {}
    # OpenRouter gives dollars a token, and -1 for a router whose price varies.
    prices = [float(pricing.get(side, -1)) * MICRO for side in ("prompt", "completion")]
    known = [round(price, 6) if price >= 0 else None for price in prices]
    return ListedModel(str(entry["id"]), window and int(window), cap and int(cap), *known)
