"""Building a model on a Dask cluster, with the same kernels and the same result as on one machine.

Workers read partitions of the Parquet log, and map each stage's arrays from a folder that all can see. A
task depends on no other, so when a worker dies the scheduler just runs its tasks again elsewhere.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from serendip.design.arms import ModelSettings
from serendip.errors import NotFoundError, SerendipError
from serendip.progress import Progress, portion, silent
from serendip.recommenders.build import assemble, save
from serendip.recommenders.encoding import Part, encode_catalog, encode_part, id_arrays, join_parts
from serendip.recommenders.model import Model
from serendip.recommenders.storage import map_arrays, scratch_beside, write_arrays
from serendip.recommenders.workers import Result, Shared, Span, Task, Workers, in_order, run

CONNECT_SECONDS = 30


def build_on_cluster(
    catalog_file: Path,
    clicks_file: Path,
    folder: Path,
    settings: ModelSettings,
    progress: Progress = silent,
    *,
    scheduler: str,
) -> Model:
    """The clicks and the parent of `folder` must have the same path on every worker."""
    catalog = encode_catalog(pq.read_table(catalog_file))
    groups = pq.read_metadata(clicks_file)
    rows = np.array([groups.row_group(group).num_rows for group in range(groups.num_row_groups)])
    read = partial(_read_row_groups, clicks_file.resolve())
    with _connected(scheduler, folder.resolve()) as workers:
        reading = portion(progress, 0, 0.05), "Reading the clicks"
        parts = run(workers, read, id_arrays("item_id", catalog.ids), 100 * rows, *reading)
        model = assemble(catalog, join_parts(list(parts)), settings, workers, portion(progress, 0.05, 0.95))
    return save(model, folder, progress)


class _Cluster:
    def __init__(self, executor: Executor, count: int, folder: Path) -> None:
        self._executor, self.count, self._folder = executor, count, folder

    def map(self, task: Task[Result], shared: Shared, spans: Sequence[Span]) -> Iterator[Result]:
        with scratch_beside(self._folder) as stage:
            write_arrays(stage, shared, {})
            submitted = (self._executor.submit(_run_mapped, task, stage, span) for span in spans)
            yield from in_order(submitted, 4 * self.count)


@contextmanager
def _connected(scheduler: str, folder: Path) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SerendipError("Building on a cluster needs Dask: install serendip[cluster].") from None
    try:
        client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SerendipError(f"There is no Dask scheduler at {scheduler}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            yield _Cluster(client.get_executor(pure=False), sum(client.nthreads().values()), folder)
        except TimeoutError as error:
            raise SerendipError(f"The Dask scheduler at {scheduler} has no workers.") from error
        except KilledWorker as error:
            raise SerendipError("Several Dask workers died on one task. They may lack memory.") from error
        except CancelledError as error:
            raise SerendipError(f"The Dask scheduler at {scheduler} was lost.") from error
        except (NotFoundError, FileNotFoundError) as error:
            raise SerendipError("A Dask worker does not see the data folder at the same path.") from error


def _run_mapped(task: Task[Result], stage: Path, span: Span) -> Result:
    return task(map_arrays(stage)[0], *span)


def _read_row_groups(file: Path, shared: Shared, first: int, end: int) -> Part:
    start, text = shared["item_id_start"], shared["item_id_text"]
    item_ids = pa.LargeStringArray.from_buffers(len(start) - 1, pa.py_buffer(start), pa.py_buffer(text))
    with pq.ParquetFile(file, read_dictionary=["user_id", "item_id"]) as parquet:
        table = parquet.read_row_groups(range(first, end), columns=["user_id", "item_id", "timestamp"])
    return encode_part(table, item_ids)
