import json
import os
import subprocess
import sys

import pytest

from tests.api.installation import installation
from tests.support import plans
from tests.support.paths import ROOT

# It has an environment of its own, since it needs an older jsonschema-rs than the product does.
TOOL = ROOT / ".tools" / "schemathesis"
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance,unsupported_method,ignored_auth"
)
LISTS = "plan-drafts plans tasks deliverables sources conversations memories context-manifests"


def install():
    if not (TOOL / "bin" / "st").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", TOOL], check=True)
        subprocess.run([TOOL / "bin" / "pip", "install", "-q", "schemathesis~=4.32.5"], check=True)
    return TOOL / "bin" / "st"


def populate(live):
    """Work in several states, and the ids of everything."""
    short = [{"id": "short", "text": "Short", "method": "check", "expect": {"max_words": 2}}]
    for _ in range(3):
        task = live.settled_task(
            plans.task("done"),
            plans.task("wrong", criteria=short),
            plans.task("risky", risk_tags=["pay"]),
            plans.outside_task("outside"),
            run=True,
        )
    live.post("plan-drafts", {"goal": "A backup guide"})
    live.post("sources", {"name": "notes.txt", "content": "Two disks."})
    live.post("memories", {"text": "The NAS has two disks."})
    answer = live.post(f"conversations/{task['conversation_id']}/messages", {"text": "Hello"})
    spare = {"name": "spare", "protocol": "openai-chat", "model": "m", "trust_reviews": True}
    live.post("channels", spare | {"base_url": live.model.url})
    return {
        **{n: [each["id"] for each in live.owner.get(n).json()["results"]] for n in LISTS.split()},
        "messages": [answer["id"], answer["reply_to_id"]],
        "evidence": [task["evidence"][0]["id"]],
        "channels": ["spare"],
    }


@pytest.mark.slow
@pytest.mark.timeout(2400)
def test_schemathesis_finds_no_server_error_and_no_schema_mismatch(migrated_home, tmp_path):
    (tmp_path / "notes.txt").write_text("Two disks.")
    with installation(migrated_home, tmp_path) as live:
        own = {"ids": populate(live), "url": live.model.url, "file": str(tmp_path / "notes.txt")}
        environment = {
            "OWN_THINGS": json.dumps(own),
            "SCHEMATHESIS_HOOKS": str(ROOT / "tests" / "api" / "schemathesis_hooks.py"),
            "NO_PROXY": "127.0.0.1",
        }
        command = [
            *(install(), "run", f"{live.server.url}/boss/v1/openapi.json"),
            *("--header", f"Authorization: {live.owner.headers['Authorization']}"),
            *("--checks", CHECKS, "--phases", "fuzzing", "--seed", "1"),
            *("--max-examples", "10", "--suppress-health-check", "all"),
            *("--request-timeout", "150", "--generation-database", "none"),
            # An event stream never ends, and these act on the machine that runs the test.
            *("--exclude-path-regex", "/events$|/system-actions"),
        ]
        run = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )

    print(run.stdout[-30_000:], run.stderr[-3000:])
    assert run.returncode == 0
    assert "A request failed" not in live.server.err
