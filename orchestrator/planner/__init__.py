"""From a goal to a confirmed plan."""
