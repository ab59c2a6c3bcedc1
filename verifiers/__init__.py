"""Bytes or a URL plus an expectation in, findings out. Plain Python, no ORM."""
