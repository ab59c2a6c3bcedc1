import secrets
import time


def new_id() -> str:
    """Sorts by creation time, so that a primary key is also a paging cursor."""
    return f"{time.time_ns() // 1000:013x}{secrets.token_hex(4)}"
