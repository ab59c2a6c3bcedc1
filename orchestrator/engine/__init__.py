"""Runs jobs: the runner, its Celery tasks, beat, the sweep and recovery."""
