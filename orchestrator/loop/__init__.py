"""The task loop: execute, verify, review, and what follows from them."""
