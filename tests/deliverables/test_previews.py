import io

import pytest
from django.test import RequestFactory
from openpyxl import Workbook
from PIL import Image

from core import blobs
from deliverables.delivery import deliver, file_parcel
from deliverables.models import Deliverable
from deliverables.previews import MAX_ROWS, download_response, preview_of
from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.loop import run, task_named

SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


def delivered(name, data):
    criteria = [{"id": "good", "text": "It is good", "method": "owner"}]
    run(plans.plan(plans.outside_task(deliverables=[{"name": name}], criteria=criteria)))
    deliver(task_named().id, [file_parcel(name, data)], actor="owner", by_owner=True)
    run_due_jobs()
    return Deliverable.objects.get()


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def png():
    return saved(lambda file: Image.new("RGB", (8, 8), "red").save(file, "PNG"))


def workbook():
    book = Workbook()
    book.active.append(["名称", "价格"])
    book.active.append(["硬盘", "599"])
    return saved(book.save)


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.csv", "名称;价格\n硬盘;599\n".encode("utf-16")), ("a.xlsx", workbook())],
    ids=["csv", "xlsx"],
)
def test_a_table_is_shown_as_the_verifier_read_it(model, name, data):
    preview = preview_of(delivered(name, data))

    assert (preview.kind, preview.rows) == ("table", [["名称", "价格"], ["硬盘", "599"]])


def test_a_preview_that_is_cut_says_so(model):
    preview = preview_of(delivered("a.csv", b"a,b\n" + b"1,2\n" * MAX_ROWS))

    assert (len(preview.rows), preview.truncated) == (MAX_ROWS, True)


@pytest.mark.parametrize(
    ("name", "data", "kind", "served_as"),
    [
        ("a.png", png(), "image", "inline"),
        ("a.svg", SVG, "text", "attachment"),
        ("a.png", SVG, "text", "attachment"),
        ("a.html", b"<html><p>Hi</p><script>alert(1)</script></html>", "text", "attachment"),
        ("a.bin", bytes(range(256)), "none", "attachment"),
    ],
    ids=["image", "svg", "svg-as-png", "html", "binary"],
)
def test_only_a_real_image_is_shown_inline(model, name, data, kind, served_as):
    deliverable = delivered(name, data)

    response = download_response(RequestFactory().get("/"), deliverable.sha256, name, inline=True)

    assert preview_of(deliverable).kind == kind
    assert response["Content-Disposition"].startswith(served_as)
    assert response["Content-Type"] in ("image/png", "application/octet-stream")
    assert response["Content-Security-Policy"].startswith("sandbox")
    assert response.getvalue() == data


def test_an_altered_file_is_neither_shown_nor_handed_over(model):
    deliverable = delivered("a.md", b"The original words of the file.")
    with blobs.fetch(deliverable.sha256) as path:
        path.chmod(0o600)
        path.write_bytes(b"Other words.")

    with pytest.raises(blobs.BlobDamaged):
        preview_of(deliverable)
    with pytest.raises(blobs.BlobDamaged):
        download_response(RequestFactory().get("/"), deliverable.sha256, "a.md")
