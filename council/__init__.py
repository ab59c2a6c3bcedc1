"""Councils, their objection ledger, the verdict rule and the watchdog."""
