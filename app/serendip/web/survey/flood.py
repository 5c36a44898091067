"""Limits how fast one address can make participants. The counts live in memory for a minute."""

from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network, ip_address

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from serendip.infra.site import Site
from serendip.web.survey.visit import Visit


def may_start(visit: Visit) -> bool:
    site, client = visit.site, visit.request.client
    sender = site.signer.digest("sender", _network(client.host if client else ""))
    return _limiter(site).hit(RateLimitItemPerMinute(site.settings.starts_per_minute), sender)


@lru_cache(maxsize=8)
def _limiter(site: Site) -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(MemoryStorage())


def _network(host: str) -> str:
    """One connection commonly has a whole /64 of IPv6 addresses to choose from."""
    try:
        sender = ip_address(host)
    except ValueError:
        return host
    if isinstance(sender, IPv6Address):
        return str(sender.ipv4_mapped or IPv6Network((int(sender), 64), strict=False))
    return host
