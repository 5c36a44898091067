"""After a withdrawal, nothing that was computed from the person's answers is kept."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sqlalchemy import delete, select

from serendip.errors import ConflictError
from serendip.infra.site import Site
from serendip.participation.erasing import flush_erased
from serendip.participation.tally import read_tally
from serendip.results.storage import study_folders
from serendip.results.tables import summaries
from serendip.studies.tables import studies

_TRIES = 3

Result = TypeVar("Result")


def erase_outdated(site: Site, study_id: int) -> None:
    """Removes what predates the latest withdrawal, or everything if the study is gone."""
    withdrawn = _withdrawals(site, study_id)
    for folder in study_folders(site, study_id):
        if withdrawn is None:
            remove_folder(folder)
            continue
        for generation in folder.glob("[0-9]*"):
            if int(generation.name) < withdrawn:
                remove_folder(generation)
    if withdrawn:
        outdated = (summaries.c.study_id == study_id) & (summaries.c.withdrawn < withdrawn)
        with site.db.write() as connection:
            erased = connection.execute(delete(summaries).where(outdated)).rowcount
        if erased:
            flush_erased(site)


def remove_folder(folder: Path) -> None:
    """Another process may be removing it too, or still writing to it. Any other failure is raised."""
    for _ in range(_TRIES):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        shutil.rmtree(folder)


def outlasting_withdrawals(site: Site, study_id: int | None, work: Callable[[], Result]) -> Result:
    """Does work that stores participants' data, and does it afresh if someone withdraws meanwhile.

    The check comes after the last write. So a withdrawal is either seen here, or finds the files itself.
    """
    if study_id is None:
        return work()
    for _ in range(_TRIES):
        before = _withdrawals(site, study_id)
        try:
            result = work()
        except OSError:
            if _withdrawals(site, study_id) == before:
                raise
        else:
            if _withdrawals(site, study_id) == before:
                return result
        finally:
            erase_outdated(site, study_id)
    raise ConflictError("People kept withdrawing while this was computed. Ask again.")


def _withdrawals(site: Site, study_id: int) -> int | None:
    with site.db.read() as connection:
        if connection.scalar(select(studies.c.id).where(studies.c.id == study_id)) is None:
            return None
        return read_tally(connection, study_id).withdrawn
