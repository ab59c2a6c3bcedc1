"""Topics, messages, attachments and sources."""
