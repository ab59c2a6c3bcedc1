import json

from tests.support.paths import ROOT

CONVERSATION = ROOT / "benchmarks" / "data" / "chinese-conversation.jsonl"


def test_an_import_is_searched_with_one_line_of_json_a_query(boss):
    first, second = (
        boss.json("memory", "import", CONVERSATION, "--topic", "朋友") for _ in range(2)
    )
    assert (first["imported"], second["imported"], second["skipped"]) == (168, 0, 168)

    found = boss(
        "memory", "search", "--topic", "朋友", "--limit", 3, "--json", input="桂花贝果\r\n\nzebra\n"
    )

    lines = [json.loads(line) for line in found.stdout.splitlines()]
    assert [(line["query"], len(line["hits"])) for line in lines] == [
        ("桂花贝果", 3),
        ("", 0),
        ("zebra", 0),
    ]
    assert lines[0]["hits"][0]["id"] == "4:3"
    assert boss("memory", "search", "桂花贝果").stdout.startswith("4:3\t2025-04-20\t林晓")


def test_a_bad_file_is_refused_by_its_line_and_leaves_no_topic(boss, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"id": 1, "speaker": "A", "text": "Hi"}\nHello\n')
    assert "Line 2" in boss("memory", "import", "bad.jsonl", "--topic", "T", status=2).stderr
    assert "no topic" in boss("memory", "search", "Hi", "--topic", "T", status=2).stderr
