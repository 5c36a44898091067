"""Deleting a study with all that it holds."""

from sqlalchemy import delete

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.errors import SerendipError
from serendip.infra.site import Site
from serendip.jobs.queue import enqueue
from serendip.participation.erasing import flush_erased
from serendip.participation.tally import lock_tally
from serendip.results.erasure import erase_outdated
from serendip.results.subject import lock
from serendip.results.summary import response_count
from serendip.studies.study import Study
from serendip.studies.tables import studies


def needs_typed_name(site: Site, study: Study) -> bool:
    return response_count(site, study) > 0


def delete_study(site: Site, actor: Actor, study: Study, typed_name: str = "") -> None:
    with site.db.write() as connection:
        lock(connection, study)
        responses = lock_tally(site, connection, study.id).started
        if responses and typed_name.strip() != study.slug:
            raise SerendipError(f"This study has responses. To delete it, type its name: {study.slug}")
        connection.execute(delete(studies).where(studies.c.id == study.id))
        audit.record(connection, actor, "study.delete", f"{study.slug}; responses: {responses:,}", study.id)
        # The files go below. This job removes them should the process die first.
        enqueue(connection, "erase_results", {"study_id": study.id}, actor.account_id)
    flush_erased(site)
    erase_outdated(site, study.id)
