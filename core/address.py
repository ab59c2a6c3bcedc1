"""Where the owner reaches this installation, for links."""

from django.conf import settings

from core.locks import run_folder

DEFAULT_PORT = 8700


def base_url(port: int | None = None) -> str:
    """BOSS_PUBLIC_URL, else the address that the web server last listened on."""
    if settings.BOSS_PUBLIC_URL:
        return settings.BOSS_PUBLIC_URL
    try:
        host, _, last_port = (run_folder() / "address").read_text().rpartition(":")
    except FileNotFoundError:
        host = last_port = ""
    return f"http://{host or '127.0.0.1'}:{port or last_port or DEFAULT_PORT}"


def remember(host: str, port: int) -> None:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    written = f"[{reachable}]" if ":" in reachable else reachable
    (run_folder() / "address").write_text(f"{written}:{port}")
