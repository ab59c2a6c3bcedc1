"""One thing that a caller can ask for. HTTP and MCP are two ways to reach the same operations.

An operation is a function that asks for what it needs by name: `caller`, `id` and other parts of
the path, and a `query` or a `body`, whose annotation is its schema. Its docstring documents it.
"""

import hashlib
import inspect
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from django.core.files import File

from api.callers import Caller
from api.documents.base import Document
from api.inputs import Body, Input, Query
from core.db import write
from core.idempotency import Answer, Once
from core.models import Scope
from core.problems import Conflict

Function = Callable[..., Any]
# What a writing operation returns, once its slow work is done: the change itself. That runs in
# the write transaction, and gives a JSON receipt, usually an id, from which the answer is made.
Commit = Callable[[], Any]
_turns: WeakValueDictionary[tuple[str, str], Any] = WeakValueDictionary()
_turns_guard = threading.Lock()


@dataclass(frozen=True)
class Operation:
    function: Function
    scope: str = Scope.READ
    # For a write: makes the answer from the receipt, and may also ask for the `body`.
    shows: Function | None = None
    status: int = 200
    # For an answer that is not a document: its media type.
    media: str = ""

    @cached_property
    def takes(self) -> type[Input]:
        hints = inspect.get_annotations(self.function)
        model: type[Input] = hints.get("body", Body) if self.shows else hints.get("query", Query)
        return model

    @cached_property
    def gives(self) -> Any:
        return inspect.get_annotations(self.shows or self.function)["return"]

    def read(self, caller: Caller, query: Input, **path: Any) -> Any:
        return _call(self.function, caller=caller, query=query, **path)

    def write(self, caller: Caller, body: Input, key: str | None, /, **path: Any) -> Answer:
        if key is None:
            return self._answer(write()(self._prepare(caller, body, None, path))(), body)
        asked = _fingerprint(self, path, body)
        # The answer is made after the commit, which must itself be remembered in case of a crash.
        done = Once(caller.token.id, f"done:{key}", asked)
        answered = Once(caller.token.id, f"answered:{key}", asked)
        with _turn(caller.token.id, key):
            if replayed := answered.replay():
                return replayed
            try:
                stored = done.replay()
                if stored is None:
                    commit = self._prepare(caller, body, f"{key}\n{asked}", path)
                    stored = done.run(lambda: (self.status, commit()))
            except Conflict:
                # A twin in another process may have got there first.
                if (stored := done.replay()) is None:
                    raise
            answer = self._answer(stored[1], body)
            return answered.run(lambda: answer)

    def _prepare(self, caller: Caller, body: Input, key: str | None, path: Any) -> Commit:
        # For work that the transaction cannot hold, such as a model call, to be done once too.
        once = key and hashlib.sha256(f"{caller.token.id}\n{key}".encode()).hexdigest()
        commit: Commit = _call(self.function, caller=caller, body=body, once=once, **path)
        return commit

    def _answer(self, receipt: Any, body: Input) -> Answer:
        assert self.shows
        document: Document = _call(self.shows, receipt, body=body)
        return self.status, document.as_json()


def reads(function: Function) -> Operation:
    return Operation(function)


def streams(media: str) -> Callable[[Function], Operation]:
    """A read that makes its own HTTP response, and so may ask for the `request`."""
    return lambda function: Operation(function, media=media)


def writes(scope: str, shows: Function, status: int = 200) -> Callable[[Function], Operation]:
    return lambda function: Operation(function, scope, shows, status)


def _call(function: Function, /, *args: Any, **offered: Any) -> Any:
    wanted = inspect.signature(function).parameters
    return function(*args, **{name: value for name, value in offered.items() if name in wanted})


def _fingerprint(operation: Operation, path: dict[str, Any], body: Input) -> str:
    given = {name: value for name, value in body if name != "client_request_id"}
    asked = [operation.function.__name__, path, given]
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=_plain).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if not isinstance(value, File):
        return dict(value)
    digest = hashlib.sha256()
    for chunk in value.chunks():
        digest.update(chunk)
    return [value.name, digest.hexdigest()]


def _turn(caller: str, key: str) -> Any:
    """A retry that overtakes the first request waits for it, and does no slow work twice."""
    with _turns_guard:
        return _turns.setdefault((caller, key), threading.Lock())
