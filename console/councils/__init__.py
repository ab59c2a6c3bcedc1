"""Councils: convening one, and following it. Pause and cancel are in Current result."""
