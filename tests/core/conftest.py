from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection


@pytest.fixture
def at_once(transactional_db):
    """Calls a function from many threads, each on its own connection, and gives the results."""

    def run(function, count=24):
        def closing(number):
            try:
                return function(number)
            finally:
                connection.close()

        with ThreadPoolExecutor(count) as pool:
            return list(pool.map(closing, range(count)))

    return run
