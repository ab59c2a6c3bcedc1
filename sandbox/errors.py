"""Why a URL could not be read. Each message names the cause and any next step."""


class FetchError(Exception):
    pass


class GuardRefused(FetchError):
    """The guard does not allow this URL or address. Nothing was sent to it."""


class OverLimit(FetchError):
    """The answer passed a stated limit on size or redirects."""


class Unreachable(FetchError):
    """No complete answer came."""


class NameNotFound(Unreachable):
    """DNS has no address for the host."""


class TlsFailed(Unreachable):
    """The certificate or the handshake was not acceptable."""


class TimedOut(Unreachable):
    """The time limit passed."""
