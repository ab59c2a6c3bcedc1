"""Talking to the boss: a message is stored at once, and a job streams its answer."""
