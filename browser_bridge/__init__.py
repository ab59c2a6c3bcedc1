"""A prompt and a site profile in, an answer and a snapshot out.

Callers use `client.Bridge` and `live_client.LiveView`, with the types in `messages` and
`profiles`. None of those imports Playwright: the rest runs in the bridge's own process.
"""
