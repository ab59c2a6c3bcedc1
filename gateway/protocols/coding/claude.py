"""Claude Code. It passes on the server's own stream events."""

from gateway.models import Channel, Effort
from gateway.protocols import message_events
from gateway.protocols.base import Incoming
from gateway.protocols.coding.program import CodingProgram, Json, Launch
from gateway.protocols.statuses import unknown_outcome

_ARGUMENTS = [
    *("--print", "--bare", "--tools", "", "--disable-slash-commands", "--strict-mcp-config"),
    *("--no-session-persistence", "--output-format", "stream-json", "--verbose"),
    "--include-partial-messages",
]
_SETTINGS = {
    "DISABLE_TELEMETRY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    # Or "@name" in a prompt would attach that file of this machine.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
}


class ClaudeCode(CodingProgram):
    program = "claude"
    package = "@anthropic-ai/claude-code"
    path = "/v1/messages"
    defaults = {"base_url": "https://api.anthropic.com", "concurrency": 4}

    def upstream(self, channel: Channel) -> str:
        return channel.base_url.rstrip("/").removesuffix("/v1") + self.path

    def configure(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        call = launch.call
        arguments = [f"--model={call.channel.model}", f"--system-prompt-file={launch.system_file}"]
        if call.effort:
            arguments.append(f"--effort={'low' if call.effort == Effort.MINIMAL else call.effort}")
        return [*_ARGUMENTS, *arguments], {
            **_SETTINGS,
            "ANTHROPIC_API_KEY": launch.key,
            "ANTHROPIC_BASE_URL": launch.url,
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(call.max_output),
        }

    def read_event(self, event: Json, incoming: Incoming) -> bool:
        if event.get("type") == "stream_event":
            return message_events.read_event(event["event"], incoming)
        if event.get("type") != "result":
            return False
        if event.get("is_error") or incoming.pieces:
            raise unknown_outcome(str(event.get("result")))
        # The server did not stream, so only the result has the answer.
        incoming.add(event.get("result"))
        message_events.read_ending(event.get("stop_reason"), event.get("usage") or {}, incoming)
        return True


PROTOCOL = ClaudeCode()
