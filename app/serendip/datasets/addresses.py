"""The web addresses in a catalogue. They go into participants' pages, and the server never fetches them."""

import re

# A host name ends only where every browser ends it, so no `@` or backslash can hide another host.
_ADDRESS = re.compile(r"(https?:)?//([a-z0-9.-]{1,250})(:[0-9]{1,5})?(?:[/?#][^\x00-\x1f]*)?", re.I | re.A)
_DEFAULT_PORTS = {"http:": ":80", "https:": ":443"}


def origin_of(address: str | None) -> str | None:
    parts = _ADDRESS.fullmatch(address or "")
    if not parts:
        return None
    scheme, port = (parts[1] or "https:").lower(), parts[3] or ""
    return f"{scheme}//{parts[2].lower()}{'' if port == _DEFAULT_PORTS[scheme] else port}"


def web_address(address: str | None) -> str | None:
    """None for anything but HTTP and HTTPS, such as a script or a file name."""
    if not address or not _ADDRESS.fullmatch(address):
        return None
    return f"https:{address}" if address.startswith("//") else address
