"""Coding agents' command-line programs, used as plain models."""
