"""OpenCode, on any Chat Completions server. It prints an answer only once it is whole."""

import json

from gateway.models import Effort
from gateway.protocols.base import Incoming
from gateway.protocols.coding.program import CodingProgram, Json, Launch
from gateway.protocols.statuses import declined, unknown_outcome

_OFF = (
    *("AUTOUPDATE", "MODELS_FETCH", "PROJECT_CONFIG", "DEFAULT_PLUGINS", "CLAUDE_CODE"),
    *("EXTERNAL_SKILLS", "LSP_DOWNLOAD", "AUTOCOMPACT"),
)
# With a title given, it makes no second call to think of one.
_ARGUMENTS = ["run", "--pure", "--format", "json", "--title", "call", "--agent", "boss"]


class OpenCode(CodingProgram):
    program = "opencode"
    package = "opencode-ai"
    path = "/chat/completions"
    defaults = {"concurrency": 4}

    def configure(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        call = launch.call
        model: Json = {
            "id": call.channel.model,
            "limit": {"context": call.channel.window, "output": call.max_output},
        }
        if call.effort:
            effort = "xhigh" if call.effort == Effort.MAX else call.effort
            model["options"] = {"reasoningEffort": effort}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": launch.url, "apiKey": "{env:OPENAI_API_KEY}"},
            "models": {"model": model},
        }
        # By file: in the configuration itself, "{env:…}" in a prompt would be filled in.
        agent = {
            "mode": "primary",
            "prompt": f"{{file:{launch.system_file}}}",
            "tools": {"*": False},
        }
        config = {
            "share": "disabled",
            "snapshot": False,
            "permission": {"*": "deny"},
            "enabled_providers": ["boss"],
            "provider": {"boss": provider},
            "agent": {"boss": agent},
        }
        return [*_ARGUMENTS, "--model", "boss/model"], {
            **{f"OPENCODE_DISABLE_{name}": "1" for name in _OFF},
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX": str(call.max_output),
            "OPENAI_API_KEY": launch.key,
        }

    def read_event(self, event: Json, incoming: Incoming) -> bool:
        kind, part = event.get("type"), event.get("part") or {}
        if kind == "text":
            incoming.add(part["text"])
        elif kind == "error":
            error = event.get("error") or {}
            raise unknown_outcome(str((error.get("data") or {}).get("message", error.get("name"))))
        elif kind == "step_finish":
            _read_ending(part, incoming)
        return kind == "step_finish"


def _read_ending(part: Json, incoming: Incoming) -> None:
    # Cached input and reasoning are each counted beside the plain figure.
    tokens = part.get("tokens") or {}
    incoming.input_tokens = tokens.get("input", 0) + sum(tokens.get("cache", {}).values())
    incoming.output_tokens = tokens.get("output", 0) + tokens.get("reasoning", 0)
    reason = part.get("reason", "stop")
    incoming.cut_off = reason == "length"
    if reason == "content-filter":
        raise declined(reason)
    if reason not in ("stop", "length"):
        raise unknown_outcome(reason)


PROTOCOL = OpenCode()
