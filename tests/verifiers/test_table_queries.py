import random
from decimal import Decimal

import pytest

from verifiers.report import Refused
from verifiers.tables.computing import answer
from verifiers.tables.figures import check_figures
from verifiers.tables.queries import TableQuery, TableResult, compute, describe_table

SALES = """\
region;day;price;qty
North;15.01.2024;1.200,50 €;2
north ;03.02.2024;0,25 €;4
South;21.04.2024;99,00 €;1
South;22.04.2024;;3
Total;;1.299,75 €;10
"""
TOTAL = {"function": "sum", "column": "price"}
BY_REGION = [{"column": "region"}]


def ask(folder, content, **keys):
    """In this process, which is quicker than `compute` and otherwise the same."""
    (folder / "a.csv").write_text(content)
    query = TableQuery(**keys)
    plain = query.model_dump() | {"headings": query.headings}
    return TableResult(**answer(str(folder / "a.csv"), "a.csv", plain))


def where(column, op, value=None):
    return {"filters": [{"column": column, "op": op, "value": value}]}


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ({"groups": BY_REGION}, [["North", "1200.75"], ["South", "99.00"]]),
        ({"groups": [{"column": "day", "by": "quarter"}], "limit": 1}, [["2024-Q1", "1200.75"]]),
        (where("day", ">=", "2024-02-03"), [["99.25"]]),
        (where("price", "<", 99.001), [["99.25"]]),
        (where("Region", "not_in", ["SOUTH"]), [["1200.75"]]),
        ({"aggregates": [TOTAL | {"times": "qty"}]}, [["2501.00"]]),
        ({"aggregates": [TOTAL | {"function": "mean"}]}, [["433.25"]]),
        ({"aggregates": [{"function": "median", "column": "qty"}]}, [["2.5"]]),
        ({"aggregates": [{"function": "count"}], **where("price", "empty")}, [["1"]]),
        (
            {"aggregates": [{"function": "share", "column": "qty"}], "groups": BY_REGION},
            [["North", "60"], ["South", "40"]],
        ),
        (
            {"aggregates": [], "select": ["price"], "sort": [{"by": "price"}]},
            [["0.25"], ["99.00"], ["1200.50"], [None]],
        ),
    ],
)
def test_a_query_is_computed_from_a_table_as_people_write_it(tmp_path, query, rows):
    result = ask(tmp_path, SALES, **{"aggregates": [TOTAL], **query})
    assert result.rows == rows
    assert "footer-rows" in [note.code for note in result.findings]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("n,price\na,1\nb,n/a\nc,2\n", r"\(B3\): “n/a” is not a number"),
        ("n,price\na,$1\nb,€2\nc,$3\n", r"\(B3\): “€2”"),
        ("n,price\na,1万\nb,2万\n", r"\(B2\)"),
        ("n;price\na;1,234\n", "decimal mark or a thousands separator"),
        ("n,price\na,1\nSubtotal,1\nb,2\n", "counted twice"),
        ("n,cost\na,1\n", "no column “price”"),
    ],
)
def test_a_total_is_refused_rather_than_guessed(tmp_path, content, cause):
    with pytest.raises(Refused, match=cause):
        ask(tmp_path, content, aggregates=[TOTAL])


def test_a_date_that_could_be_either_way_round_needs_its_format(tmp_path):
    query = {"groups": [{"column": "day", "by": "month"}], "aggregates": [TOTAL]}
    with pytest.raises(Refused, match="day or the month"):
        ask(tmp_path, "day,price\n01/02/2024,1\n", **query)
    result = ask(tmp_path, "day,price\n01/02/2024,1\n", date_format="%d/%m/%Y", **query)
    assert result.rows == [["2024-02", "1"]]


def test_a_report_with_a_total_wrong_by_a_cent_in_50_000_rows_fails(tmp_path):
    pick = random.Random(1).randrange
    prices = [Decimal(pick(10**9)).scaleb(-2) for _ in range(50_000)]
    path = tmp_path / "blob"
    path.write_text("id,price\n" + "".join(f"{n},{price}\n" for n, price in enumerate(prices)))
    assert [c["type"] for c in describe_table(path, "a.csv")["columns"]] == ["number", "number"]
    result = compute(path, "a.csv", TableQuery(aggregates=[TOTAL]))
    total, report = sum(prices), "The 50,000 orders came to ${:,}."
    assert check_figures(report.format(total), [result]).status == "passed"
    assert check_figures(report.format(total + Decimal("0.01")), [result]).status == "failed"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("1. North sold 1,234,567.89 in 2024.\n2. South had a loss of 40.", None),
        ("North: 1.23 million, or about 1,200,000, which is 123.5万.", None),
        ("| North | 1234568 |\n| South | -40 |", None),
        ("North: 1,200,000.", "figure-wrong"),
        ("North: 1.24 million.", "figure-wrong"),
        ("North: 1234567.89, up 12%.", "figure-wrong"),
        ("North: 1234567.89\nSouth earned 40.", "figure-wrong"),
        ("North: 1234567.89, or USD7", "figure-wrong"),
        ("South sold 1,234,567.89.", "figure-misplaced"),
        ("Sales were good.", "figure-none"),
    ],
)
def test_a_figure_must_be_a_computed_one_and_stand_by_its_own_label(tmp_path, text, code):
    content = "region,price\nNorth,1234567.89\nSouth,-40\n"
    result = ask(tmp_path, content, groups=BY_REGION, aggregates=[TOTAL])
    check = check_figures(text, [result], given="What did we sell in 2024?")
    assert [item.code for item in check.findings][:1] == [code] * bool(code)
