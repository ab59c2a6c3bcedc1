"""A prompt and a site profile in, an answer and a snapshot out. Plain Python, no ORM."""
