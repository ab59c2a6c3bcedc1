import os

import gradio
from scripted import growing


async def respond(prompt, _history):
    async for text in growing(prompt):
        yield text


chat = gradio.ChatInterface(respond, concurrency_limit=None)
# The default theme would fetch its fonts from the internet.
theme = gradio.themes.Default(font=["sans-serif"], font_mono=["monospace"])
chat.launch(server_name="127.0.0.1", server_port=int(os.environ["PORT"]), theme=theme)
