from gateway.ask import ask
from gateway.requests import Request, Turn


def test_a_key_is_sent_once(server):
    request = Request(
        server.channel(), [Turn("user", "Hi /home/a/b password=abc123x")], "chat", key="k"
    )
    assert ask(request) == ask(request)
    assert len(server.requests) == 1
