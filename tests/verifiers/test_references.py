import os
import subprocess

import pytest

from tests.verifiers.files import codes, said
from verifiers.expectation import Expectation
from verifiers.git import verify_commit
from verifiers.references import verify_reference


class Repository:
    def __init__(self, folder):
        self.folder = folder
        self.git("init", "-b", "main")

    def git(self, *arguments):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", "-C", self.folder, *who, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    def commit(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(content)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Fix everything")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


def test_a_code_change_is_judged_on_its_real_diff(repository):
    repository.commit({"app.py": "old = 1\n", "ci/run": "test\n"})
    repository.git("mv", "ci/run", "run")
    commit = repository.commit({"app.py": "new = 2\n", "文档.md": "x\n"})
    expectations = {
        "code": Expectation(required_paths="*.py", contains="new = 2", not_contains="old"),
        "tests": Expectation(required_paths="tests/"),
        "hands off": Expectation(forbidden_paths="ci/"),
    }
    report = verify_commit(repository.folder, commit[:10], expectations)
    assert [check.status for check in report.checks.values()] == ["passed", "failed", "failed"]
    assert report.facts["paths"] == ["app.py", "ci/run", "run", "文档.md"]
    assert "-old = 1\n+new = 2" in report.text


def test_a_change_of_several_commits_is_read_from_its_base(repository):
    base = repository.commit({"a": "1"})
    repository.commit({"b": "2"})
    last = repository.commit({"c": "3"})
    assert verify_commit(repository.folder, last, {}, base=base).facts["paths"] == ["b", "c"]
    assert verify_commit(repository.folder, base, {}).facts["paths"] == ["a"]


@pytest.mark.parametrize("commit", ["0" * 40, "main", "--all"])
def test_only_the_id_of_a_real_commit_is_accepted(repository, commit):
    repository.commit({"a": "1"})
    assert codes(verify_commit(repository.folder, commit, {})) == ["commit-missing"]


def test_an_empty_commit_or_a_folder_that_is_no_repository_fails(repository):
    repository.commit({"inner/a": "1"})
    commit = repository.commit({})
    assert codes(verify_commit(repository.folder, commit, {})) == ["empty"]
    assert codes(verify_commit(repository.folder / "inner", commit, {})) == ["git"]


def test_a_repository_can_neither_run_a_program_nor_hide_its_diff(repository):
    commit = repository.commit({".gitattributes": "*.py diff=own\n*.sh -diff\n", "a.py": "seen\n"})
    hidden = repository.commit({"a.sh": "also seen\n"})
    for key in ("diff.own.textconv", "diff.own.command", "diff.external", "core.fsmonitor"):
        repository.git("config", key, f"touch {repository.folder}/ran")
    assert "+seen" in verify_commit(repository.folder, commit, {}).text
    assert "+also seen" in verify_commit(repository.folder, hidden, {}).text
    assert not (repository.folder / "ran").exists()


def test_a_reference_with_all_its_evidence_still_goes_to_the_owner():
    digest = "example.org:5000/team/app:1.2@sha256:" + "a" * 64
    report = verify_reference("container.image", "image_digest", digest, ["build_origin"], {})
    assert report.status == "unsupported"
    report = verify_reference("container.image", "image_digest", "team/app:latest", [], {})
    assert codes(report) == ["reference-format", "evidence-missing"]


def test_a_connection_string_is_refused_without_being_repeated():
    address, attached = "postgres://me:hunter2@db/shop", ["migration", "backup"]
    report = verify_reference("database.change", "database", address, attached, {})
    assert "“rollback”" in said(report)
    assert "reference-format" in codes(report)
    assert "hunter2" not in str(report.as_json())
