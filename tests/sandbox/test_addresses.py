"""Addresses are only classified here. These functions hold no code that could connect."""

from ipaddress import IPv4Address, IPv6Address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox.addresses import is_public, parse_address

PRIVATE_BLOCKS = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "168.63.129.16/32",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/4",
    "240.0.0.0/4",
]


def spellings(address):
    a, b, c, d = address.packed
    number = int(address)
    return [
        str(address),
        str(number),
        hex(number),
        f"0{number:o}",
        f"0{a:o}.0{b:o}.0{c:o}.0{d:o}",
        f"0X{a:X}.{b}.0x{c:x}.{d}",
        f"{a}.{number & 0xFFFFFF}",
        f"{a}.{b}.{number & 0xFFFF}",
        f"::ffff:{address}",
        f"0:0:0:0:0:ffff:{number >> 16:x}:{number & 0xFFFF:x}",
        f"64:ff9b::{address}",
        str(IPv6Address(0x2002 << 112 | number << 80 | 1)),
    ]


@pytest.mark.parametrize("block", PRIVATE_BLOCKS)
@settings(derandomize=True, max_examples=20, deadline=None)
@given(data=st.data())
def test_a_private_ipv4_address_is_private_in_every_spelling(block, data):
    address = data.draw(st.ip_addresses(network=block))
    for text in [*spellings(address), f"::{address}", f"::ffff:0:{address}"]:
        assert not is_public(parse_address(text)), text


@pytest.mark.parametrize(
    "text",
    ["::", "::1", "fe80::1", "fe80::1%eth0", "fec0::1", "fc00::1", "fd7a:115c:a1e0::1", "ff02::1",
     "ff0e::1", "64:ff9b:1::1", "100::1", "2001::1", "2001:db8::1", "3fff::1"],
)  # fmt: skip
def test_ipv6_outside_global_unicast_is_private(text):
    assert not is_public(parse_address(text))


@pytest.mark.parametrize("text", ["11.0.0.0", "100.63.255.255", "100.128.0.0", "172.32.0.0"])
def test_the_neighbours_of_private_blocks_are_public_in_every_spelling(text):
    assert all(is_public(parse_address(form)) for form in spellings(IPv4Address(text)))


def test_global_ipv6_is_public():
    assert is_public(parse_address("2400::1"))


@pytest.mark.parametrize("text", ["shop.test", "1.2.3.4.5", "999.1.1.1", "0x", "", "1.2.3.4 x"])
def test_a_name_is_not_an_address(text):
    assert parse_address(text) is None
