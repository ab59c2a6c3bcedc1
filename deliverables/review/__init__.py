"""The quoted review, and the exam that a reviewer must pass."""
