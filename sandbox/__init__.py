"""The URL guard, capped child processes and finding Chromium. Plain Python, no ORM."""
