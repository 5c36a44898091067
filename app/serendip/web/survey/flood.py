"""Limits how fast one address can make participants. The counts live in memory for a minute."""

from functools import lru_cache

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from serendip.infra.networks import network_of
from serendip.infra.site import Site
from serendip.web.survey.visit import Visit


def may_start(visit: Visit) -> bool:
    site, client = visit.site, visit.request.client
    sender = site.signer.digest("sender", network_of(client.host if client else ""))
    return _limiter(site).hit(RateLimitItemPerMinute(site.settings.starts_per_minute), sender)


@lru_cache(maxsize=8)
def _limiter(site: Site) -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(MemoryStorage())
