"""Channels, budgets, redaction and model calls, behind one ask()."""
