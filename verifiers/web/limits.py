"""Limits on pages and the checking browser. Those on one download are in `sandbox.fetch`."""

from verifiers.limits import Limit

SOURCE_BYTES = Limit("source size in bytes", 256 << 20)
HTML_BYTES = Limit("HTML size in bytes", 32 << 20)
REDUCE_SECONDS = 60
REDUCE_MB = 2048

# How long a page is given to come right, and how long each step may take.
PATIENCE_SECONDS = 10.0
LOAD_SECONDS = 30.0
START_SECONDS = 60.0
BROWSER_SECONDS = 600.0
BROWSER_MB = 3072  # for each of its processes
MAX_SCREENSHOT_HEIGHT = 4000
