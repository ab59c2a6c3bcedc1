"""What OpenAI's two protocols share."""

import httpx2
import openai

from gateway.models import Channel, Effort, JsonMode
from gateway.protocols.base import Outgoing
from gateway.protocols.http import HttpProtocol, Json
from gateway.protocols.schemas import is_strict
from gateway.requests import Contract


class OpenAIProtocol(HttpProtocol):
    sdk_error = openai.OpenAIError
    json_modes = (JsonMode.ENFORCED, JsonMode.OBJECT, JsonMode.NONE)

    def make_client(self, channel: Channel, http: httpx2.Client) -> openai.OpenAI:
        # All explicit, or the SDK would send this machine's OPENAI_* values to any server.
        client = openai.OpenAI(
            api_key=channel.api_key or "none",
            base_url=channel.base_url,
            max_retries=0,
            http_client=http,
        )
        client.organization = client.project = client.admin_api_key = None
        client._custom_headers = {}
        return client


def named_schema(contract: Contract) -> Json:
    return {"name": contract.name, "schema": contract.schema, "strict": is_strict(contract.schema)}


def effort_name(call: Outgoing) -> str | None:
    return "xhigh" if call.effort == Effort.MAX else call.effort
