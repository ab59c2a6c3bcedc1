import csv
import io
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.verifiers import files
from tests.verifiers.files import codes, said, verify
from verifiers.expectation import Expectation
from verifiers.report import Refused
from verifiers.tables.grid import ROW
from verifiers.tables.loading import read_table
from verifiers.tables.schema import check_table_schema

CLEAN = "姓名,城市,金额\n张伟,北京,1200\n王芳,上海,980\n李娜,深圳,31\n"
HEADER, *ROWS = (tuple(line.split(",")) for line in CLEAN.splitlines())


def read(folder, content, name="a.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / name, name, **options)


def cells(table):
    return [tuple(table.header), *table.frame.drop(ROW).rows()]


SAVED_AS = {
    "utf-16 with tabs": (CLEAN.replace(",", "\t").encode("utf-16"), []),
    "byte order mark": (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), []),
    "gbk": (CLEAN.encode("gbk"), ["encoding-guessed"]),
    "old mac": (CLEAN.replace("\n", "\r"), []),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), []),
    "spaces": (CLEAN.replace(",", " , "), []),
    "tabs after values": (CLEAN.replace(",", "\t,"), []),
    "chinese commas": (CLEAN.replace(",", "，"), []),
    "blank rows": ("\n" + CLEAN.replace("\n", "\n\n") + ",,\n", []),
    "margins": ("".join(f",{line},\n" for line in CLEAN.splitlines()), []),
    "title": ("Report, March\n" + CLEAN.replace(",", ";"), ["title-rows"]),
    "padded title": ("销售报表,,\n制表人：张伟,,2024-03-01\n,,\n" + CLEAN, ["title-rows"]),
    "details": ("Account,Savings\nFrom,2024-01-01\n" + CLEAN, ["title-rows"]),
    "group names": ("Who,,What\n" + CLEAN, ["title-rows"]),
    "totals": (CLEAN + "合计,,2211\n", ["footer-rows"]),
    "two summaries": (CLEAN + "Total,,2211\nAverage,,737\n", ["footer-rows"]),
    "dated title": ("Sales,March,2024-04-01\n" + CLEAN, ["title-rows"]),
    "bare totals": (CLEAN + ",,2211\n", ["footer-rows"]),
    "notes": (CLEAN + "\nSource: the shop,,\nPrinted on Monday\n", ["footer-rows"]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_as_people_save_it_gives_the_clean_table_and_names_what_it_left_out(tmp_path, way):
    content, notes = SAVED_AS[way]
    table = read(tmp_path, content)
    assert (cells(table), [item.code for item in table.findings]) == ([HEADER, *ROWS], notes)


@pytest.mark.parametrize(
    ("content", "header", "rows"),
    [
        (",score\n0,5\n1,6\n", ["A", "score"], 2),
        (",name,city\nx,Ann,Rome\ny,Bo,Oslo\n", ["A", "name", "city"], 2),
        ("Sales,,\nregion,2022,2023\nN,1,2\n", ["region", "2022", "2023"], 1),
        ("#,name\n1,Ann\n2,\n", ["#", "name"], 2),
        ("name,a,b\nAnn,1,2\nBo,3,4\nMary Jane Smith,,\n", ["name", "a", "b"], 3),
        ("name,a,b,c\nAnn,,,\nBo,,,\nCy,,,\n", ["name", "a", "b", "c"], 3),
        ("price;qty\n1,5;2\n2,5;3\n", ["price", "qty"], 2),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", ["id", "tags"], 2),
        ("评论\n很好，喜欢\n不好，退了\n", ["评论"], 2),
        ('size\titem\n5\t"big" nail\n', ["size", "item"], 1),
        ("By,Ann\nFor,Bo\n\nitem,qty\nnail,1\n", ["item", "qty"], 1),
    ],
)
def test_an_unusual_table_keeps_its_header_and_all_its_rows(tmp_path, content, header, rows):
    table = read(tmp_path, content)
    assert (table.header, table.frame.height) == (header, rows)


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        ("item,weight\n-,kg\nnail,1\nbolt,2\n", "second-header"),
        ("item,qty\nnail,1\nitem,qty\nbolt,2\n", "second-header"),
        ("Guests\n\nname\nAnn\n", "second-header"),
        ("item,qty\nnail,1\n小计,1\nbolt,2\n", "subtotal"),
    ],
)
def test_a_row_that_may_not_be_data_is_named(tmp_path, content, doubt):
    assert [item.code for item in read(tmp_path, content).findings] == [doubt]


