"""The official SDK's client, for tests that are not async."""

from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.processes import PATIENCE


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, /, *, refused=False, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error == refused, result.content
        return result.structured_content


@contextmanager
def connected(opening):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(opening) as client:
        yield Agent(portal, client)


def over_stdio(boss, *options):
    command, *arguments = [*boss.program, "mcp", *map(str, options)]
    server = StdioServerParameters(command=command, args=arguments, env=boss.env, cwd=boss.workdir)
    return connected(Client(server))


def over_http(url, token, mode="auto"):
    @asynccontextmanager
    async def opening():
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            yield client

    return connected(opening())
