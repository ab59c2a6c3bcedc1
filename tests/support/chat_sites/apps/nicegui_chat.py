"""The hardest kind: nothing on the page or the network says that an answer is under way."""

import os

from nicegui import ui
from scripted import growing


@ui.page("/")
def page():
    transcript = ui.column().classes("w-full")
    composer = ui.textarea(placeholder="Message").classes("w-full")

    async def respond():
        prompt = composer.value
        composer.set_value("")
        with transcript:
            ui.chat_message(prompt, sent=True)
            with ui.chat_message():
                answer = ui.markdown()
        async for text in growing(prompt):
            answer.set_content(text)

    ui.button("Send", on_click=respond)


# By default it drops its socket after a two-second stall, which a busy test machine has.
ui.run(
    host="127.0.0.1", port=int(os.environ["PORT"]), show=False, reload=False, reconnect_timeout=60
)
