"""How every front end here reaches the scripted model."""

import json
import os

import httpx

URL = os.environ["MODEL_URL"] + "/chat/completions"


async def words(prompt):
    messages = [{"role": "user", "content": prompt}]
    # A client for each answer, since some front ends run each on a new event loop.
    async with httpx.AsyncClient(timeout=None) as client:
        request = client.stream("POST", URL, json={"messages": messages, "stream": True})
        async with request as response:
            unread = ""
            async for text in response.raise_for_status().aiter_text():
                *events, unread = (unread + text).split("\n\n")
                for event in events:
                    choices = json.loads(event[6:])["choices"] if "{" in event else []
                    yield "".join(each["delta"].get("content") or "" for each in choices)


async def growing(prompt):
    text = ""
    async for piece in words(prompt):
        text += piece
        yield text
