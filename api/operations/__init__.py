"""What callers can ask for, by subject. See api.operation."""
