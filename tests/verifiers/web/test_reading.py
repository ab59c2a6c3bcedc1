import io
import socket

import docx
import pytest

from tests.support.sites import fake_guard
from verifiers.web import limits
from verifiers.web.reading import NotRead, read_file, read_url

PROSE = "".join(
    f"<p>Drive number {n} ran for a whole year in the rack, and its <b>temperature</b> was logged "
    f"every hour so that the failure rate could be compared with that of drive {n + 1}.</p>"
    for n in range(6)
)
ARTICLE = f"""<!doctype html><html><head><title>Drive  report</title><script>track()</script></head>
<body><nav><a href="/">Home page</a> <a href="/shop">Our shop</a></nav>
<article><h1>Drives</h1>{PROSE}
<table><tr><th>Model</th><th>Failures</th></tr><tr><td>Red Plus</td><td>0.4%</td></tr></table>
</article>
<aside><table><tr><td><a href="/a">Basic plan</a></td><td>5 euros</td></tr>
<tr><td><a href="/b">Pro plan</a></td><td>9 euros<br>a month</td></tr></table></aside>
<footer>Cookie settings</footer></body></html>"""
# 镕 is in GBK but not in GB2312, which is what such pages usually claim to be.
CHINESE = "家用存储应当保留三份副本，其中一份放在异地。镕断机制可以防止损失扩大。"


def chinese_page(meta=""):
    return f"<html><head>{meta}<title>备份指南</title></head><body><p>{CHINESE}</p></body></html>"


def test_a_page_is_reduced_to_its_main_text_with_every_table(site):
    site.serve("/report", ARTICLE)
    reading = read_url(site.serve("/old", status=301, Location="/report"), site.guard())
    assert (reading.url, reading.status, reading.mime) == (site.url("/report"), 200, "text/html")
    assert (reading.title, reading.raw, reading.rendered) == (
        "Drive report",
        ARTICLE.encode(),
        False,
    )
    assert "and its temperature was logged" in reading.text
    assert reading.text.count("| Red Plus | 0.4% |") == 1
    assert "| Pro plan | 9 euros a month |" in reading.text
    assert not any(junk in reading.text for junk in ("Our shop", "Cookie settings", "track()"))


@pytest.mark.parametrize(
    ("mime", "meta"),
    [
        ("text/html; charset=gb2312", ""),
        ("text/html", '<meta charset="gb2312">'),
        ("text/html", ""),
    ],
)
def test_a_gbk_page_reads_right_however_it_is_declared(site, mime, meta):
    reading = read_url(site.serve("/", chinese_page(meta).encode("gbk"), mime), site.guard())
    assert (reading.title, reading.text) == ("备份指南", CHINESE)
    guessed = [] if "charset" in mime + meta else ["encoding-guessed"]
    assert [each.code for each in reading.caveats] == guessed


def test_a_page_in_the_wrong_encoding_is_refused_and_not_garbled(site):
    with pytest.raises(NotRead, match="says that it is utf-8"):
        read_url(site.serve("/", chinese_page().encode("gbk")), site.guard())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_page_saved_again_in_another_encoding_reads_the_same(tmp_path, encoding):
    (tmp_path / "blob").write_text(chinese_page('<meta charset="gb2312">'), encoding)
    reading = read_file(tmp_path / "blob", "指南.html")
    assert (reading.title, reading.text, reading.url) == ("备份指南", CHINESE, None)


def test_a_page_that_needs_script_is_rendered_behind_the_guard(site, private):
    site.serve("/data", "The pump moves forty litres a minute.", "text/plain")
    shell = f"""<title>App</title><div id="root"></div><img src="{private.url()}"><script>
    fetch("/data").then(r => r.text()).then(text => root.innerHTML = `<p>${{text}}</p>`)</script>"""
    reading = read_url(site.serve("/", shell), site.guard())
    assert reading.rendered
    assert (reading.title, reading.text) == ("App", "The pump moves forty litres a minute.")
    assert private.connections == 0


def test_without_a_browser_the_missing_script_is_said(site, monkeypatch):
    monkeypatch.setenv("BOSS_CHROMIUM", "no-such-browser")
    reading = read_url(site.serve("/", "<p>Loading prices</p><script>go()</script>"), site.guard())
    assert not reading.rendered
    assert [each.code for each in reading.caveats] == ["no-browser", "not-rendered"]


def test_documents_are_read_by_their_real_type(site):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("Keep one copy at another address.")
    document.save(saved)
    named = {"Content_Disposition": 'attachment; filename="guide.docx"'}
    for url, text in {
        site.serve("/get", saved.getvalue(), "application/zip", **named): "at another address",
        site.serve("/a.pdf", pdf("Three copies"), "text/html"): "Three copies",
        site.serve("/notes", CHINESE.encode("gbk"), "text/plain; charset=GB2312"): CHINESE,
        site.serve("/api", '{"price": 9}', "application/ld+json"): '"price": 9',
    }.items():
        assert text in read_url(url, site.guard()).text


def pdf(text):
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def entries(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer, content, saved = PdfWriter(), StreamObject(), io.BytesIO()
    page = writer.add_blank_page(200, 200)
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = entries(Font=entries(F=font))
    content.set_data(f"BT /F 12 Tf 20 100 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    writer.write(saved)
    return saved.getvalue()


def kind_of(url, guard):
    with pytest.raises(NotRead) as problem:
        read_url(url, guard)
    return problem.value.kind, problem.value.finding.severity


@pytest.mark.parametrize("status", [401, 403, 429])
def test_a_site_that_refuses_us_is_inconclusive(site, status):
    url = site.serve("/", ARTICLE, status=status)
    assert kind_of(url, site.guard()) == ("refused-us", "inconclusive")


def test_each_way_of_not_being_read_is_told_apart(site, private):
    assert kind_of(private.url(), site.guard())[0] == "refused-by-guard"
    assert kind_of(site.url("/missing"), site.guard())[0] == "unreachable"
    assert kind_of("http://unknown.test/", site.guard())[0] == "unreachable"
    assert kind_of(site.serve("/bin", b"\0\1\2", "video/x-raw"), site.guard())[0] == "unreadable"
    assert kind_of(site.serve("/blank", "<html></html>"), site.guard())[0] == "unreadable"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert kind_of(f"http://{host}/", fake_guard(host))[0] == "unreachable"


@pytest.mark.parametrize(
    "obstacle",
    ["<font>Unclosed. " * 300, f"<img src='data:,{'A' * 11_000_000}'>", "</body></html>"],
    ids=["unclosed tags", "inline image", "early end"],
)
def test_untidy_html_is_read_to_its_end(tmp_path, obstacle):
    (tmp_path / "old.html").write_text(f"<html><body>{PROSE}{obstacle}<p>The very last words.</p>")
    assert read_file(tmp_path / "old.html").text.endswith("The very last words.")


def test_html_that_cannot_be_read_to_its_end_is_refused(tmp_path):
    (tmp_path / "deep.html").write_text(f"{PROSE}{'<div>' * 5000}The very last words.")
    with pytest.raises(NotRead, match="depth"):
        read_file(tmp_path / "deep.html")


def test_a_saved_page_past_the_limit_is_refused_with_the_limit_named(tmp_path):
    with (tmp_path / "big.html").open("wb") as file:
        file.truncate(limits.HTML_BYTES.most + 1)
    with pytest.raises(NotRead, match="limit on HTML size"):
        read_file(tmp_path / "big.html")
