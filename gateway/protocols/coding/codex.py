"""Codex. It prints an answer only once it is whole."""

import json

from gateway.models import Effort
from gateway.protocols.base import Incoming, Outgoing
from gateway.protocols.coding.program import CodingProgram, Json, Launch
from gateway.protocols.statuses import declined, unknown_outcome

_FEATURES_OFF = (
    *("shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "apps"),
    *("browser_use", "computer_use", "plugins", "hooks", "goals", "sleep_tool", "tool_suggest"),
    *("daemon_auto_start", "api_key_model_discovery", "unbounded_connection_retries"),
    "enable_request_compression",
)
_SETTINGS = {
    "model_provider": "boss",
    "model_providers.boss.name": "boss",
    "model_providers.boss.env_key": "OPENAI_API_KEY",
    "model_providers.boss.wire_api": "responses",
    "model_providers.boss.request_max_retries": 0,
    "model_providers.boss.stream_max_retries": 0,
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "agents.enabled": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "tools.update_plan.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    **{f"features.{name}": False for name in _FEATURES_OFF},
}


class Codex(CodingProgram):
    program = "codex"
    package = "@openai/codex"
    path = "/responses"
    defaults = {"base_url": "https://api.openai.com/v1", "concurrency": 4}

    def configure(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        settings = {
            **_SETTINGS,
            "model": launch.call.channel.model,
            "model_instructions_file": str(launch.system_file),
            "model_providers.boss.base_url": launch.url,
        }
        if effort := launch.call.effort:
            settings["model_reasoning_effort"] = "xhigh" if effort == Effort.MAX else effort
        # JSON's strings, integers and booleans are also TOML's.
        lines = [f"{name} = {json.dumps(v, ensure_ascii=False)}\n" for name, v in settings.items()]
        (launch.home / ".codex").mkdir()
        (launch.home / ".codex" / "config.toml").write_text("".join(lines), encoding="utf-8")
        arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check"]
        return [*arguments, "--sandbox", "read-only", "-"], {"OPENAI_API_KEY": launch.key}

    def added_fields(self, call: Outgoing) -> Json:
        return {"max_output_tokens": max(16, call.max_output)}

    def read_event(self, event: Json, incoming: Incoming) -> bool:
        kind = event.get("type")
        if kind == "item.completed" and event["item"].get("type") == "agent_message":
            incoming.add("\n\n" * bool(incoming.pieces) + event["item"]["text"])
        elif kind == "turn.completed":
            usage = event.get("usage") or {}
            incoming.input_tokens = usage.get("input_tokens")
            incoming.output_tokens = usage.get("output_tokens")
        elif kind == "turn.failed":
            said = str(event["error"]["message"])
            incoming.cut_off = "max_output_tokens" in said
            if "content_filter" in said:
                raise declined("content_filter")
            if not incoming.cut_off:
                raise unknown_outcome(said)
        return kind in ("turn.completed", "turn.failed")


PROTOCOL = Codex()
