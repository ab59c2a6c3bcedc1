"""System actions, backup, doctor and notifications."""
