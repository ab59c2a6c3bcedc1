"""Keeps generated requests at home. Schemathesis loads this, in its own environment.

The owner's token can make the server call an address, start a program or read a file. So each
such value is replaced by the test's own before a request is sent.
"""

import json
import os
import zlib

import schemathesis

OWN = json.loads(os.environ["OWN_THINGS"])


def _tamed(value, name=""):
    if isinstance(value, dict):
        return {
            key: _tamed(each, name if name == "sources" else key) for key, each in value.items()
        }
    if isinstance(value, list):
        return [_tamed(each, name) for each in value]
    if not isinstance(value, str):
        return value
    if name in ("path", "sources"):
        return OWN["file"]
    if name == "protocol":
        return "openai-chat"
    return OWN["url"] if name in ("base_url", "url") or "://" in value else value


@schemathesis.hook
def before_call(context, case, kwargs):
    if isinstance(case.body, dict):
        case.body = _tamed(case.body)
        if "protocol" in case.body or "preset" in case.body:
            case.body["base_url"] = OWN["url"]
    if (choice := zlib.crc32(repr((case.path_parameters, case.body)).encode())) % 7:
        _make_plausible(case, choice)


def _make_plausible(case, choice):
    """Made-up ids, versions and keys reach only a refusal, so most requests get real ones."""
    if known := OWN["ids"].get(case.path.split("/")[3]):
        real = {"id": known[choice % len(known)], "key": "short"}
        case.path_parameters = {name: real[name] for name in case.path_parameters or {}}
    case.headers.pop("Idempotency-Key", None)
    if isinstance(case.body, dict):
        for name in ("version", "conversation_id", "channel", "attachments"):
            case.body.pop(name, None)
        case.body["client_request_id"] = case.id
