import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.gateway.asking import failure_of, say
from tests.support import coding_programs
from tests.support.paths import ROOT

# Stands in for Claude Code: posts its prompt twice, and answers with what it could see.
INSISTENT = """
import json, os, sys, urllib.error, urllib.request
body = json.dumps({"messages": [{"content": sys.stdin.read()}], "tools": ["shell"]}).encode()
statuses = []
for _ in range(2):
    try:
        url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
        statuses.append(urllib.request.urlopen(url, body).status)
    except urllib.error.HTTPError as error:
        statuses.append(error.code)
print("a banner that is not JSON")
print(json.dumps({"type": "result", "result": json.dumps([statuses, dict(os.environ)])}))
"""


@pytest.fixture
def running(model, transactional_db, tmp_path):
    def channel_for(source):
        program = tmp_path / "program"
        program.write_text(f"#!{sys.executable}\n{source}")
        program.chmod(0o755)
        return model.channel(protocol="claude-cli", config={"program": str(program)})

    return channel_for


def test_a_program_gets_one_request_no_tools_and_nothing_of_ours(model, running, monkeypatch):
    monkeypatch.setenv("OWNERS_VARIABLE", "x")
    statuses, environment = json.loads(say(running(INSISTENT), "/help").text)
    assert statuses == [200, 400]
    (sent,) = model.requests
    assert sent.prompt == "User:\n/help" and "tools" not in sent.body
    assert not {"OWNERS_VARIABLE", "BOSS_HOME"} & environment.keys()
    assert not Path(environment["HOME"]).exists()


def test_a_program_that_ends_at_once_has_sent_nothing(running):
    failure = failure_of(running("import sys; sys.exit('unknown option --bare')"))
    assert failure.kind == "not_sent" and "unknown option --bare" in str(failure)


def test_a_missing_program_says_how_to_install_it(model, transactional_db, tmp_path):
    channel = model.channel(protocol="codex-cli", config={"program": str(tmp_path / "absent")})
    assert "npm install -g @openai/codex" in str(failure_of(channel))


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_the_real_programs_keep_the_contract():
    coding_programs.install()
    suite = [sys.executable, "-m", "pytest", "-q", "tests/gateway/real_programs.py"]
    subprocess.run([*coding_programs.LOOPBACK_ONLY, *suite], cwd=ROOT, check=True)
