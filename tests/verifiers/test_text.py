import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.verifiers.files import codes, said, verify
from verifiers.citations import Snapshot
from verifiers.expectation import Expectation
from verifiers.jsontext import load_json
from verifiers.quotes import contains_quote, is_phrase
from verifiers.report import Refused

GUIDE = """\
# 1. Backups

Keep an off-site
copy.

- one
  - a detail
- two

```sh
# not a heading
- not an item, TODO
```

Restoring
---------
"""
CHINESE = "备份指南：请保留三份数据副本，使用两种不同的介质，并且把其中一份放在异地。\n" * 3
SENTENCE = "This sentence is long enough that saying it twice over is surely a mistake. "


@pytest.mark.parametrize(
    ("text", "words"),
    [("# Don't stop - 3-2-1 | works", 4), ("备份，很重要。", 5), ("用NAS备份 twice", 5)],
)
def test_words_are_counted_sensibly_in_english_and_chinese(tmp_path, text, words):
    assert verify(tmp_path, "a.md", text).facts["words"] == words


@pytest.mark.parametrize(
    ("met", "unmet"),
    [
        ({"contains": "OFF-SITE copy"}, {"contains": ["copy", "tape"]}),
        ({"not_contains": "tape"}, {"not_contains": "off-site copy"}),
        ({"headings": ["backups", "## Restoring"]}, {"headings": "not a heading"}),
        ({"min_items": 2, "max_items": 2}, {"min_items": 3}),
        ({"matches": "^- two$"}, {"matches": "^two"}),
        ({"not_matches": r"\d{3}"}, {"not_matches": r"\d"}),
        ({"max_bytes": 500}, {"mime": "text/plain"}),
    ],
)
def test_a_text_check_passes_when_met_and_fails_when_not(tmp_path, met, unmet):
    windows = GUIDE.replace("\n", "\r\n").encode("utf-8-sig")
    assert verify(tmp_path, "a.md", windows, **met).status == "passed"
    assert verify(tmp_path, "a.md", windows, **unmet).status == "failed"


@pytest.mark.parametrize(
    "left", ["TODO", "[Insert name]", "{{ city }}", "Lorem ipsum", "【待补充】"]
)
def test_a_leftover_placeholder_is_found_but_not_in_code(tmp_path, left):
    report = verify(tmp_path, "a.md", f"{GUIDE}Dear {left},", no_placeholders=True)
    assert [item.params["line"] for item in report.findings] == [17]


def test_a_repeated_passage_is_found_but_not_a_short_refrain(tmp_path):
    assert verify(tmp_path, "a.md", "See below.\n" * 3, no_repeats=True).status == "passed"
    report = verify(tmp_path, "a.md", f"{SENTENCE}\n\nMore. {SENTENCE}", no_repeats=True)
    assert "Line 3 repeats line 1" in said(report)


@pytest.mark.parametrize(("encoding", "guessed"), [("utf-8", 0), ("utf-16", 0), ("gbk", 1)])
def test_the_report_says_when_the_encoding_was_guessed(tmp_path, encoding, guessed):
    report = verify(tmp_path, "a.txt", CHINESE.encode(encoding), contains="异地")
    assert (report.status, report.text) == ("passed", CHINESE)
    assert codes(report, "warning") == ["encoding-guessed"] * guessed


def test_a_named_encoding_is_used_and_enforced(tmp_path):
    data = CHINESE.encode("gbk")
    assert verify(tmp_path, "a.txt", data, encoding="GBK").findings == []
    assert codes(verify(tmp_path, "a.txt", data, encoding="utf-8")) == ["encoding"]


def test_a_saved_page_is_judged_on_what_a_reader_sees(tmp_path):
    page = "<html><script>secret()</script><h1>Pri<b>ces</b></h1><ul><li>one<li>two</ul>"
    report = verify(tmp_path, "a.html", page, headings="Prices", min_items=2, not_contains="secret")
    assert (report.status, report.text) == ("passed", "Prices\none\ntwo")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1,\n}', "remove the comma"),
        ('{\n // why\n "a": 1}', "Line 2, column 2: JSON allows no comments"),
        ("{“a”: 1}", "straight double quotes"),
        ('{"a": "b', "cut short"),
        ('{"a": 1, "a": 2}', "“a” appears twice"),
        ("[NaN]", "no NaN"),
        ("[1e999]", "too large"),
        ("{}\n{}", "more follows"),
        ("```json\n{}\n```", "code fence"),
        (" ", "empty"),
    ],
)
def test_broken_json_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refused, match=cause):
        load_json(text)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.recursive(
        st.none() | st.integers() | st.text('[]{}"\\é中 '),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("a["), inner),
    ),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_json_is_read_back_as_written_whatever_brackets_its_strings_hold(value, encoding):
    value = ["[" * 300, value]
    assert load_json(json.dumps(value, ensure_ascii=False).encode(encoding)) == value


