"""Where results lie on disk.

A study's files are filed under the number of withdrawals that their data had seen. One more withdrawal
puts them all out of reach, in its own transaction, and `erasure` then removes them.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from serendip.infra.site import Site
from serendip.results.subject import Subject
from serendip.studies.study import Study

RESPONSES_FILE = "responses.parquet"


@dataclass(frozen=True)
class Download:
    """An open file, so that nothing can take it away between finding and sending it."""

    file: BinaryIO
    name: str


@dataclass(frozen=True)
class Pending:
    """Ask again when this job has ended."""

    job_id: int


def open_download(path: Path, name: str) -> Download | None:
    try:
        return Download(path.open("rb"), name)
    except FileNotFoundError:
        return None


def study_folders(site: Site, study_id: int) -> tuple[Path, Path]:
    """Its reports, and its exports, which no backup needs."""
    return site.folder("reports") / f"study-{study_id}", site.folder("scratch") / f"exports-{study_id}"


def reports_folder(site: Site, subject: Subject) -> Path:
    if isinstance(subject, Study):
        return study_folders(site, subject.id)[0]
    return site.folder("reports") / subject.folder


def exports_folder(site: Site, study_id: int, withdrawn: int) -> Path:
    return study_folders(site, study_id)[1] / str(withdrawn)
