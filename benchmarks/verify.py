"""`boss verify` against pandera and frictionless, whole process against whole process.

    python benchmarks/verify.py --peers PYTHON

PYTHON is an interpreter with `pandera[pandas,polars]` and `frictionless`. Every program checks the
same rules on the same file, and must first reject a copy with one bad cell.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
TYPES = {
    "id": "integer",
    "name": "string",
    "email": "string",
    "city": "string",
    "age": "integer",
    "amount": "number",
    "day": "date",
    "active": "boolean",
}
SCHEMA = {
    "fields": [
        {"name": name, "type": kind, "constraints": {"required": True, "unique": name == "id"}}
        for name, kind in TYPES.items()
    ]
}
PEERS = {
    "pandera (pandas)": """
import pandas, pandera.pandas as pa
kinds = {"integer": int, "string": str, "number": float, "date": "datetime64[ns]", "boolean": bool}
columns = {name: pa.Column(kinds[kind], unique=name == "id") for name, kind in types.items()}
pa.DataFrameSchema(columns, coerce=True).validate(pandas.read_csv(path), lazy=True)
""",
    "pandera (polars)": """
import polars, pandera.polars as pa
kinds = {"integer": int, "string": str, "number": float, "date": polars.Date, "boolean": bool}
columns = {name: pa.Column(kinds[kind], unique=name == "id") for name, kind in types.items()}
table = polars.read_csv(path, schema_overrides={"day": polars.Date})
pa.DataFrameSchema(columns, coerce=True).validate(table, lazy=True)
""",
    "frictionless": """
from frictionless import Resource, Schema
sys.exit(not Resource(path, schema=Schema.from_descriptor(schema)).validate().valid)
""",
}


@dataclass
class Run:
    status: int
    seconds: float
    cpu_seconds: float
    # Of the largest process. `boss verify` also keeps its small parent while the child works.
    peak_mb: float


def run(command: list[str], folder: Path) -> Run:
    # As installed programs do, all of them keep their compiled bytecode.
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    return Run(process.returncode, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def write_table(path: Path, rows: int, *, spoiled: bool = False) -> None:
    pick = random.Random(1).randrange
    cities = ("Berlin", "Shanghai", "San Jose", "Lagos", "Lima")
    with path.open("w") as file:
        file.write(",".join(TYPES) + "\n")
        for number in range(rows):
            age = "old" if spoiled and number == rows // 2 else pick(18, 90)
            file.write(
                f"{number},user {pick(10**6)},u{number}@example.org,{cities[pick(5)]},{age},"
                f"{pick(10**6) / 100},2024-{pick(1, 13):02}-{pick(1, 29):02},"
                f"{('true', 'false')[pick(2)]}\n"
            )


def boss(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "cli", "verify", *arguments]


def peer(python: str, name: str, path: str) -> list[str]:
    given = f"import sys; path, types, schema = {path!r}, {TYPES!r}, {SCHEMA!r}"
    return [python, "-c", given + PEERS[name]]


def measure(commands: dict[str, list[str]], folder: Path, rounds: int) -> dict[str, Run]:
    """Medians over rounds that take turns, so that a busy moment falls on every program."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for turn in range(rounds):
        for name, command in commands.items():
            if name != "frictionless" or turn == 0:  # It takes long enough to average itself.
                runs[name].append(run(command, folder))
                if runs[name][-1].status:
                    sys.exit(f"{name} rejected a valid file")
    return {
        name: Run(
            0,
            median(each.seconds for each in done),
            median(each.cpu_seconds for each in done),
            max(each.peak_mb for each in done),
        )
        for name, done in runs.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="a Python that has pandera and frictionless")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    python = options.peers and str(Path(options.peers).absolute())

    def programs(path: str) -> dict[str, list[str]]:
        peers = {name: peer(python, name, path) for name in PEERS if python}
        return {"boss verify": boss(path, "--expect", "table.json"), **peers}

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "table.json").write_text(json.dumps({"table_schema": SCHEMA}))
        (folder / "text.json").write_text(json.dumps({"min_words": 100, "contains": "backup"}))
        (folder / "small.md").write_text("# Guide\n\n" + "Keep a backup elsewhere. " * 50)
        write_table(folder / "bad.csv", 1000, spoiled=True)
        write_table(folder / "table.csv", options.rows)
        write_table(folder / "tenfold.csv", options.rows * 10)
        for program, command in programs("bad.csv").items():
            if run(command, folder).status != 1:
                sys.exit(f"{program} did not reject the bad cell")
        others = {
            "boss verify, 10 × the rows": boss("tenfold.csv", "--expect", "table.json"),
            "boss verify, small text": boss("small.md"),
            "boss verify, small text, --expect": boss("small.md", "--expect", "text.json"),
        }
        results = measure(programs("table.csv") | others, folder, options.rounds)
    ours = results["boss verify"]
    print(f"{options.rows:,} rows × {len(TYPES)} columns, {os.cpu_count()} cores")
    print(f"{'':36}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'wall ×':>8}{'CPU ×':>8}")
    for program, result in results.items():
        print(
            f"{program:36}{result.seconds:8.2f}{result.cpu_seconds:8.2f}{result.peak_mb:9.0f}"
            f"{result.seconds / ours.seconds:8.2f}{result.cpu_seconds / ours.cpu_seconds:8.2f}"
        )


if __name__ == "__main__":
    main()
