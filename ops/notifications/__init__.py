"""Telling the owner. Everything is sent from the event log, so no other code waits for it."""