def test_the_owner_can_overrule_where_the_table_starts_and_ends(tmp_path):
    content = "Shell,1\nEni,2\nTotal,9\n"
    assert {item.code for item in read(tmp_path, content).findings} == {
        "header-doubtful",
        "footer-rows",
    }
    table = read(tmp_path, content, header_row=0, footer_rows=0)
    assert (table.header, table.frame.height, table.findings) == (["A", "B"], 3, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,c\n1,2,\n\n3,4\n5,6,7\n", "Row 4 has 2 cells"),
        ('a,b\n"x\ny",2\n3,4,5\n6,7\n', "Row 3 has 3 cells"),
        ("a,b\n1,2\n3", "Row 3 has 1 cells"),
        ("amount\n1,5\n2,5\n", "Row 2 has 2 cells"),
        ("a,b\n1,2,3\n4,5,6\n", "Row 2 has 3 cells"),
        ("name,city\nAnn,Rome,IT\nBo,Oslo,NO\n", "Row 2 has 3 cells"),
        ('a,b\n1,"open\n2,3\n', "Row 2 has a quotation mark"),
        ("a,a\n1,2\n", "more than one column “a”"),
    ],
)
def test_a_broken_csv_is_refused_at_the_row_that_a_spreadsheet_shows(tmp_path, content, cause):
    with pytest.raises(Refused, match=cause):
        read(tmp_path, content)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.lists(st.text('a1 ,;"\n\r中', max_size=4), min_size=3, max_size=3), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, delimiter, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([["x", "y", "z"], *rows])
    table = read(tmp_path_factory.getbasetemp(), text.getvalue(), footer_rows=0)
    wanted = [tuple(cell.strip() or None for cell in row) for row in rows]
    assert cells(table) == [("x", "y", "z"), *filter(any, wanted)]


def judge(table, *fields, **rest):
    schema = {"fields": list(fields), "fieldsMatch": "subset", **rest}
    asked = Expectation(table_schema=schema).asked()["table_schema"]
    return [item for item in check_table_schema(table, asked) if item.severity != "info"]


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ({"type": "integer"}, ["1", "-20", "9" * 25], ["30.5", "x", "1e3"]),
        ({"type": "number"}, ["1.5", "1e3", "1,200.50", "NaN"], ["1,5", "$3"]),
        ({"type": "number", "decimalChar": ","}, ["1,5", "1.000,5"], ["1.5"]),
        ({"type": "number", "bareNumber": False}, ["$3", "95%"], ["$"]),
        ({"type": "boolean"}, ["true", "FALSE", "1"], ["yes"]),
        ({"type": "date"}, ["2024-02-29"], ["2023-02-29", "24-01-05", "2024-1-5"]),
        ({"type": "date", "format": "%d/%m/%Y"}, ["31/01/2024"], ["01/31/2024", "1/1/24"]),
        ({"type": "datetime"}, ["2024-01-05T10:00:00Z", "2024-01-05T10:00:00.5"], ["2024-01-05"]),
        ({"type": "time"}, ["23:59:59"], ["25:00:00"]),
        ({"type": "year"}, ["2024"], ["24"]),
        ({"type": "array"}, ["[1]"], ["{}", "["]),
        ({"format": "email"}, ["a@example.org"], ["a@b"]),
        ({"constraints": {"required": True}, "missingValues": ["NA"]}, ["x"], ["", "NA"]),
        ({"type": "integer", "constraints": {"unique": True}}, ["1", "2", "", ""], ["01"]),
        ({"type": "integer", "constraints": {"minimum": 1.5}}, ["2"], ["1"]),
        ({"type": "number", "constraints": {"maximum": 0.3}}, ["0.3"], ["0.31", "NaN"]),
        (
            {"type": "date", "constraints": {"minimum": "2024-01-02"}},
            ["2024-01-02"],
            ["2024-01-01"],
        ),
        ({"type": "integer", "constraints": {"enum": [1, "2"]}}, ["1", "02", ""], ["3"]),
        ({"constraints": {"enum": ["caf\u00e9"]}}, ["cafe\u0301"], ["Caf\u00e9"]),
        ({"constraints": {"maxLength": 2}}, ["北京"], ["abc"]),
        ({"constraints": {"pattern": "a|b+"}}, ["a", "bb"], ["ab"]),
        ({"constraints": {"pattern": r"(.)\1"}}, ["aa", ""], ["ab"]),
    ],
)
def test_a_field_rule_finds_exactly_the_cells_that_break_it(tmp_path, field, good, bad):
    content = "n,v\n" + "".join(f'{n},"{cell}"\n' for n, cell in enumerate(good + bad))
    found = judge(read(tmp_path, content), {"name": "v", **field})
    assert [item.params["row"] for item in found] == [len(good) + 2 + n for n in range(len(bad))]


