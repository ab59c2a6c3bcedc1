import chainlit
from chainlit.config import config
from scripted import words

config.features.latex = True


@chainlit.on_message
async def respond(asked):
    answer = chainlit.Message(content="")
    async for piece in words(asked.content):
        await answer.stream_token(piece)
    await answer.send()
