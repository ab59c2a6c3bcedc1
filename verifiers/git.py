"""A code change: the commit must exist, and its real diff is the evidence.

A repository's own configuration can name programs for git to run. Only plumbing commands are
used, which run no hook, and every such option is switched off.
"""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from verifiers import limits
from verifiers.expectation import Expectation
from verifiers.judging import judge
from verifiers.paths import path_checks
from verifiers.reading import Reading
from verifiers.report import Check, Refused, Report, excerpt, finding

VERIFIER, VERSION = "code-change", "1"
COMMIT_ID = re.compile(r"[0-9a-fA-F]{7,64}")
_ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_INDEX_FILE": "no-index",
    "LC_ALL": "C",
}
_OPTIONS = ("core.fsmonitor=false", "core.quotePath=false", "attr.tree=")
_DIFF = ("diff-tree", "-r", "--root", "--no-commit-id", "--no-ext-diff", "--no-textconv")


def verify_commit(
    repository: Path,
    commit: str,
    expectations: Mapping[str, Expectation],
    *,
    base: str | None = None,
) -> Report:
    """Judge what `commit` changed since its first parent, or since it left `base`.

    `repository` is a local folder that the owner listed. The report's text is the whole diff, and
    the text checks see the lines that were added.
    """
    try:
        facts, diff = _read_change(repository, commit, base)
    except Refused as refused:
        return Report.refused(VERIFIER, VERSION, {}, refused.finding, expectations)
    reading = Reading(facts, text=lambda: _added(diff), checks=path_checks(facts["paths"]))
    checks = {key: Check.of(judge(reading, each.asked())) for key, each in expectations.items()}
    problems = [] if facts["paths"] else [finding("The commit changes nothing.", code="empty")]
    return Report.of(VERIFIER, VERSION, facts, Check.of(problems), checks, diff)


def _read_change(repository: Path, commit: str, base: str | None) -> tuple[dict[str, Any], str]:
    # Away from the work tree and its index, no `.gitattributes` can pass a script off as binary.
    repository = Path(os.fsdecode(_git(repository, "rev-parse", "--absolute-git-dir").strip()))
    commit = _resolve(repository, commit)
    if base:
        parents = _git(repository, "merge-base", _resolve(repository, base), commit).split()
    else:
        # Read from the object itself: a shallow clone hides the parent, which would make the
        # whole tree look newly added.
        header = _git(repository, "cat-file", "commit", commit).partition(b"\n\n")[0]
        parents = re.findall(rb"^parent (\w+)$", header, re.MULTILINE)
    span = [*(parent.decode() for parent in parents[:1]), commit]
    # With renames off, a moved file shows under both of its names.
    names = _git(repository, *_DIFF, "--no-renames", "--name-only", "-z", *span)
    patch = _git(repository, *_DIFF, "--patch", "--find-renames", "--ignore-submodules=none", *span)
    diff = patch.decode(errors="backslashreplace")
    facts = {
        "mime": "text/x-diff",
        "size": len(diff.encode()),
        "sha256": hashlib.sha256(diff.encode()).hexdigest(),
        "commit": commit,
        "base": span[0] if parents else None,
        "paths": names.decode(errors="backslashreplace").split("\0")[:-1],
        "binary_files": len(re.findall(r"^Binary files .* differ$", diff, re.MULTILINE)),
    }
    return facts, diff


def _added(diff: str) -> str:
    lines, in_hunk = [], False
    for line in diff.split("\n"):
        in_hunk = line.startswith("@@") or (in_hunk and not line.startswith("diff "))
        if in_hunk and line.startswith("+"):
            lines.append(line[1:])
    return "\n".join(lines)


def _resolve(repository: Path, commit: str) -> str:
    """Only an id will do: a branch can move after it was reviewed."""
    if COMMIT_ID.fullmatch(commit):
        with suppress(Refused):
            found = _git(repository, "rev-parse", "--verify", f"{commit}^{{commit}}").decode()
            if found.startswith(commit.lower()):
                return found.strip()
    raise Refused(
        finding(
            "“%(commit)s” is not the id of a commit in the repository. Push or fetch it first.",
            code="commit-missing",
            commit=excerpt(commit),
        )
    )


def _git(repository: Path, *arguments: str) -> bytes:
    program = shutil.which("git")
    if program is None:
        raise Refused(finding("git is not installed.", "unavailable", "inconclusive"))
    folder = repository.resolve()
    options = (f"safe.directory={folder}", *_OPTIONS)
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            [program, "-C", folder, *(f for each in options for f in ("-c", each)), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            # The ceiling keeps git from using a repository above a folder that is not one.
            env=_ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(folder.parent)},
        ) as process,
    ):
        assert process.stdout is not None
        timer = threading.Timer(limits.PARSER_SECONDS, process.kill)
        timer.start()
        try:
            output: bytes = process.stdout.read(limits.DIFF_BYTES.most + 1)
            if len(output) > limits.DIFF_BYTES.most:
                process.kill()
                raise limits.DIFF_BYTES.refusal(f"{len(output):,}+")
            if process.wait() == 0:
                return output
        finally:
            timer.cancel()
        errors.seek(0)
        reason = errors.read(2000).decode(errors="replace").replace(str(folder), folder.name)
    raise Refused(
        finding(
            "git could not read the change: %(reason)s",
            code="git",
            reason=excerpt(reason, 200) or f"{arguments[0]} found nothing, or ran out of time",
        )
    )
