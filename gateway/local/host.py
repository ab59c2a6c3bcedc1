"""The child process that holds the built-in model. It is run as a script, with no Django.

One call a connection: a line of JSON in, lines of JSON out. Closing the connection cancels it.
"""

import fcntl
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

IDLE_SECONDS = 300
_TEMPERATURE = 0.3
# Left free, a small model can pad its JSON with white space until it reaches the cap.
_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}

Message = dict[str, Any]


class Engine:
    def __init__(self) -> None:
        self._folder = ""
        self._runner: Any = None

    def load(self, folder: str) -> None:
        import mistralrs

        if folder != self._folder:
            self._folder, self._runner = "", None
            which: Any = mistralrs.Which.Plain(model_id=folder)
            self._runner = mistralrs.Runner(
                which, in_situ_quant="Q4K", max_seqs=1, prefix_cache_n=2, token_source="none"
            )
            self._folder = folder

    def generate(self, call: Message) -> Iterator[Message]:
        import mistralrs

        options = {"temperature": _TEMPERATURE, **call["sampling"]}
        if schema := call["schema"]:
            grammar = json.dumps({**schema, "x-guidance": _COMPACT})
            options |= {"grammar": grammar, "grammar_type": "json_schema"}
        request = mistralrs.ChatCompletionRequest(
            call["messages"], "default", max_tokens=call["max_tokens"], stream=True, **options
        )
        for chunk in self._runner.send_chat_completion_request(request):
            choice, usage = chunk.choices[0], chunk.usage
            yield {
                "text": choice.delta.content,
                "end": choice.finish_reason,
                "usage": usage and [usage.prompt_tokens, usage.completion_tokens],
            }


def serve(listener: socket.socket) -> None:
    engine = Engine()
    while select.select([listener], [], [], IDLE_SECONDS)[0]:
        with suppress(OSError, ValueError), listener.accept()[0] as caller:
            with caller.makefile("rb") as lines:
                call = json.loads(lines.readline())
            for message in _answer(engine, call):
                caller.sendall(json.dumps(message).encode() + b"\n")


def _answer(engine: Engine, call: Message) -> Iterator[Message]:
    try:
        engine.load(call["folder"])
        yield {"started": True}
        yield from engine.generate(call)
    except Exception as error:
        yield {"error": str(error)}


def main(listener: socket.socket, users_file: Path) -> None:
    host = os.getpid()
    # A process, not a thread: the engine can hold the interpreter's lock while it loads.
    if not (watcher := os.fork()):
        listener.close()
        # Every user holds a shared lock on this file, which the kernel frees however they end.
        with suppress(OSError), users_file.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
        if os.getppid() == host:
            os.kill(host, signal.SIGKILL)
        os._exit(0)
    try:
        serve(listener)
    finally:
        os.kill(watcher, signal.SIGKILL)
    # The engine's threads would hold up an ordinary exit.
    os._exit(0)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))
