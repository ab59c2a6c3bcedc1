"""System: health, channels, seats, tokens, budgets and switches."""
