"""Why a URL could not be read. Each message names the cause and any next step."""


class FetchError(Exception):
    """`kind` is a stable word for records; `inconclusive` means nothing was learned of the site."""

    kind = "unreachable"
    inconclusive = False


class GuardRefused(FetchError):
    """The guard does not allow this URL or address. Nothing was sent to it."""

    kind = "refused_by_guard"


class OverLimit(FetchError):
    """The answer passed a stated limit on size or redirects."""

    kind = "over_limit"


class Unreachable(FetchError):
    """No complete answer came."""


class NameNotFound(Unreachable):
    """DNS has no address for the host."""


class TlsFailed(Unreachable):
    """The certificate or the handshake was not acceptable."""


class TimedOut(Unreachable):
    """The time limit passed."""
