"""The Conversation workspace: topics, the chat and Current result."""
