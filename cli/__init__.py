"""The boss command."""
