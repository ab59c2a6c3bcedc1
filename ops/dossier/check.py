"""Checks an AI BOSS dossier offline:  python3 check.py DOSSIER.zip

It uses the standard library alone, and every dossier holds a copy, so that a third party can read
what it does and needs nothing else. A dossier is not signed: compare the fingerprint that this
prints with one that the owner gave you another way.
"""

import hashlib
import json
import re
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from typing import Any
from zipfile import BadZipFile, ZipFile

SUMS, RECORDS = "SHA256SUMS", "dossier.json"
MAX_UNPACKED = 64 * 1024**3
MAX_TEXT = 256 * 1024**2
Json = dict[str, Any]
_IGNORED = re.compile(r"[\s\u00ad\u200b-\u200d\u2060\ufeff]+")
_PLACEHOLDER = re.compile(r"\[REDACTED_[A-Z]+_[0-9a-f]{8}\]")


def check(path: str) -> tuple[str, list[str]]:
    """The dossier's fingerprint, and everything that is wrong with it."""
    try:
        with ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED:
                return "", ["It unpacks to more than the limit of 64 GiB."]
            sums = _text(archive, SUMS)
            listed = {line[66:]: line[:64] for line in sums.splitlines()}
            faults = list(_file_faults(archive, listed)) or list(_record_faults(archive, listed))
            return hashlib.sha256(sums.encode()).hexdigest(), faults
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        return "", [f"This is not a whole dossier ({error}). Ask for another copy."]
    except (LookupError, TypeError, AttributeError) as error:
        return "", [f"A part of the dossier is missing or malformed ({error})."]


def _file_faults(archive: ZipFile, listed: dict[str, str]) -> Iterator[str]:
    names = archive.namelist()
    if len(set(names)) < len(names):
        yield "Two files have the same name."
    for name in sorted({*names, *listed} - {SUMS}):
        if name.endswith("/"):
            continue
        if name not in listed or name not in archive.NameToInfo:
            yield f"{name} was added or removed."
            continue
        with archive.open(name) as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != listed[name]:  # type: ignore[call-overload]
                yield f"{name} was altered."


def _record_faults(archive: ZipFile, listed: dict[str, str]) -> Iterator[str]:
    dossier = json.loads(_text(archive, RECORDS))
    files = {sha256: name for name, sha256 in listed.items()}
    logged = {(row["kind"], row["subject"]): row for row in dossier["audit"]}
    yield from _audit_faults(dossier["audit"])
    accepted = [task for task in dossier["tasks"] if task["status"] == "completed"]
    if not accepted:
        yield "No task was accepted."
    for task in accepted:
        faults = [
            *_acceptance_faults(task, logged),
            *_deliverable_faults(task, listed),
            *_evidence_faults(task, archive, files),
        ]
        yield from (f"Task {task['key']}: {fault}" for fault in faults)


def _audit_faults(rows: list[Json]) -> Iterator[str]:
    """Other plans' rows lie between these, so each comes with the hash of the one before it."""
    hashes = {row["id"]: row["hash"] for row in rows}
    for row in rows:
        names = ("id", "at", "kind", "actor", "subject", "topic", "plan", "data")
        hashed = row["previous"] + json.dumps([row[name] for name in names], sort_keys=True)
        follows = hashes.get(row["id"] - 1, row["previous"]) == row["previous"]
        if not follows or hashlib.sha256(hashed.encode()).hexdigest() != row["hash"]:
            yield f"Audit row {row['id']} was altered."


def _acceptance_faults(task: Json, logged: dict[tuple[str, str], Json]) -> Iterator[str]:
    decision = next((each for each in task["decisions"][::-1] if each["kind"] == "accept"), None)
    if decision is None:
        yield "no decision accepts it."
        return
    row = logged.get(("decision.accept", decision["id"]))
    if not row or (row["actor"], row["data"]["evidence"]) != (
        decision["actor"],
        decision["evidence"],
    ):
        yield "its acceptance differs from the audit log."
    held = {each["id"]: each["sha256"] for each in task["evidence"]}
    if not decision["evidence"].items() <= held.items():
        yield "the evidence is not what was accepted."


def _deliverable_faults(task: Json, listed: dict[str, str]) -> Iterator[str]:
    required = {each["key"] for each in task["criteria"] if each["required"]}
    if not task["deliverables"]:
        yield "it has no deliverable."
    for each in task["deliverables"]:
        run = each["verification"] or {"checks": {}, "input_sha256": ""}
        if each["sha256"] and listed.get(each["file"]) != each["sha256"]:
            yield f"{each['name']} is not the file that was delivered."
        if each["sha256"] and run["input_sha256"] not in ("", each["sha256"]):
            yield f"{each['name']} is not the file that was checked."
        for key, result in run["checks"].items():
            if result["status"] == "failed" and (key in required or key.startswith("task:")):
                yield f"{each['name']} failed the check {key}."


def _evidence_faults(task: Json, archive: ZipFile, files: dict[str, str]) -> Iterator[str]:
    texts = {each["id"]: each["text_sha256"] for each in task["evidence"]}
    for each in task["evidence"]:
        if {each["sha256"], each["text_sha256"]} - {""} - files.keys():
            yield f"the evidence {each['id']} is missing."
            return
    review = task["review"]
    for verdict in review["verdicts"] if review and review["status"] == "valid" else []:
        # A verdict on an image has no quote.
        if verdict["verdict"] == "accept" and (sha256 := texts[verdict["evidence_id"]]):
            text = _squeezed(_text(archive, files[sha256]))
            parts = [_squeezed(part) for part in _PLACEHOLDER.split(verdict["quote"])]
            if not all(part in text for part in parts):
                yield f"the quote for {verdict['criterion_id']} is not in its evidence."


def _squeezed(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFC", text))


def _text(archive: ZipFile, name: str) -> str:
    if archive.getinfo(name).file_size > MAX_TEXT:
        raise ValueError(f"{name} is larger than the limit of 256 MiB")
    return archive.read(name).decode()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    fingerprint, found = check(sys.argv[1])
    # As JSON text, so that a name in the dossier cannot steer the terminal.
    print(*(json.dumps(fault, ensure_ascii=False)[1:-1] for fault in found), sep="\n", end="")
    print("" if found else f"The dossier is whole. Its fingerprint is {fingerprint}")
    sys.exit(bool(found))
