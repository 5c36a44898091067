"""Writing the response table, with scored scales and screening flags, to a file."""

import pickle
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import pandas as pd

from serendip.design.questionnaire import Likert, Number
from serendip.infra.files import whole_file
from serendip.infra.site import Site
from serendip.participation.tally import read_tally
from serendip.progress import Progress, portion
from serendip.results.columns import exported_columns
from serendip.results.storage import exports_folder
from serendip.results.table import response_chunks
from serendip.stats.scoring import score
from serendip.stats.screening import screen
from serendip.studies.study import Study
from serendip.tabular.export import ExportFormat, write_responses

_SCREENED_BY = ("participant", "finished", "duration", "manual_exclusion")


def export_responses(
    site: Site, study: Study, format: ExportFormat, identify: bool, progress: Progress
) -> dict[str, Any]:
    """Screening must see every row before the first can be written, so the rows wait on disk meanwhile."""
    with tempfile.TemporaryFile(dir=site.folder("scratch")) as spool:
        with site.db.snapshot() as snapshot:
            tally = read_tally(snapshot, study.id)
            chunks = response_chunks(snapshot, study, identify=identify, progress=portion(progress, 0, 0.5))
            screened = screen(pd.concat(_spooled(chunks, spool, study)), study.design)

        kind = f"{'identified' if identify else 'anonymous'}.{format}"
        folder = exports_folder(site, study.id, tally.withdrawn)
        path = folder / f"{tally.version}-{secrets.token_hex(8)}-{kind}"
        with whole_file(path) as partial:
            rows = _completed(spool, study, screened, portion(progress, 0.5, 1))
            write_responses(rows, study.design, format, partial)
    _remove_older(folder.glob(f"*-{kind}"), tally.version)
    return {"data_version": tally.version, "file": path.name}


def _spooled(chunks: Iterable[pd.DataFrame], spool: IO[bytes], study: Study) -> Iterator[pd.DataFrame]:
    """Puts each chunk aside, and passes on only what screening looks at."""
    answers = [
        name for name, question in study.design.questions.items() if isinstance(question, Likert | Number)
    ]
    for chunk in chunks:
        pickle.dump(chunk, spool)
        yield chunk[[*_SCREENED_BY, *answers]].copy()


def _completed(
    spool: IO[bytes], study: Study, screened: pd.DataFrame, progress: Progress
) -> Iterator[pd.DataFrame]:
    size = spool.tell()
    spool.seek(0)
    while spool.tell() < size:
        progress(spool.tell() / size, "Writing the file")
        chunk = pickle.load(spool)
        columns = exported_columns(study, list(chunk.columns))
        yield score(chunk, study.design).join(screened.loc[chunk.index])[columns]


def _remove_older(exports: Iterable[Path], version: int) -> None:
    for path in exports:
        if int(path.name.partition("-")[0]) < version:
            path.unlink(missing_ok=True)
