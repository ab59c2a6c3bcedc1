"""Playwright's storage state: a seat's cookies and site storage."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from browser_bridge.messages import BridgeError
from browser_bridge.wording import phrase

MAX_STATE_BYTES = 20 << 20

_SECRET_NAME = re.compile(r"token|sess|auth|jwt|sid|key|credential", re.IGNORECASE)
_SHORTEST_SECRET = 16


class _Item(BaseModel):
    name: str
    value: str


class _Cookie(_Item):
    model_config = ConfigDict(extra="allow")

    domain: str
    path: str = "/"
    sameSite: Literal["Strict", "Lax", "None"] = "Lax"


class _Origin(BaseModel):
    model_config = ConfigDict(extra="allow")

    origin: str
    localStorage: list[_Item] = []


class _State(BaseModel):
    cookies: list[_Cookie]
    origins: list[_Origin] = []


def parse_storage_state(data: bytes) -> dict[str, Any]:
    advice = phrase("Export one with `playwright codegen --save-storage=state.json URL`.")
    if len(data) > MAX_STATE_BYTES:
        raise BridgeError(
            "refused",
            phrase("A storage state may be %(limit)s MB at most.", limit=MAX_STATE_BYTES >> 20),
        )
    try:
        return _State.model_validate(json.loads(data)).model_dump()
    except ValidationError as error:
        # Pydantic's own message would quote the cookies.
        place = ".".join(map(str, error.errors()[0]["loc"])) or "the top level"
        reason = phrase(
            "This is not a Playwright storage state: see %(place)s. %(advice)s",
            place=place,
            advice=advice,
        )
    except ValueError:
        reason = phrase("The storage state is not JSON. %(advice)s", advice=advice)
    raise BridgeError("refused", reason)


def secret_hashes(state: Mapping[str, Any]) -> list[str]:
    """Hashes of what could identify an account. Settings, which seats may share, are left out."""
    stored = [item for origin in state.get("origins", []) for item in origin["localStorage"]]
    return sorted(
        {
            hashlib.sha256(item["value"].encode()).hexdigest()
            for item in (*state["cookies"], *stored)
            if item.get("httpOnly") or _SECRET_NAME.search(item["name"])
            if len(item["value"]) >= _SHORTEST_SECRET and re.search(r"\d", item["value"])
        }
    )
