"""The owner's off switches. Off never means passed."""

from core.preferences import Preference

PLANNING = Preference("switch.planning", True)
AUTO_RUN = Preference("switch.auto_run", True)
VERIFIERS = Preference("switch.verifiers", True)
WEB_VERIFIER = Preference("switch.web_verifier", True)
AUTO_ACCEPT = Preference("switch.auto_accept", True)
