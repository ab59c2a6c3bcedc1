"""The Tasks workspace, which is for looking."""
