"""Short ways for these tests to ask."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from gateway.ask import ask
from gateway.budgets import day_budget
from gateway.failures import CallFailed
from gateway.models import Budget
from gateway.requests import Request, Turn


def request(channel, text="Say hello.", **fields):
    return Request(channel, [Turn("user", text)], "test", **fields)


def say(channel, text="Say hello.", **fields):
    return ask(request(channel, text, **fields))


def failure_of(channel, text="Say hello.", **fields):
    with pytest.raises(CallFailed) as caught:
        say(channel, text, **fields)
    return caught.value


def today():
    return Budget.objects.get(name=day_budget())


def in_background(function, *args, **kwargs):
    def run():
        try:
            return function(*args, **kwargs)
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(run)
    pool.shutdown(wait=False)
    return future
