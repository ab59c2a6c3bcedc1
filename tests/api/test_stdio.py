"""`boss mcp`, with no `boss up` running."""

import json
import threading

from tests.api.mcp_client import over_stdio
from tests.support import plans
from tests.support.chat_sites.fault_site import PROFILE, FaultSite
from tests.support.chat_sites.model import Reply
from tests.support.model_server import ModelServer


def test_it_runs_the_work_itself_and_reads_only_the_folder_that_it_was_given(boss, tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "guide.md").write_text(plans.GUIDE)
    (tmp_path / "diary.md").write_text("Private words.")
    (folder / "link.md").symlink_to(tmp_path / "diary.md")
    (tmp_path / "plan.json").write_text(json.dumps(plans.plan(plans.outside_task())))

    with ModelServer(plans.Script()) as model:
        channel = ("--protocol", "openai-chat", "--base-url", model.url, "--model", "scripted")
        boss("channel", "add", "main", *channel, "--trust-reviews")
        boss("run", "--plan", "plan.json", "--yes", status=3)
        with over_stdio(boss, "--files", folder, "--name", "coder") as agent:
            draft = agent.call("submit_goal", goal="A backup guide", wait=80)
            report = agent.call("verify_file", path="guide.md", expect={"min_words": 500})
            for path in ("../diary.md", "link.md", str(tmp_path / "diary.md")):
                assert agent.call("verify_file", path=path, refused=True)["code"] == "bad_path"
            [task] = agent.call("list_waiting_tasks")["results"]
            assert "task_id" in agent.call("deliver", path="guide.md", refused=True)["detail"]
            made = agent.call("deliver", task_id=task["id"], path="guide.md", wait=80)

    assert (draft["status"], draft["plan_id"], report["status"]) == ("draft", None, "failed")
    assert (made["status"], made["author"]) == ("accepted", "mcp:coder")


def test_the_bridge_tools_send_once_through_the_gateway_and_never_give_part_of_an_answer(
    boss, tmp_path
):
    secret, go_on = "sk-planted-0123456789abcdefghijklmn", threading.Event()

    with FaultSite() as site:
        (tmp_path / "site.json").write_text(json.dumps(PROFILE | {"url": site.address()}))
        boss("seat", "add", "chat", "--profile", "site.json")
        site.script, before = (
            Reply("Keep three copies, one elsewhere.", hold=go_on),
            len(site.heard),
        )
        try:
            with over_stdio(boss) as agent:
                agent.call("distribute_prompt", prompt="Hello", refused=True)
                tabs = agent.call("spawn_role_tabs", roles={"builder": "chat"})
                assert tabs["roles"][0]["status"] == "ready"

                question = {"prompt": f"How many copies? {secret}", "client_request_id": "q1"}
                sent = agent.call("distribute_prompt", **question)
                assert agent.call("distribute_prompt", **question) == sent
                assert (
                    agent.call("distribute_prompt", prompt="And?", refused=True)["code"] == "busy"
                )
                assert not agent.call("wait_generation_complete", wait=0.1)["complete"]
                assert agent.call("fetch_role_result", role="builder")["text"] is None

                go_on.set()
                assert agent.call("wait_generation_complete", wait=80)["complete"]
                result = agent.call("fetch_role_result", role="builder")

                agent.call("distribute_prompt", prompt="A secret.", data_class="private")
                unsent = agent.call("fetch_role_result", role="builder")
        finally:
            boss.python("from gateway.seat_health import restart_bridge; restart_bridge()")

    assert result["text"] == "Keep three copies, one elsewhere."
    assert result["snapshot_sha256"]
    assert (unsent["status"], unsent["text"]) == ("not_sent", None)
    [prompt] = site.prompts[before:]
    assert "How many copies?" in prompt
    assert secret not in prompt


def test_a_server_loads_neither_drf_nor_the_sdk_until_they_are_asked_for(boss):
    loaded = boss.python(
        "import sys, boss_project.asgi, boss_project.urls\n"
        "print([name for name in ('rest_framework.views', 'mcp') if name in sys.modules])"
    )

    assert loaded == "[]"
