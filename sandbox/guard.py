"""The URL guard: public addresses only, apart from the exceptions that the owner names."""

import os
import re
import socket
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Self

from sandbox.addresses import Address, is_public, parse_address
from sandbox.errors import GuardRefused, NameNotFound, TimedOut

ALLOW_VARIABLE = "BOSS_ALLOW_PRIVATE_HOSTS"
DNS_SECONDS = 10.0

Resolver = Callable[[str], Sequence[str]]

_HOST_AND_PORT = re.compile(r"(?:\[(?P<v6>[^\]]+)\]|(?P<host>[\w.-]+))(?::(?P<port>[0-9]{1,5}))?")


def system_resolver(host: str) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Allowance:
    """One exception: a host name or a network, on one port or on all."""

    target: str | IPv4Network | IPv6Network
    port: int | None = None

    @classmethod
    def parse(cls, entry: str) -> Self:
        try:
            if not (match := _HOST_AND_PORT.fullmatch(entry)):
                return cls(ip_network(entry, strict=False))
            host = match["v6"] or _canonical(match["host"].encode("idna").decode())
            address = parse_address(host)
            port = int(match["port"]) if match["port"] else None
            return cls(ip_network(address) if address else host, port)
        except ValueError:
            raise GuardRefused(
                f"{ALLOW_VARIABLE} holds {entry!r}, which is not a host, host:port or CIDR block. "
                "Write it like this: nas.lan, 192.168.1.5:8080, 10.0.0.0/24"
            ) from None

    def covers(self, host: str, port: int, address: Address) -> bool:
        if self.port not in (None, port):
            return False
        return host == self.target if isinstance(self.target, str) else address in self.target


@dataclass(frozen=True)
class Guard:
    allowances: tuple[Allowance, ...] = ()
    resolver: Resolver = system_resolver

    @classmethod
    def allowing(cls, entries: str, resolver: Resolver = system_resolver) -> Self:
        return cls(tuple(map(Allowance.parse, re.findall(r"[^\s,，]+", entries))), resolver)

    @classmethod
    def from_environment(cls) -> Self:
        return cls.allowing(os.environ.get(ALLOW_VARIABLE, ""))

    def addresses(self, host: str, port: int, seconds: float = DNS_SECONDS) -> list[Address]:
        """Where a connection to `host` may go.

        Connect to these and never to the name: a second look-up could give another answer.
        """
        host = _canonical(host)
        literal = parse_address(host)
        found = [literal] if literal else self._look_up(host, min(seconds, DNS_SECONDS))
        named = [a for a in found if any(rule.covers(host, port, a) for rule in self.allowances)]
        if named:
            return named
        for address in found:
            if not is_public(address):
                raise GuardRefused(_refusal(host, port, address))
        return found

    def _look_up(self, host: str, seconds: float) -> list[Address]:
        # getaddrinfo has no time limit and cannot be interrupted, so a late one is left behind.
        answer: Future[Sequence[str]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self.resolver(host))
            except (OSError, ValueError):
                answer.set_result([])

        threading.Thread(target=ask, name="dns", daemon=True).start()
        try:
            found = [address for text in answer.result(seconds) if (address := parse_address(text))]
        except TimeoutError:
            raise TimedOut(f"DNS gave no answer for {host} within {seconds:.0f} s.") from None
        if not found:
            raise NameNotFound(f"DNS has no address for {host}. Check its spelling and its record.")
        return list(dict.fromkeys(found))


def _canonical(host: str) -> str:
    return host.lower().removesuffix(".")


def _refusal(host: str, port: int, address: Address) -> str:
    subject = host if host == str(address) else f"{host} leads to {address}, which"
    entry = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    return f"{subject} is not a public address. If it is yours, add {entry} to {ALLOW_VARIABLE}."
