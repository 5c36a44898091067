"""Participants for any server-rendered survey: each fills in a page's form and submits it, until the end.

It fetches pages only. Styles, scripts and pictures, of which oTree has far more, are left out on both sides.
"""

import gzip
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urljoin, urlsplit

from lxml import html

_MOST_PAGES = 12


def take_part(url: str, pause: Callable[[], None] = lambda: None) -> list[float]:
    """The seconds that each page took to arrive. `pause` runs before each form is sent."""
    waits, fields = [], None
    for _ in range(_MOST_PAGES):
        started = time.perf_counter()
        url, page = _load(url, fields)
        waits.append(time.perf_counter() - started)
        if page.xpath("//*[@id='complete']"):
            return waits
        form = page.xpath("//form[translate(@method, 'POST', 'post') = 'post']")[0]
        url, fields = urljoin(url, form.get("action", "")), _fill(form)
        pause()
    raise RuntimeError("the survey did not end")


def crowd(
    urls: list[str], at_once: int, pause: Callable[[], None] = lambda: None, arriving_over: float = 0
) -> list[float]:
    def arrive(url: str) -> list[float]:
        time.sleep(random.uniform(0, arriving_over))
        return take_part(url, pause)

    with ThreadPoolExecutor(at_once) as pool:
        return [wait for waits in pool.map(arrive, urls) for wait in waits]


def _load(url: str, fields: list[tuple[str, str]] | None) -> tuple[str, html.HtmlElement]:
    # A connection for each page, as servers close an idle one long before a person has answered.
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        for _ in range(5):
            headers = {"accept-encoding": "gzip", "accept-language": "en"}
            path = urlsplit(url)._replace(scheme="", netloc="").geturl()
            if fields is None:
                connection.request("GET", path, headers=headers)
            else:
                headers["content-type"] = "application/x-www-form-urlencoded"
                connection.request("POST", path, urlencode(fields).encode(), headers)
            response = connection.getresponse()
            body = response.read()
            if response.status == 200:
                return url, html.fromstring(
                    gzip.decompress(body) if response.getheader("content-encoding") else body
                )
            if not response.getheader("location"):
                raise RuntimeError(f"the server answered {response.status}")
            url, fields = urljoin(url, response.getheader("location")), None
    raise RuntimeError("too many redirects")


def _fill(form: html.FormElement) -> list[tuple[str, str]]:
    fields, radios, boxes = [], {}, []
    for field in form.xpath(".//input[@name]"):
        name, kind, value = field.get("name"), field.get("type"), field.get("value", "")
        if kind == "radio":
            radios.setdefault(name, []).append(value)
        elif kind == "checkbox":
            (fields if "checked" in field.attrib else boxes).append((name, value))
        else:
            fields.append((name, str(random.randint(18, 70)) if name == "age" else value))
    fields += [(name, random.choice([value for value in values if value])) for name, values in radios.items()]
    return fields + random.sample(boxes, min(3, len(boxes)))
