import io
import tempfile
from typing import Any

from django.db.models import Count, Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from console.councils.sitting import Sitting, state_of
from console.filters import filtered
from console.paging import page_of
from council.models import Council, Statement
from council.report.bundle import BUNDLE_NAME, write_bundle
from council.report.formats import Report
from deliverables.previews import download_response, file_response

FILES = ("report.md", "report.html", "report.json", BUNDLE_NAME)
_TABS = {
    "": (_("All"), Q()),
    "open": (_("No outcome yet"), Q(status=Council.Status.SITTING)),
    **{each.value: (each.label, Q(status=each)) for each in list(Council.Status)[1:]},
}


def listing(request: HttpRequest) -> HttpResponse:
    councils = Council.objects.select_related("task").annotate(held=Count("rounds"))
    rows, context = filtered(request, councils, _TABS, search="question")
    page = page_of(request, rows)
    context |= {"page": page, "rows": [(council, state_of(council)) for council in page]}
    return render(request, "console/councils/list.html", context)


def show(request: HttpRequest, council_id: str) -> HttpResponse:
    council = Council.find(council_id)
    context = _heading(council) | {"sitting": Sitting(council)}
    return render(request, "console/councils/council.html", context)


def report(request: HttpRequest, council_id: str) -> HttpResponse:
    council = Council.find(council_id)
    context = _heading(council) | {"report": Report.of(council).markdown(), "files": FILES}
    return render(request, "console/councils/report.html", context)


def download(request: HttpRequest, council_id: str, name: str) -> FileResponse:
    if name not in FILES:
        raise Http404
    council = Council.find(council_id)
    written = Report.of(council)
    if name != BUNDLE_NAME:
        return file_response(request, io.BytesIO(written.files()[name].encode()), name)
    bundle = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_bundle(council, written, bundle)
    return file_response(request, bundle, name)


def statement(request: HttpRequest, council_id: str, statement_id: str) -> HttpResponse:
    said = Statement.find(statement_id, round__council=Council.find(council_id))
    replies = [
        reply | {"is_link": str(reply.get("share_link")).startswith(("http://", "https://"))}
        for reply in said.replies
    ]
    context = {"council_id": council_id, "said": said, "replies": replies}
    return render(request, "console/councils/statement.html", context)


def snapshot(
    request: HttpRequest, council_id: str, statement_id: str, number: int, name: str
) -> FileResponse:
    """A screenshot is shown. A page's archive only downloads, so nothing of it runs here."""
    said = Statement.find(statement_id, round__council=Council.find(council_id))
    files = said.replies[number].get("files", {}) if number < len(said.replies) else {}
    if name not in files:
        raise Http404
    return download_response(request, files[name], name, inline=True)


def _heading(council: Council) -> dict[str, Any]:
    ended = council.status != Council.Status.SITTING
    return {"council": council, "state": state_of(council), "ended": ended}