def test_decimal_commas_are_read_and_a_number_that_could_be_either_is_named(tmp_path):
    field = {"name": "v", "type": "number", "constraints": {"minimum": 1000}}
    assert judge(read(tmp_path, "n;v\na;1.234,5\nb;2.000\n"), field) == []
    assert judge(read(tmp_path, "n;v\n0,5;1.234\n"), field) == []
    [doubt] = judge(read(tmp_path, "n;v\na;1.234\n"), field)
    assert (doubt.code, doubt.params["cell"]) == ("ambiguous-number", "B2")


def test_columns_are_matched_by_name_and_keys_are_enforced(tmp_path):
    table = read(tmp_path, "Boss,ID,note\n,1,a\n1,2,b\n7,2,c\n")
    keys = {"primaryKey": "id", "foreignKeys": [{"fields": "boss", "reference": {"fields": "id"}}]}
    found = judge(
        table, {"name": "id"}, {"name": "boss"}, {"name": "pay"}, fieldsMatch="equal", **keys
    )
    assert [item.code for item in found] == [
        "column-missing",
        "column-extra",
        "unique",
        "foreign-key",
    ]


def test_findings_use_the_row_and_column_that_the_spreadsheet_shows(tmp_path):
    rows = [["Stock"], [], [None, "item", "qty"], [None, "a", 1], [], [None, "b"], [None, "a", 1]]
    data = files.workbook(Notes=[["Read me"]], Data=rows)
    report = verify(
        tmp_path, "a.xlsx", data, no_empty_cells=True, no_duplicate_rows=True, min_rows=4
    )
    assert (report.facts["sheet"], report.facts["header"]) == ("Data", ["item", "qty"])
    assert codes(report) == ["min_rows", "empty-cell", "duplicate"]
    assert "Row 6, column “qty” (C6) is empty.\nRow 7 repeats row 4." in said(report)
    assert "Read me" in report.text


def test_workbook_cells_are_read_as_they_are_shown(tmp_path):
    moment = datetime.fromisoformat("2024-01-05T10:30:00")
    rows = [["who", "n", "day"], ["Ann", 0.1 + 0.2, date(2024, 1, 5)], [None, 3.0, moment]]
    table = read(tmp_path, files.workbook(merge="A2:A3", Data=rows), "a.xlsx")
    assert cells(table)[1:] == [("Ann", "0.3", "2024-01-05"), ("Ann", "3", "2024-01-05T10:30:00")]


def test_a_formula_saved_without_its_result_is_not_taken_for_an_empty_cell(tmp_path):
    with pytest.raises(Refused, match="B2 were saved without their results"):
        read(tmp_path, files.workbook(Data=[["a", "b"], [1, "=A2*2"]]), "a.xlsx")
