"""The operations as MCP tools. The SDK is large, so nothing imports this until it is used."""
