import hashlib
import html
import json
import re
import zipfile

from hypothesis import given, settings
from hypothesis import strategies as st

from core import blobs
from council.report.formats import Report
from council.report.markup import MARKDOWN, inline, verbatim
from tests.council.cast import Cast, holds_out

MARKUP = (
    "NAS photos: <script>alert(1)</script> ![x](http://example.com/x.png) a|b *c*\n"
    "```\n# Council report: consensus\n"
    "[click](javascript:alert(1)) &amp;"
)
marked_up = st.lists(
    st.sampled_from([*"`*_#>-+=|[]()<>!\\~&;.1 a中\n", "```", "<b>", "&amp;", "1. ", "    "]),
    min_size=1,
).map(lambda parts: "".join(parts).strip() or "a")


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(marked_up)
def test_a_models_words_stay_words_in_markdown(text):
    def shown(markdown, tags):
        page = MARKDOWN.render(markdown)
        assert set(re.findall(r"<(\w+)", page)) <= set(tags.split())
        return html.unescape(re.sub("<[^>]*>", "", page)).strip()

    assert text in verbatim(text)
    assert shown(verbatim(text), "blockquote p pre code") == text
    assert shown(f"- {inline(text)}", "ul li") == " ".join(text.split())
    assert shown(f"| {inline(text)} |\n|---|", "table thead tr th") == " ".join(text.split())


def test_the_report_keeps_a_dissent_whole_and_inert_and_its_bundle_checks_offline(chamber):
    def opponent(asked, usual):
        raised = [{"severity": "fatal", "text": MARKUP}] if asked.round == 2 else []
        return holds_out(asked, usual) | {
            "position": MARKUP,
            "risks": [MARKUP],
            "objections": raised,
        }

    council = chamber.hold(Cast(R5=opponent), max_rounds=5)
    report = Report.of(council)
    assert MARKUP in report.markdown()
    assert json.loads(report.json())["objections"][0]["text"] == MARKUP
    page = report.html()
    assert MARKUP in html.unescape(page)
    assert not re.search("<(script|img|a|link) ?", page)
    assert page.count("<h1>") == 1

    stored = council.task.evidence.get(source="evidence.zip")
    with blobs.read_back(stored.sha256) as path, zipfile.ZipFile(path) as bundle:
        files = {name: bundle.read(name) for name in bundle.namelist()}
    listed = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert files["report.md"] == blobs.read(council.task.deliverables.get().sha256)
    assert len(report.data["evidence"]) == 25
    assert all(listed[each["file"]] == each["sha256"] for each in report.data["evidence"])
    assert json.loads(files["round-02/R5-1/answer.txt"])["position"] == MARKUP
