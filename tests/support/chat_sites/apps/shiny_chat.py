import shiny
import shinychat
from scripted import words


def server(input, output, session):
    chat = shinychat.Chat("talk")

    @chat.on_user_submit
    async def respond(prompt: str):
        await chat.append_message_stream(words(prompt))


app = shiny.App(shiny.ui.page_fillable(shinychat.chat_ui("talk")), server)
