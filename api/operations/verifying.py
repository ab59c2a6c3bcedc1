"""The verifiers alone, as `boss verify` runs them."""

import tempfile
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from api.callers import Caller
from api.documents.base import Document
from api.documents.results import FindingDocument, describe_check
from api.files import FileBody
from api.operation import Commit, writes
from core import switches
from core.db import release_connection
from core.models import Scope
from core.phrases import phrase
from core.problems import Conflict
from core.stores.folder import disk_errors
from verifiers import engine
from verifiers.expectation import Expectation
from verifiers.jsontext import load_json


def _expectation(value: Any, _: ValidatorFunctionWrapHandler) -> Expectation:
    """A form has no objects, so there it comes as JSON text or as a file of it."""
    if isinstance(value, list) and len(value) == 1 and hasattr(value[0], "read"):
        value = value[0].read(1024**2)
    return Expectation.model_validate(load_json(value) if isinstance(value, str | bytes) else value)


class FileToVerify(FileBody):
    expect: Annotated[Expectation, WrapValidator(_expectation)] | None = Field(
        None, description="What it must meet, as `boss verify --expect` reads it."
    )


class ReportDocument(Document):
    name: str
    status: str
    facts: dict[str, Any]
    findings: list[FindingDocument]
    verifier: str
    version: str


def shown_report(report: dict[str, Any]) -> ReportDocument:
    return ReportDocument(**report | {"findings": describe_check(report).findings})


@writes(Scope.READ, shown_report)
def verify_file(caller: Caller, body: FileToVerify) -> Commit:
    """Check that a file is what its name claims, opens, and meets an expectation.

    The status is `passed`, `failed` or `unsupported`. No model is called, and the file is not kept.
    """
    if not switches.VERIFIERS.get():
        raise Conflict("switched_off", phrase("The verifiers are switched off."))
    file = body.one_file(caller)
    asked = {"expect": body.expect} if body.expect and body.expect.asked() else {}
    # Text sent in JSON has no encoding of its own to find out.
    encoding = "utf-8" if file.is_text else None
    release_connection()
    with disk_errors(), tempfile.NamedTemporaryFile() as copy:
        copy.writelines(file.chunks)
        copy.flush()
        report = engine.verify_file(Path(copy.name), asked, name=file.name, encoding=encoding)
    return lambda: {"name": file.name, **report.as_json()}
