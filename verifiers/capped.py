"""Run a parser or a pattern in the capped child, and turn what goes wrong into a finding."""

from importlib import import_module
from typing import Any

from verifiers.report import Finding, Refused, finding


def call_capped(target: str, *, seconds: float, memory_mb: int, **arguments: Any) -> Any:
    """`module:function(**arguments)` in the child. Raises Refused, as the function itself may."""
    from sandbox import child  # subprocess is slow to import, and plain text never needs it.

    request = {"target": target, "arguments": arguments}
    try:
        answer = child.run_capped(f"{__name__}:_call", request, child.Caps(seconds, memory_mb))
    except child.OutOfTime:
        reason = finding(
            "The check was stopped at its time limit of %(seconds)s s. "
            "Use a simpler pattern or a smaller file.",
            code="limit",
            seconds=seconds,
        )
    except child.OutOfMemory:
        reason = finding(
            "The check was stopped at its memory limit of %(megabytes)s MB. Use a smaller file.",
            code="limit",
            megabytes=memory_mb,
        )
    except child.ChildError as error:
        reason = finding(
            "The checker could not finish with this file: %(reason)s",
            code="checker-stopped",
            reason=str(error),
        )
    else:
        if "result" in answer:
            return answer["result"]
        reason = Finding.from_json(answer["refused"])
    raise Refused(reason)


def _call(target: str, arguments: dict[str, Any]) -> dict[str, Any]:
    module, _, function = target.partition(":")
    try:
        return {"result": getattr(import_module(module), function)(**arguments)}
    except Refused as refused:
        return {"refused": refused.finding.as_json()}
