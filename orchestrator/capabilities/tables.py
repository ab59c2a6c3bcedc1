"""The model declares what to compute, code computes it, and the report is held to the result."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

from pydantic import BaseModel, ConfigDict, Field

from conversations.models import Source
from conversations.sources import load_sources
from core import blobs
from core.phrases import Phrase, phrase
from core.problems import Refused
from core.prompts import render_prompt
from deliverables.casefile import CaseFile
from deliverables.delivery import Parcel
from deliverables.evidence import gather
from deliverables.inputs import Material, plan_goal
from deliverables.models import Deliverable, Evidence
from gateway.answers import MalformedAnswer, parse_json_answer
from gateway.requests import Contract, Turn
from gateway.schemas import schema_of
from orchestrator.capabilities.work import Work, Worker
from orchestrator.capabilities.writing import writable, write_deliverables
from plans.capability import Capability
from plans.contract import TaskSpec
from verifiers import report
from verifiers.tables.figures import check_figures
from verifiers.tables.queries import TableQuery, TableResult, compute, describe_table


class Question(TableQuery):
    source: str | None = None


class Questions(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    queries: list[Question] = Field(min_length=1, max_length=12)


Answers = list[tuple[str, TableQuery, TableResult]]


def _analyse(work: Work) -> list[Parcel]:
    sources = load_sources(work.task.sources)
    try:
        answers = _answers(work, sources)
    except report.Refused as refused:
        raise Refused("table_unread", refused.finding.as_json()) from None
    computed = []
    for key in dict.fromkeys(key for key, _, _ in answers):
        source, own = sources[key], [(q, result) for each, q, result in answers if each == key]
        text = "\n\n".join(_shown(query, result) for query, result in own)
        details = {"label": source.label, "results": [asdict(result) for _, result in own]}
        work.keep(
            gather(
                Evidence.Kind.SNAPSHOT, key, sha256=source.sha256, details={"label": source.label}
            ),
            gather(Evidence.Kind.WORKING, key, text=text, details=details),
        )
        computed.append(Material(source.label, text))
    notes = {note["message"]: note for _, _, result in answers for note in result.notes}
    return write_deliverables(work, "work/table_report", computed, list(notes.values()))


def _answers(work: Work, sources: Mapping[str, Source]) -> Answers:
    """A query that is malformed, or does not fit the table, gets one repair."""
    task, language = work.task, work.task.plan.language
    tables = {}
    for key, source in sources.items():
        with blobs.read_back(source.sha256) as path:
            tables[key] = {"name": source.label} | describe_table(path, source.label)
    schema = schema_of(Questions)
    schema["properties"]["queries"]["items"]["properties"]["source"]["enum"] = list(sources)
    contract = Contract("table_queries", schema)
    prompt = render_prompt(
        "work/table_queries", language, task=task, background=plan_goal(task), tables=tables
    )
    turns = [Turn("user", prompt)]
    text = work.ask("query", turns, contract=contract, temperature=0).text
    try:
        return _computed(text, sources)
    except (MalformedAnswer, report.Refused) as error:
        fix = render_prompt("work/table_fix", language, error=str(error))
    turns += [Turn("assistant", text), Turn("user", fix)]
    return _computed(work.ask("repair", turns, contract=contract, temperature=0).text, sources)


def _computed(answer: str, sources: Mapping[str, Source]) -> Answers:
    answers: Answers = []
    for query in parse_json_answer(answer, Questions).queries:
        key = query.source or (next(iter(sources)) if len(sources) == 1 else "")
        if key not in sources:
            raise MalformedAnswer([f"source must be one of {list(sources)}"])
        plain = TableQuery.model_validate(query.model_dump(exclude={"source"}))
        with blobs.read_back(sources[key].sha256) as path:
            answers.append((key, plain, compute(path, sources[key].label, plain)))
    return answers


def _shown(query: TableQuery, result: TableResult) -> str:
    return (
        f"query: {query.model_dump_json(exclude_defaults=True)}\n"
        f"rows in the table: {result.table_rows}; matched: {result.matched_rows}; "
        f"results: {result.result_rows}; shown: {len(result.rows)}\n{result.as_markdown()}"
    )


def _needs_tables(task: TaskSpec, sources: Mapping[str, Source]) -> Iterator[Phrase]:
    if not sources or any(each.kind != Source.Kind.FILE for each in sources.values()):
        yield phrase("it needs CSV, TSV or xlsx files as its sources.")
    yield from writable(task, {})


def _check(deliverable: Deliverable, text: str, case: CaseFile) -> dict[str, report.Check]:
    results = [
        TableResult(**result)
        for each in case.evidence
        for result in each.details.get("results", [])
    ]
    labels = [each.details.get("label", "") for each in case.evidence]
    given = "\n".join([case.task.goal, case.task.plan.goal, *labels])
    return {"figures": check_figures(text, results, given)}


WORKER = Worker(
    Capability(
        "table-analysis/v1",
        does=phrase("Answers from a spreadsheet, with every figure computed by code."),
        takes=phrase("It needs CSV, TSV or xlsx sources. Use it for any total or count."),
        gives=phrase("A report whose figures are checked against the computation."),
        deliverable_types=("document", "knowledge.answer", "data.output"),
        verifiers=("integrity", "text", "table", "figures"),
        rule=_needs_tables,
    ),
    _analyse,
    _check,
)
