"""Template tags. `ui` is built in, so no template loads it."""
