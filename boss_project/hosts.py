"""The names this server answers to.

A page on the internet can point its own name at a LAN address (DNS rebinding). It cannot do that
with a bare address, or with a name that only a local network resolves, so those need no set-up.
"""

import ipaddress
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

_LOCAL_SUFFIXES = (".localhost", ".local", ".lan", ".home", ".home.arpa", ".internal")


def is_known_host(host_header: str) -> bool:
    name = split_domain_port(host_header)[0]
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        named = [*_LOCAL_SUFFIXES, *settings.BOSS_HOST_NAMES]
        public = urlsplit(settings.BOSS_PUBLIC_URL).hostname
        return bool(name) and ("." not in name or name == public or validate_host(name, named))
    return True


def is_own_origin(origin: str, host_header: str) -> bool:
    """Another port of the same host is another application, though it shares our cookies."""
    own = {f"http://{host_header}", f"https://{host_header}", *settings.CSRF_TRUSTED_ORIGINS}
    return origin in own and is_known_host(host_header)
