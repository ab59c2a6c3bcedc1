import pytest
from pypdf.actions import JavaScript

from tests.verifiers import files
from tests.verifiers.files import codes, said, verify


def test_a_pdf_gives_its_pages_and_its_text_to_the_text_checks(tmp_path):
    data = files.pdf("Keep three copies", "", "One goes away")
    report = verify(tmp_path, "a.pdf", data, contains="goes away", min_words=6, max_pages=2)
    assert (report.facts["pages"], codes(report)) == (3, ["max_pages"])
    assert "no text check sees them: 2" in said(report)


def test_a_scanned_pdf_cannot_prove_that_a_word_is_absent(tmp_path):
    report = verify(tmp_path, "a.pdf", files.pdf(""), not_contains="secret")
    assert (report.status, report.text) == ("unsupported", None)


@pytest.mark.parametrize(("password", "status"), [("open sesame", "unsupported"), ("", "passed")])
def test_an_encrypted_pdf_is_read_only_if_it_opens_without_a_password(tmp_path, password, status):
    writer = files.pdf_writer("Keep three copies")
    writer.encrypt(password, "owner", algorithm="AES-256")
    report = verify(tmp_path, "a.pdf", files.saved(writer.write), contains="three")
    assert (report.status, report.facts["encrypted"], report.facts["pages"]) == (status, True, 1)


def test_a_script_in_a_pdf_is_reported_and_can_be_forbidden(tmp_path):
    writer = files.pdf_writer("Hello")
    writer.add_open_action(JavaScript("app.alert(1)"))
    data = files.saved(writer.write)
    assert codes(verify(tmp_path, "a.pdf", data), "warning") == ["active-content"]
    assert verify(tmp_path, "a.pdf", data, no_active_content=True).status == "failed"


def test_a_docx_gives_its_headings_items_tables_and_margins(tmp_path):
    expect = {"headings": "Backups", "min_items": 2, "max_items": 2, "contains": "in a table"}
    report = verify(
        tmp_path, "a.docx", files.word_document(), not_contains="confidential", **expect
    )
    assert codes(report) == ["text-forbidden"]


def test_macros_in_a_docx_can_be_forbidden(tmp_path):
    clean = files.word_document()
    armed = files.zipped(files.unzipped(clean) | {"word/vbaProject.bin": b"x"})
    assert verify(tmp_path, "a.docx", clean, no_active_content=True).status == "passed"
    assert codes(verify(tmp_path, "a.docx", armed, no_active_content=True)) == ["active-content"]


def test_an_image_gives_its_size_and_must_really_decode(tmp_path):
    data = files.image("PNG")
    report = verify(tmp_path, "a.png", data, min_width=40, min_height=31)
    assert (report.facts["width"], codes(report), report.text) == (40, ["min_height"], None)
    assert codes(verify(tmp_path, "a.png", data[:99] + b"oops" + data[103:])) == ["damaged"]


def test_a_zip_is_checked_for_required_forbidden_and_escaping_paths(tmp_path):
    data = files.zipped({"src/app/main.py": "", "src/.env": "", "../out": ""})
    expect = {"required_paths": ["src/**/*.py", "src", "README*"], "forbidden_paths": ".env"}
    report = verify(tmp_path, "a.zip", data, **expect)
    assert codes(report) == ["unsafe-path", "path-missing", "path-forbidden"]


def test_a_zip_from_chinese_windows_keeps_its_names(tmp_path):
    name = "年度报告.txt".encode("gbk")
    data = files.zipped({"x" * len(name): "hello"}).replace(b"x" * len(name), name)
    report = verify(tmp_path, "a.zip", data, required_paths="年度报告.txt", encoding="gbk")
    assert report.status == "passed"


def test_a_zip_with_a_changed_byte_fails(tmp_path):
    data = bytearray(files.zipped({"a.txt": bytes(range(256))}))
    data[60] ^= 1
    assert codes(verify(tmp_path, "a.zip", bytes(data))) == ["damaged"]


def test_an_apk_gives_its_package_and_says_that_signatures_are_only_present(tmp_path):
    data = files.apk(0x7109871A, **{"META-INF/A.SF": "", "META-INF/A.RSA": ""})
    expect = {"package": "org.example.notes", "version_name": "2.1", "min_version_code": 7}
    report = verify(tmp_path, "a.apk", data, signature_schemes=["v2", "v3"], **expect)
    assert (report.facts["schemes"], codes(report)) == ([1, 2], ["signature-missing"])
    assert "not verified" in said(report)


@pytest.mark.parametrize(
    ("totals", "cases", "errors"),
    [
        ("", '<testcase name="a"/><testcase name="b"><skipped/></testcase>', []),
        ('failures="0"', '<testcase name="a"><failure message="no"/></testcase>', ["test-failed"]),
        ('errors="1"', '<testcase name="a"/>', ["test-failed"]),
        ('tests="50"', "", ["no-tests"]),
        ("", '<testcase name="a"><skipped/></testcase>', ["no-tests"]),
    ],
)
def test_a_test_log_needs_a_test_that_ran_and_none_that_failed(tmp_path, totals, cases, errors):
    log = f"<testsuites><testsuite {totals}>{cases}</testsuite></testsuites>"
    report = verify(tmp_path, "junit.xml", log)
    assert (codes(report), codes(report, "info")) == (errors, ["claimed"])


def test_xml_entities_are_never_expanded(tmp_path):
    text = '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'
    assert codes(verify(tmp_path, "a.xml", text)) == ["xml-entities"]
