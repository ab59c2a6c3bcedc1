"""An accepted plan, with all that its acceptance rests on, for a third party to check."""
