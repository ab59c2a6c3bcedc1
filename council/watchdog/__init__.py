"""The watchdog: a process of its own, which a stuck or runaway council cannot take down."""
