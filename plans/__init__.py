"""Drafts, plans, tasks, dependencies, runs, criteria and the plan contract."""