def test_a_schema_violation_names_its_place(tmp_path):
    schema = {"items": {"properties": {"id": {"pattern": "^a"}}}}
    report = verify(tmp_path, "a.jsonl", '{"id": "a"}\n\n{"id": "b"}\n', json_schema=schema)
    assert [item.params["place"] for item in report.findings] == ["$[1].id"]


def test_a_reference_outside_the_schema_is_never_followed(tmp_path):
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(ValidationError, match="never fetched"):
        Expectation(json_schema={"$ref": (tmp_path / "other.json").as_uri()})


@pytest.mark.parametrize(
    "keys",
    [
        {"min_word": 1},
        {"min_words": 5, "max_words": 4},
        {"min_words": True},
        {"min_words": "1.000"},
        {"contains": " "},
        {"contains": "a backup", "not_contains": "Backup"},
        {"matches": "("},
        {"encoding": "rot13"},
        {"json_schema": {"type": "text"}},
        {"table_schema": {"fields": [{"name": "a", "type": "int"}]}},
        {"table_schema": {"fields": [{"name": "a", "required": True}]}},
        {"table_schema": {"fields": [{"name": "a", "constraint": {"required": True}}]}},
        {"table_schema": {"fields": [{"name": "a", "constraints": {"minimum": 1}}]}},
        {"table_schema": {"fields": [{"name": "a"}], "primaryKey": "b"}},
    ],
)
def test_an_expectation_that_is_wrong_or_cannot_be_met_is_refused(keys):
    with pytest.raises(ValidationError):
        Expectation(**keys)


def test_a_quote_may_differ_only_in_white_space():
    assert contains_quote("keep one\n copy 在 异地", "one copy 在异地")
    assert not contains_quote("keep one copy", "keep two copies")
    assert not contains_quote("keep one copy", " ")


def test_a_quote_is_a_phrase_unless_the_text_is_that_short():
    assert is_phrase("keep one copy", GUIDE) and is_phrase("一份放在异地", CHINESE)
    assert not is_phrase("off-site", GUIDE) and not is_phrase("备份指南", CHINESE)
    assert is_phrase("42", "42.\n")


SOURCES = {
    "s1": Snapshot("Disks fail at\n1.4% a year, it’s said.", datetime.now(UTC) - timedelta(days=9)),
    "s2": Snapshot(CHINESE, datetime.now(UTC)),
    "s3": Snapshot(None, datetime.now(UTC)),
}
CITED = '“Disks fail at 1.4% a year.” [s1] and "year, it\'s said" [s1]，「一份放在异地」【s2】。'


@pytest.mark.parametrize(
    ("more", "status", "code"),
    [
        ('- [ ] read "the guide" [here](https://example.org)', "passed", None),
        ("“Disks fail at 4.1% a year” [s1]", "failed", "citation-not-found"),
        ("“Disks fail at 1.4%” [s1][s2]", "failed", "citation-not-found"),
        ("“Disks fail at 1.4%” [s9]", "failed", "citation-unknown-source"),
        ("Tapes never fail [s9].", "failed", "citation-unknown-source"),
        ("“Disks” [s1]", "unsupported", "citation-short"),
        ("Disks never fail [s1].", "unsupported", "citation-unquoted"),
        ("“what the closed site says” [s3]", "unsupported", "citation-unread"),
    ],
)
def test_every_citation_is_checked_against_its_own_source(tmp_path, more, status, code):
    report = verify(tmp_path, "a.md", f"{CITED}\n\n{more}", snapshots=SOURCES)
    assert report.checks["citations"].status == status
    assert [(item.code, item.params["line"]) for item in report.findings] == [(code, 3)] * bool(
        code
    )


def test_citations_can_be_counted_and_their_snapshots_aged(tmp_path):
    def judge(**expect):
        return verify(tmp_path, "a.md", CITED, snapshots=SOURCES, **expect)

    assert judge(min_citations=3, max_source_age_days=10).status == "passed"
    assert codes(judge(min_citations=4, max_source_age_days=8)) == [
        "min_citations",
        "snapshot-stale",
    ]
    assert verify(tmp_path, "a.md", CITED, min_citations=1).status == "unsupported"
