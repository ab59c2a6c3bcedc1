"""Accounts on a running Open WebUI, made through its own API."""

import json

import httpx

from tests.support.chat_sites.front_ends import OPEN_WEBUI_ACCOUNT


def _post(url, path, body, token=""):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    reply = httpx.post(
        f"{url}api/v1/{path}", json=body, headers=headers, trust_env=False, timeout=90
    )
    return reply.raise_for_status().json()


def storage_state(url, new_user=""):
    """The owner's sign-in, or that of a new account."""
    token = _post(url, "auths/signin", OPEN_WEBUI_ACCOUNT)["token"]
    if new_user:
        account = {**OPEN_WEBUI_ACCOUNT, "email": f"{new_user}@example.com", "name": new_user}
        token = _post(url, "auths/add", {**account, "role": "admin"}, token)["token"]
    item = {"name": "token", "value": token}
    origin = {"origin": url.rstrip("/"), "localStorage": [item]}
    return json.dumps({"cookies": [{**item, "domain": "127.0.0.1"}], "origins": [origin]}).encode()
