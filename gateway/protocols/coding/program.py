"""Runs a coding program once: a new HOME, an empty environment, its own process group."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from core.phrases import phrase
from core.prompts import language_of, render_prompt
from gateway.models import Channel, FailureKind
from gateway.protocols.base import Failure, Incoming, Outgoing, Protocol
from gateway.protocols.coding.turnstile import Turnstile
from gateway.protocols.statuses import unknown_outcome

Json = dict[str, Any]


@dataclass(frozen=True)
class Launch:
    """One run. The system prompt is in `system_file`, and the rest on standard input."""

    call: Outgoing
    home: Path
    system_file: Path
    url: str
    key: str


class CodingProgram(Protocol):
    program: ClassVar[str]
    package: ClassVar[str]
    # What the program adds to its base URL.
    path: ClassVar[str]
    takes_effort = True
    overhead_tokens = 300

    @abstractmethod
    def configure(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        """Write any files under `launch.home`, and give the arguments and the environment."""

    @abstractmethod
    def read_event(self, event: Json, incoming: Incoming) -> bool:
        """Take in one line of output. True if it says that the answer has ended."""

    def upstream(self, channel: Channel) -> str:
        return channel.base_url.rstrip("/") + self.path

    def added_fields(self, call: Outgoing) -> Json:
        """What the request needs, and the program has no setting for."""
        return {}

    def send(self, call: Outgoing, incoming: Incoming) -> None:
        program = self._find(call.channel)
        turnstile = Turnstile(call, self.upstream(call.channel), self.path, self.added_fields(call))
        # Not in the data folder: the programs look for configuration in every folder above.
        with turnstile, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            home = Path(folder)
            try:
                with self._start(program, call, home, turnstile.url) as child:
                    if self._follow(child, call, turnstile, incoming):
                        return
            except Failure:
                # A program that never reached the turnstile has sent nothing, whatever it says.
                if turnstile.used.locked() and not turnstile.failure:
                    raise
            said = (home / "errors").read_text(errors="replace").strip()[-300:]
        raise turnstile.failure or self._ended_early(said, turnstile.used.locked())

    def _find(self, channel: Channel) -> str:
        if found := shutil.which(channel.config.get("program", self.program)):
            return str(Path(found).absolute())
        reason = phrase(
            "The program %(program)s was not found. Install it with `npm install -g %(package)s`.",
            program=self.program,
            package=self.package,
        )
        raise Failure(FailureKind.NOT_SENT, reason)

    def _start(self, program: str, call: Outgoing, home: Path, url: str) -> subprocess.Popen[bytes]:
        launch = Launch(call, home, home / "system", url, call.channel.api_key or "none")
        system, transcript = _prompts(call)
        launch.system_file.write_text(system, encoding="utf-8")
        (home / "prompt").write_text(transcript, encoding="utf-8")
        arguments, environment = self.configure(launch)
        # A program from npm may be a script for Node.
        node = [str(Path(found).parent)] if (found := shutil.which("node")) else []
        path = os.pathsep.join([*node, os.defpath])
        with (home / "prompt").open("rb") as prompt, (home / "errors").open("wb") as errors:
            try:
                return subprocess.Popen(
                    [program, *arguments],
                    stdin=prompt,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    cwd=home,
                    env={"HOME": str(home), "TMPDIR": str(home), "PATH": path, **environment},
                    start_new_session=True,
                )
            except OSError as error:
                errors.write(str(error.strerror).encode())
                raise self._ended_early(str(error.strerror), sent=False) from error

    def _follow(
        self, child: subprocess.Popen[bytes], call: Outgoing, gate: Turnstile, incoming: Incoming
    ) -> bool:
        gate.on_failure = kill = partial(_kill, child)
        try:
            with call.stop.aborting(kill):
                return any(
                    self.read_event(event, incoming) for event in _events(child.stdout or ())
                )
        finally:
            kill()

    def _ended_early(self, said: str, sent: bool) -> Failure:
        if sent:
            return unknown_outcome(said or self.program)
        reason = phrase(
            "%(program)s ended before it sent anything (%(said)s). Update it with "
            "`npm install -g %(package)s`, and test the channel.",
            program=self.program,
            said=said,
            package=self.package,
        )
        return Failure(FailureKind.NOT_SENT, reason)


def _prompts(call: Outgoing) -> tuple[str, str]:
    """The transcript starts with a label, so no text of a user's can be read as a /command."""
    system = "\n\n".join(turn.text for turn in call.turns if turn.role == "system")
    turns = [turn for turn in call.turns if turn.role != "system"]
    language = language_of(call.turns[-1].text)
    return (
        system or render_prompt("gateway/plain_model", language),
        render_prompt("gateway/transcript", language, turns=turns),
    )


def _events(lines: Iterable[bytes]) -> Iterable[Json]:
    for line in lines:
        with suppress(ValueError):
            if isinstance(event := json.loads(line), dict):
                yield event


def _kill(child: subprocess.Popen[bytes]) -> None:
    # Once the child is reaped, its number may belong to someone else.
    if child.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
