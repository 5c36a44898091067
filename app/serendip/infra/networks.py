"""What rate limits count a client by."""

from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network


def network_of(address: str) -> str:
    """The address itself or, since one IPv6 connection has a whole /64 to choose from, that /64."""
    with suppress(ValueError):
        parsed = IPv6Address(address)
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address
