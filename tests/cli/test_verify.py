import json

import pytest
from click.testing import CliRunner

from cli.main import boss


@pytest.fixture
def verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "long.md").write_text("one two three")
    (tmp_path / "short.md").write_text("one \x1b[2J")
    (tmp_path / "odd.bin").write_bytes(bytes(range(256)))

    def run(*arguments, expect=None):
        if expect is not None:
            (tmp_path / "expect.json").write_text(expect, encoding="utf-16")
            arguments += ("--expect", "expect.json")
        return CliRunner().invoke(boss, ["verify", *arguments])

    return run


def test_json_output_is_one_line_a_file(verify):
    result = verify("long.md", "short.md", "--json", expect='{"min_words": 3}')
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["path"], line["status"]) for line in lines] == [
        ("long.md", "passed"),
        ("short.md", "failed"),
    ]
    assert {"mime", "size", "sha256"} <= set(lines[0]["facts"])
    assert "at least 3" in lines[1]["findings"][0]["message"]


def test_the_exit_status_is_that_of_the_worst_file(verify):
    assert verify("long.md", expect="{}").exit_code == 0
    assert verify("long.md", "odd.bin").exit_code == 3
    assert verify("short.md", "odd.bin", expect='{"min_words": 3}').exit_code == 1
    assert verify("long.md", "missing.md").exit_code == 2


@pytest.mark.parametrize(
    ("expect", "cause"),
    [
        ('{"min_word": 3}', "Did you mean min_words?"),
        ('{"min_words": 3,}', "remove the comma"),
        ('["min_words"]', "one JSON object"),
        ('{"min_words": 3, "max_words": 2}', "more than max_words"),
        ('{"table_schema": {"fields": [{"name": "a", "type": "int"}]}}', "fields.0.type"),
    ],
)
def test_a_bad_expectation_is_refused_with_its_cause(verify, expect, cause):
    result = verify("long.md", "--json", expect=expect)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_file_cannot_send_escape_codes_to_the_terminal(verify):
    assert r"\x1b[2j" in verify("short.md", expect='{"not_contains": "one"}').stdout
