"""Personal, expiring links. The user's id travels encrypted, so minting one stores nothing about them."""

import random
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from struct import Struct

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from sqlalchemy import delete, select

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.models import open_model
from serendip.errors import ConflictError, SerendipError, TooLargeError
from serendip.infra.schema import now
from serendip.infra.signing import ForgedError
from serendip.infra.site import Site
from serendip.participation.admission import RefusedError
from serendip.participation.consent import Arrival
from serendip.participation.person import StoredClicks, code_of, secret_of
from serendip.participation.tables import invitation_clicks, participants, spent_codes
from serendip.studies.readiness import study_model
from serendip.studies.study import Study

MAX_INVITATIONS = 10_000
MAX_CLICKS = 10_000
MAX_DAYS = 3650
MAX_USER_ID = 500
_HEAD = Struct(">Q?")  # when it expires, and whether clicks were sent with it


@dataclass(frozen=True)
class Invitee:
    user_id: str
    clicks: Sequence[tuple[str, datetime]] = ()


@dataclass(frozen=True)
class Invitation:
    user_id: str
    path: str
    expires_at: datetime
    spent: bool
    """The person has finished or withdrawn, so there is no need to ask them again."""


@dataclass(frozen=True)
class Ticket:
    """An invitation as it is read from its link."""

    arrival: Arrival
    expired: bool
    has_clicks: bool


def invited_arrival(site: Site, study_id: int, invitee: Invitee) -> Arrival:
    # Ids are read from files without the spaces around them.
    user_id = invitee.user_id.strip()
    if not 0 < len(user_id) <= MAX_USER_ID or not user_id.isprintable():
        raise SerendipError(f"A user id must be one line of 1 to {MAX_USER_ID} characters.")
    if len(invitee.clicks) > MAX_CLICKS:
        raise TooLargeError(f"An invitation takes at most {MAX_CLICKS:,} clicks.")
    clicks = [(item_id, at.timestamp()) for item_id, at in invitee.clicks]
    return Arrival(
        "invitation", secret_of(site, study_id, "invitation", user_id), user_id, clicks=clicks or None
    )


def invite(
    site: Site, actor: Actor, study: Study, invitees: Sequence[Invitee], *, days: float = 30
) -> list[Invitation]:
    """However many links a user gets, they all lead to one response."""
    if study.simulated:
        raise RefusedError("simulated")
    if len(invitees) > MAX_INVITATIONS:
        raise TooLargeError(f"Make at most {MAX_INVITATIONS:,} invitations at a time.")
    if not 0 < days <= MAX_DAYS:
        raise SerendipError(f"An invitation can last for more than 0 and up to {MAX_DAYS:,} days.")
    expires_at = (now() + timedelta(days=days)).replace(microsecond=0)
    arrivals = [invited_arrival(site, study.id, invitee) for invitee in invitees]
    codes = [code_of(arrival.secret) for arrival in arrivals]
    done = _known_people(site, study.id, codes)
    clicks = {
        code: a.clicks for code, a in zip(codes, arrivals, strict=True) if a.clicks and code not in done
    }
    if clicks:
        _keep_clicks(site, study.id, clicks, expires_at)
    elif len(invitees) > 1:  # a shop makes one for each of its visitors, which would drown the log
        with site.db.write() as connection:
            audit.record(connection, actor, "invitations.create", f"{len(invitees):,} invitations", study.id)
    return [
        Invitation(str(a.external_id), _path(site, study, a, expires_at), expires_at, done.get(code, False))
        for code, a in zip(codes, arrivals, strict=True)
    ]


def read_invitation(site: Site, study_id: int, token: str) -> Ticket:
    try:
        sealed = urlsafe_b64decode(token + "==")
        if _as_token(sealed) != token:  # the decoder overlooks stray characters and spare bits
            raise InvalidTag
        plain = _cipher(site).decrypt(sealed, [str(study_id).encode()])
    except (ValueError, InvalidTag) as error:
        raise ForgedError("This invitation is not valid. It may have been changed or cut short.") from error
    expires, has_clicks = _HEAD.unpack_from(plain)
    arrival = invited_arrival(site, study_id, Invitee(plain[_HEAD.size :].decode()))
    return Ticket(arrival, now() >= datetime.fromtimestamp(expires, UTC), has_clicks)


def with_sent_clicks(site: Site, study_id: int, arrival: Arrival) -> Arrival:
    sent = invitation_clicks.c
    with site.db.read() as connection:
        query = select(sent.clicks).where(sent.study_id == study_id, sent.code == code_of(arrival.secret))
        return replace(arrival, clicks=connection.scalar(query))


def forget_expired_clicks(site: Site) -> None:
    with site.db.write() as connection:
        connection.execute(delete(invitation_clicks).where(invitation_clicks.c.expires_at < now()))


def users_of_log(site: Site, study: Study, count: int) -> list[str]:
    """A random sample of those who have neither started nor withdrawn; all of them if there are fewer."""
    model = study_model(site, study)
    if model is None:
        raise ConflictError("The study's model has not been built yet. Run the pre-launch check first.")
    users = open_model(site, model.id).users
    order = random.sample(range(len(users)), len(users))
    chosen: list[str] = []
    for first in range(0, len(order), 1000):
        if len(chosen) >= count:
            break
        batch = [users[number] for number in order[first : first + 1000]]
        by_code = {code_of(secret_of(site, study.id, "invitation", user)): user for user in batch}
        known = _known_people(site, study.id, list(by_code))
        chosen += [user for code, user in by_code.items() if code not in known]
    return chosen[:count]


def _known_people(site: Site, study_id: int, codes: list[str]) -> dict[str, bool]:
    """Those who have started, and whether they have also finished or withdrawn."""
    started = select(participants.c.code, participants.c.finished_at).where(participants.c.code.in_(codes))
    gone = select(spent_codes.c.code).where(spent_codes.c.study_id == study_id, spent_codes.c.code.in_(codes))
    with site.db.read() as connection:
        known = {code: finished_at is not None for code, finished_at in connection.execute(started)}
        return known | dict.fromkeys(connection.scalars(gone), True)


def _keep_clicks(site: Site, study_id: int, clicks: dict[str, StoredClicks], expires_at: datetime) -> None:
    statement = site.db.upsert(invitation_clicks)
    newest = {"clicks": statement.excluded.clicks, "expires_at": statement.excluded.expires_at}
    rows = [
        {"study_id": study_id, "code": code, "clicks": sent, "expires_at": expires_at}
        for code, sent in sorted(clicks.items())  # one order, so that two batches cannot deadlock
    ]
    with site.db.write() as connection:
        connection.execute(
            statement.on_conflict_do_update(index_elements=["study_id", "code"], set_=newest), rows
        )


def _path(site: Site, study: Study, arrival: Arrival, expires_at: datetime) -> str:
    plain = _HEAD.pack(int(expires_at.timestamp()), bool(arrival.clicks)) + str(arrival.external_id).encode()
    return f"{study.path}/i/{_as_token(_cipher(site).encrypt(plain, [str(study.id).encode()]))}"


def _as_token(sealed: bytes) -> str:
    return urlsafe_b64encode(sealed).decode().rstrip("=")


@lru_cache(maxsize=8)
def _cipher(site: Site) -> AESSIV:
    return AESSIV(bytes.fromhex(site.signer.digest("invitation key", "")))
