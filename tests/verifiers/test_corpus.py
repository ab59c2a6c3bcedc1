"""Public sample files against their published answers. Skipped when they are not there."""

import json

import pytest

from tests.support.paths import shared
from verifiers.engine import verify_file
from verifiers.expectation import Expectation
from verifiers.jsonschemas import violations
from verifiers.tables.grid import ROW
from verifiers.tables.loading import read_table

FACTS = (
    *("rows", "columns", "header", "delimiter", "empty_cells", "duplicate_rows", "sheets"),
    *("pages", "encrypted", "width", "height", "tables", "entries", "package", "version_code"),
    *("version_name", "min_sdk", "signed", "schemes", "has_dex"),
)


def manifest(*kinds):
    corpus = shared("corpus")
    entries = map(json.loads, (corpus / "manifest.jsonl").read_text().splitlines())
    chosen = [(corpus / entry["path"], entry) for entry in entries if entry["kind"] in kinds]
    assert chosen
    return chosen


def disagreements(path, entry):
    expected = entry["expected"]
    fields = [{"name": name, "type": kind} for name, kind in expected.get("types", {}).items()]
    expectations = {"types": Expectation(table_schema={"fields": fields})} if fields else {}
    report = verify_file(path, expectations, name=path.name, want_text=True)
    status = "unsupported" if "password" in expected else "passed" if entry["valid"] else "failed"
    if report.status != status:
        yield report.status, [item.message for item in report.findings]
    if not entry["valid"]:
        return
    for key in FACTS:
        if key in expected and report.facts.get(key) != expected[key]:
            yield key, report.facts.get(key), expected[key]
    if "encoding" in expected and not report.facts["encoding_guessed"]:
        truth = path.read_bytes().decode(expected["encoding"]).removeprefix("\ufeff")
        if report.text != truth:
            yield "misread without saying that the encoding was guessed"
    if "has_text" in expected and status == "passed" and "note" not in entry:
        yield from ["has_text"] * (report.facts["has_text"] != expected["has_text"])
    if "body_paragraphs" in expected and report.facts["paragraphs"] != expected["body_paragraphs"]:
        yield "paragraphs"
    yield from (run for run in expected.get("text_runs", []) if run not in report.text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", ["csv", "xlsx", "pdf", "docx", "apk", "png", "jpeg", "webp", "gif", "json-schema-suite"]
)
def test_every_sample_file_gives_its_expected_validity_and_facts(kind):
    wrong = {path.name: list(disagreements(path, entry)) for path, entry in manifest(kind)}
    assert {name: faults for name, faults in wrong.items() if faults} == {}


def test_every_sample_table_is_read_cell_for_cell_when_its_encoding_is_named():
    for path, entry in manifest("csv"):
        expected = entry["expected"]
        if not entry["valid"]:
            continue
        table = read_table(path, path.name, encoding=expected["encoding"])
        rows = [[cell or "" for cell in row] for row in table.frame.drop(ROW).rows()]
        assert (len(rows), len(table.header)) == (expected["rows"], expected["columns"]), path
        assert table.facts["header_row"] == expected.get("skip_lines", 0) + 1, path
        if "data" in expected:
            assert rows == expected["data"], path
        if path.parent.name == "csv-spectrum":
            records = json.loads(path.with_suffix(".json").read_text())
            assert rows == [list(record.values()) for record in records], path


def schema_cases():
    for path, entry in manifest("json-schema-suite"):
        for group in json.loads(path.read_text()):
            schema = group["schema"]
            if entry["expected"]["draft"] == "draft7" and isinstance(schema, dict):
                schema = {"$schema": "http://json-schema.org/draft-07/schema#", **schema}
            yield from ((schema, case) for case in group["tests"])


def test_every_json_schema_suite_case_gets_its_verdict():
    cases = list(schema_cases())
    assert len(cases) == 2154
    assert [c for schema, c in cases if c["valid"] == bool(violations(c["data"], schema))] == []


@pytest.mark.slow
def test_every_json_schema_suite_case_gets_its_verdict_as_a_file(tmp_path):
    path = tmp_path / "case.json"
    for schema, case in schema_cases():
        path.write_text(json.dumps(case["data"]))
        report = verify_file(path, {"schema": Expectation(json_schema=schema)}, name=path.name)
        assert report.status == ("passed" if case["valid"] else "failed"), (schema, case)
