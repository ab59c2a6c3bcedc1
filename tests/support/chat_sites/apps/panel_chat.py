"""Every part of this page is in a shadow root, and both speakers' messages look the same."""

import panel
from scripted import growing


async def respond(prompt):
    async for text in growing(prompt):
        yield text


panel.extension()
panel.chat.ChatInterface(callback=respond).servable()
