"""Measures of text, in English and Chinese. They need no model, so the watchdog can trust them."""
