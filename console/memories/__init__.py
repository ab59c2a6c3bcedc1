"""Memory: what is remembered, what was said, and what each call was given."""
