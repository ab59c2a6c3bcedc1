"""Which IP addresses are public, however they are spelled. Nothing here touches the network."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address

# `is_global` alone differs between Python patch releases, and admits some of these.
_NEVER_PUBLIC = tuple(
    ip_network(block)
    for block in (
        "168.63.129.16/32",  # Azure's host agent: public by number, internal by routing
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "224.0.0.0/3",  # multicast and reserved
        "2001::/23",  # protocol assignments, Teredo tunnels among them
        "3fff::/20",  # documentation
    )
)
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_NUMERIC_HOST = re.compile(r"(0x[0-9a-f]+|[0-9]+)(\.(0x[0-9a-f]+|[0-9]+)){0,3}", re.IGNORECASE)


def parse_address(host: str) -> Address | None:
    """The address that `host` spells, in decimal, octal, hex or short form too, if any."""
    try:
        if _NUMERIC_HOST.fullmatch(host):
            return IPv4Address(socket.inet_aton(host))
        address = ip_address(host)
    except (OSError, ValueError):
        return None
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if carried := _carried_ipv4(address):
            return is_public(carried)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not any(address in block for block in _NEVER_PUBLIC)


def _carried_ipv4(address: IPv6Address) -> IPv4Address | None:
    """The IPv4 address that a translator or tunnel would deliver to."""
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour
