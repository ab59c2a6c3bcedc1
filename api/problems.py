"""Every failure as problem details (RFC 9457)."""

import logging
from http import HTTPStatus
from typing import Any

from pydantic import ConfigDict, Field

from api.documents.base import Document, Sentence
from core import outages
from core.phrases import phrase
from core.problems import Problem, Refused

logger = logging.getLogger(__name__)
MEDIA_TYPE = "application/problem+json"


class ProblemDocument(Document):
    """Some problems add members, such as `errors`, `fields` or `scope`."""

    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: Sentence = Field(description="The cause and the next step.")


class Unauthorized(Refused):
    http_status = 401


class WrongMethod(Refused):
    http_status = 405


class TooLarge(Refused):
    http_status = 413


class WrongMediaType(Refused):
    http_status = 415


def describe_problem(error: Exception) -> dict[str, Any]:
    problem = error if isinstance(error, Problem) else outages.explain(error)
    if problem is None:
        logger.error("A request failed.", exc_info=error)
        reason = phrase("Something went wrong in AI BOSS. The server's log has the details.")
        problem = Problem("internal_error", reason)
    status = HTTPStatus(problem.http_status)
    own = {"title": status.phrase, "status": status.value, "code": problem.code}
    return ProblemDocument(**problem.details | own | {"detail": problem.reason}).as_json()
