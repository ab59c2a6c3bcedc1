"""The built-in model: a trial that needs no key."""
