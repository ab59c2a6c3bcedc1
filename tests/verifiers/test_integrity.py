import gzip
import hashlib
import struct
import subprocess
import sys
import zlib

import pytest

from tests.support.paths import ROOT
from tests.verifiers import files
from tests.verifiers.files import codes, said, verify
from verifiers import limits
from verifiers.engine import verify_file
from verifiers.expectation import Expectation
from verifiers.registry import VERIFIERS

MAKERS = {
    "png": lambda: files.image("PNG"),
    "jpg": lambda: files.image("JPEG"),
    "gif": lambda: files.image("GIF", frames=2),
    "webp": lambda: files.image("WEBP"),
    "pdf": lambda: files.pdf("One", "Two"),
    "docx": files.word_document,
    "xlsx": lambda: files.workbook(Data=[["a", "b"], [1, 2]]),
    "zip": lambda: files.zipped({"a.txt": "hello"}),
    "apk": files.apk,
    "json": lambda: b'{"name": "a long enough value"}',
    "xml": lambda: b'<testsuite><testcase name="a"/></testsuite>',
    "csv": lambda: b"id,name,city,age\n1,Ann,Rome,30\n2,Bo,Oslo,4\n",
    "md": lambda: "# 备份\n\n保留三份副本，其中一份放在异地。\n".encode(),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_a_whole_file_passes_and_a_truncated_one_fails(tmp_path, kind):
    data = MAKERS[kind]()
    assert verify(tmp_path, f"A.{kind.upper()}", data).status == "passed"
    assert verify(tmp_path, f"a.{kind}", data[:-6]).integrity.status == "failed"


@pytest.mark.parametrize(
    ("real", "claimed"),
    [
        *(("png", claimed) for claimed in ("jpg", "pdf", "txt", "csv", "json", "zip")),
        *(("md", claimed) for claimed in ("png", "pdf", "docx", "xlsx", "apk", "mp4")),
        *(("zip", claimed) for claimed in ("docx", "xlsx", "apk")),
        *(("docx", "xlsx"), ("xlsx", "docx"), ("xlsx", "csv"), ("json", "csv")),
    ],
)
def test_a_wrong_extension_fails(tmp_path, real, claimed):
    assert codes(verify(tmp_path, f"a.{claimed}", MAKERS[real]())) == ["wrong-type"]


def test_an_error_page_saved_in_place_of_a_download_fails(tmp_path):
    assert "text/html" in said(verify(tmp_path, "a.csv", "<!DOCTYPE html><p>Sign in, please"))


def test_a_file_altered_after_delivery_meets_no_criterion(tmp_path):
    (tmp_path / "blob").write_text("two words")
    promised = hashlib.sha256(b"ten words").hexdigest()
    expectations = {"long": Expectation(min_words=1)}
    report = verify_file(tmp_path / "blob", expectations, name="a.md", sha256=promised)
    assert (codes(report), report.checks["long"].status) == (["altered"], "failed")


def test_what_no_verifier_can_judge_is_unsupported_and_never_passed(tmp_path):
    assert verify(tmp_path, "a.bin", bytes(range(256))).status == "unsupported"
    assert verify(tmp_path, "a.md", "words", min_pages=1).status == "unsupported"
    assert verify(tmp_path, "a.png", MAKERS["png"](), not_contains="x").status == "unsupported"
    assert verify(tmp_path, "a.md", "words", contains=[]).checks["it"].status == "unsupported"


def test_each_criterion_is_judged_apart(tmp_path):
    (tmp_path / "blob").write_text("two words")
    expectations = {"short": Expectation(max_words=2), "long": Expectation(min_words=3)}
    report = verify_file(tmp_path / "blob", expectations, name="a.md")
    statuses = {key: check.status for key, check in report.checks.items()}
    assert statuses == {"short": "passed", "long": "failed"}
    assert (report.integrity.status, report.text) == ("passed", None)


def nested(depth):
    return files.zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"a.txt": "hello"})


def huge_png(side):
    data = files.image("PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def far_corner():
    parts = files.unzipped(files.workbook(Data=[["a"], ["b"]]))
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b'r="2"', b'r="1000000"').replace(b'"A2"', b'"XFD1000000"')
    return files.zipped(parts)


ZEROS = bytes(40 << 20)
PAST_A_LIMIT = {
    "bomb.zip": (lambda: files.zipped({"a": ZEROS}), "expansion ratio"),
    "bomb.docx": (lambda: files.zipped({"a": ZEROS}), "expansion ratio"),
    "inner.zip": (lambda: files.zipped({"a.gz": gzip.compress(ZEROS)}), "expansion ratio"),
    "nested.zip": (lambda: nested(limits.ARCHIVE_DEPTH.most + 1), "archive nesting depth"),
    "large.png": (lambda: huge_png(13_000), "limit on pixels"),
    "vast.png": (lambda: huge_png(100_000), "limit on pixels"),
    "long.pdf": (lambda: files.pdf(*[""] * (limits.PAGES.most + 1)), "limit on pages"),
    "deep.json": (lambda: "[" * 1_000_000 + "]" * 1_000_000, "JSON nesting depth"),
    "wide.csv": (lambda: "a," * 20_000 + "a\n", "limit on columns"),
    "sparse.xlsx": (far_corner, "limit on cells"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_with_the_limit_named(tmp_path, name):
    make, limit = PAST_A_LIMIT[name]
    report = verify(tmp_path, name, make())
    assert codes(report) == ["limit"], said(report)
    assert limit in said(report)


def test_archives_nested_within_the_limit_pass(tmp_path):
    assert verify(tmp_path, "a.zip", nested(limits.ARCHIVE_DEPTH.most)).status == "passed"


def test_a_runaway_pattern_is_stopped_at_its_time_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.5)
    report = verify(tmp_path, "a.txt", "a" * 60 + "!", not_matches="(a+)+$")
    assert (codes(report), report.integrity.status) == (["limit"], "passed")
    assert "time limit of 0.5 s" in said(report)


def test_every_registered_verifier_is_available():
    assert [each.id for each in VERIFIERS if each.unavailable_reason] == []


def test_checking_a_text_file_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "cli", "verify", "README.md"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "verifiers.engine" in loaded
    assert not loaded & {"django", "pydantic", "polars", "chardet", "PIL", "pypdf"}


def test_every_expectation_key_is_described_to_the_planner_and_in_the_manual():
    manual = (ROOT / "docs/verifiers.md").read_text()
    fields = Expectation.model_fields
    assert [key for key in fields if not fields[key].description or f"`{key}`" not in manual] == []
