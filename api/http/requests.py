"""Reading a request: its token, its query string, and its body."""

from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.http import QueryDict
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from api.callers import Caller
from api.inputs import Input
from api.problems import TooLarge, WrongMediaType
from core.phrases import phrase
from core.problems import Refused
from core.tokens import authenticate_token
from verifiers import report
from verifiers.jsontext import load_json

MAX_KEY = 255


class BearerTokens(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        token = authenticate_token(secret.strip()) if scheme.lower() == "bearer" else None
        return (None, Caller.of(token)) if token else None


class StrictJson(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[bytes], *args: Any, **kwargs: Any) -> Any:
        try:
            return load_json(read_whole(stream).decode())
        except UnicodeDecodeError:
            raise Refused("bad_json", phrase("The body is not UTF-8. Send it as UTF-8.")) from None
        except report.Refused as refused:
            reason = phrase("The body is not valid JSON. %(why)s", why=refused.finding.as_json())
            raise Refused("bad_json", reason) from None


class AlwaysJson(DefaultContentNegotiation):
    """Each path has one representation, so Accept has nothing to choose between."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def read_whole(stream: Any) -> bytes:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
    data: bytes = stream.read(limit + 1)
    if len(data) > limit:
        reason = phrase("A JSON body can be at most 16 MiB. Send a larger file as an upload.")
        raise TooLarge("too_large", reason)
    return data


def query_of(request: Request, model: type[Input]) -> Input:
    return model.parse(_single_values(request.query_params), as_text=True)


def body_of(request: Request, model: type[Input]) -> Input:
    if request.query_params:
        reason = phrase("A write takes no query string. Put its fields in the body.")
        raise Refused("bad_request", reason)
    is_form = request.content_type.lower().startswith("multipart/")
    try:
        if is_form and not model.UPLOADS:
            raise exceptions.UnsupportedMediaType(request.content_type)
        data = request.data
    except exceptions.UnsupportedMediaType:
        reason = phrase(
            "Send JSON with the header Content-Type: application/json. Files go as "
            "multipart/form-data, where a path takes them."
        )
        raise WrongMediaType("unsupported_media_type", reason) from None
    except (exceptions.ParseError, SuspiciousOperation) as error:
        reason = phrase("The form cannot be read (%(why)s). Send it again.", why=str(error))
        raise Refused("bad_form", reason) from None
    if not isinstance(data, QueryDict):
        return model.parse(data)
    return model.parse(_single_values(request.POST) | dict(request.FILES.lists()), as_text=True)


def idempotency_key(request: Request, body: Input) -> str | None:
    keys = {request.headers.get("Idempotency-Key"), getattr(body, "client_request_id", None)}
    given = sorted(key for key in keys if key is not None)
    if len(given) > 1 or not all(0 < len(key) <= MAX_KEY for key in given):
        reason = phrase(
            "Give one key of 1 to 255 characters, as Idempotency-Key or as client_request_id."
        )
        raise Refused("bad_idempotency_key", reason)
    return given[0] if given else None


def _single_values(values: QueryDict) -> dict[str, Any]:
    """A name that is repeated stays a list, which a field that takes one value then refuses."""
    lists: Mapping[str, list[str]] = dict(values.lists())
    return {name: each[0] if len(each) == 1 else each for name, each in lists.items()}
