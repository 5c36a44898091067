"""The researcher's own web service, asked when a person has been given this arm."""

import json
import time
from collections.abc import Collection
from typing import Any

import httpx

from serendip.design.arms import Arm
from serendip.recommenders.arms.base import ArmError, Ranked, Recommender, Request
from serendip.recommenders.arms.outside import Deadline, checked, person_of
from serendip.recommenders.model import History, Model

MAX_REPLY_BYTES = 1_000_000


class HttpArm(Recommender):
    def __init__(self, model: Model, arm: Arm, allowed_hosts: Collection[str]) -> None:
        super().__init__(model)
        self._url = allowed_url(arm.url or "", allowed_hosts)
        self._deadline = Deadline(arm.timeout_seconds)
        # No kept connections: the service may close an idle one just as a participant needs it.
        self._client = httpx.Client(
            timeout=arm.timeout_seconds,
            follow_redirects=False,
            trust_env=False,
            limits=httpx.Limits(max_keepalive_connections=0),
            headers={"Accept": "application/json", "Accept-Encoding": "identity"},
        )

    def can_serve(self, history: History, length: int) -> bool:
        return True

    def rank(self, request: Request) -> Ranked:
        person = person_of(self.model, request)
        question = {
            "user_id": person.user_id,
            "clicks": [{"item_id": item, "time": when.isoformat()} for item, when in person.clicks],
            "curiosity": person.curiosity,
            "count": request.length,
        }
        return checked(self.model, request, _item_ids(self._deadline.call(lambda: self._post(question))))

    def _post(self, question: dict[str, Any]) -> bytes:
        give_up, body = time.monotonic() + self._deadline.seconds, bytearray()
        try:
            with self._client.stream("POST", self._url, json=question) as reply:
                if reply.status_code != httpx.codes.OK:
                    raise ArmError("error", f"The service answered with status {reply.status_code}.")
                for chunk in reply.iter_raw():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise ArmError("bad_reply", f"The reply is longer than {MAX_REPLY_BYTES:,} bytes.")
                    if time.monotonic() > give_up:
                        raise self._deadline.missed()
        except httpx.TimeoutException:
            raise self._deadline.missed() from None
        except httpx.HTTPError as error:
            raise ArmError("error", f"The service could not be asked ({type(error).__name__}).") from None
        return bytes(body)


def allowed_url(address: str, allowed_hosts: Collection[str]) -> httpx.URL:
    """The address, if its "host" or "host:port" is among the allowed ones."""
    place = host_and_port(address)
    if {place, place.rpartition(":")[0]}.isdisjoint(allowed.strip().lower() for allowed in allowed_hosts):
        raise ArmError("not_allowed", f"The operator of this server has not allowed the host {place}.")
    return httpx.URL(address)


def host_and_port(address: str) -> str:
    """As the client that will connect reads the address."""
    try:
        url = httpx.URL(address)
        host = (f"[{url.host}]" if ":" in url.host else url.host).lower()
        return f"{host}:{url.port or {'http': 80, 'https': 443}[url.scheme]}"
    except (httpx.InvalidURL, ValueError, KeyError):
        raise ArmError("not_allowed", "The service's address is not a valid URL.") from None


def _item_ids(body: bytes) -> list[object]:
    try:
        items = json.loads(body, parse_int=str)["items"]
    except (ValueError, TypeError, KeyError, RecursionError):
        items = None
    if not isinstance(items, list):
        raise ArmError("bad_reply", 'The reply must be JSON of the form {"items": ["id", ...]}.')
    return [item.get("item_id") if isinstance(item, dict) else item for item in items]
