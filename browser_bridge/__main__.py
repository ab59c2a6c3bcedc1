"""`python -m browser_bridge FOLDER`: how the launcher starts the bridge on demand."""

import logging
import sys
from contextlib import suppress
from pathlib import Path

from browser_bridge.server import AlreadyRunning, run_bridge
from browser_bridge.store import Store

logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
with suppress(AlreadyRunning):
    run_bridge(Store(Path(sys.argv[1])))
