"""The web console: pages and WebSocket consumers."""
