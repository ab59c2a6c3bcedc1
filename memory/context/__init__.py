"""One planner builds the context of every model call, and records what it chose."""

from memory.context.planner import Context, ask_in_context, plan_context
from memory.context.recall import Excerpt, Recall

__all__ = ["Context", "Excerpt", "Recall", "ask_in_context", "plan_context"]
