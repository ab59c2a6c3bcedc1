"""Deliverables, evidence, checks, reviews, decisions and the acceptance policy."""
