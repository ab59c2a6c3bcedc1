"""The child's side of `sandbox.child`: cap this process, make the call, print the result."""

import gc
import json
import os
import resource
import signal
import sys
from importlib import import_module

OUT_OF_MEMORY = 70


def _cap(limit: int, value: int) -> None:
    _, hard = resource.getrlimit(limit)
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(limit, (value, value))


def main() -> None:
    setup = json.loads(sys.argv[1])
    sys.path[:] = setup["path"]
    _cap(resource.RLIMIT_CORE, 0)
    if sys.platform == "linux":  # Other kernels refuse or ignore it.
        # Not RLIMIT_AS: native allocators reserve far more address space than they use.
        _cap(resource.RLIMIT_DATA, setup["memory_mb"] << 20)
    # Imports make many objects and little garbage, and this process is short-lived.
    gc.set_threshold(100_000)
    # What a library prints must not mix with the result.
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)
        try:
            if setup["preload"]:
                import_module(setup["preload"])
            request = json.load(sys.stdin)
            # The parent enforces the time limit. This ends the child if the parent is killed first.
            signal.setitimer(signal.ITIMER_REAL, request["seconds"] + 1)
            module, _, function = request["target"].partition(":")
            result = getattr(import_module(module), function)(**request["arguments"])
            answer.write(json.dumps(result))
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
    os._exit(0)  # Freeing a large parse, object by object, would only cost time.


if __name__ == "__main__":
    main()
