"""The fixed system actions. There is no shell, only this list."""
