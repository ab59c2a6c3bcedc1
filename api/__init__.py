"""The HTTP API, server-sent events and MCP."""
