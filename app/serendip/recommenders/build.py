"""From a catalogue and a click log to a model."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from serendip.design.arms import ModelSettings
from serendip.errors import SerendipError
from serendip.progress import Progress, portion, silent
from serendip.recommenders.arms.rel_cf import domain_norms
from serendip.recommenders.encoding import Catalog, Part, encode_catalog, encode_part, id_arrays
from serendip.recommenders.lists import Array, count, frozen, group_by, owners
from serendip.recommenders.log import ORDERING, first_clicks
from serendip.recommenders.model import Model, moment
from serendip.recommenders.pairs import Pairs
from serendip.recommenders.sampling import sequence_weights
from serendip.recommenders.similarity import find_neighbours
from serendip.recommenders.storage import freeze
from serendip.recommenders.workers import Threads, Workers

PAPER_ALGORITHMS = ("hot", "rel_cf", "nov_cf", "ser_cf")
_DEFAULTS = ModelSettings()


def build_model(
    catalog: pa.Table,
    clicks: pa.Table,
    folder: Path,
    settings: ModelSettings = _DEFAULTS,
    progress: Progress = silent,
    *,
    threads: int | None = None,
) -> Model:
    """Builds what every arm needs. The folder appears whole or not at all."""
    model = model_in_memory(catalog, clicks, settings, portion(progress, 0, 0.95), threads=threads)
    return save(model, folder, progress)


def model_in_memory(
    catalog: pa.Table,
    clicks: pa.Table,
    settings: ModelSettings = _DEFAULTS,
    progress: Progress = silent,
    *,
    threads: int | None = None,
    algorithms: Collection[str] = PAPER_ALGORITHMS,
) -> Model:
    """A model that is not stored, with only the parts that these algorithms need."""
    progress(0, ORDERING)
    items = encode_catalog(catalog)
    return assemble(items, encode_part(clicks, items.ids), settings, Threads(threads), progress, algorithms)


def save(model: Model, folder: Path, progress: Progress) -> Model:
    progress(0.95, "Saving the model")
    freeze(folder, model.arrays, model.record)
    progress(1, "Saving the model")
    return Model.open(folder)


def assemble(
    catalog: Catalog,
    part: Part,
    settings: ModelSettings,
    workers: Workers,
    progress: Progress,
    algorithms: Collection[str] = PAPER_ALGORITHMS,
) -> Model:
    if not len(part.clicks.items):
        raise SerendipError("The log has no clicks to build a model from.")
    log = first_clicks(part.clicks, len(part.user_ids), catalog.category, workers, portion(progress, 0, 0.05))
    item_clicks = count(part.clicks.items, len(catalog.ids))
    arrays = log._asdict() | id_arrays("user_id", part.user_ids) | id_arrays("item_id", catalog.ids)
    arrays |= {
        "domain": catalog.domain,
        "item_clicks": item_clicks,
        "most_clicked": np.argsort(-item_clicks, kind="stable").astype(np.uint32),
        "time_span": np.array([part.clicks.times.min(), part.clicks.times.max()], np.float64),
    }
    record = _describe(arrays, settings)
    needed = {*algorithms, *(("rel_cf", "ser_cf") if "adaptive" in algorithms else ())}
    if "rel_cf" in needed:
        arrays["inverse_domain_norm"] = domain_norms(log, catalog.domain)
    if needed & {"nov_cf", "ser_cf"}:
        pairs, similarity, steps = find_neighbours(
            log, settings, workers, portion(progress, 0.05, 0.45), with_steps="ser_cf" in needed
        )
        if "nov_cf" in needed:
            arrays |= _votes("nov_cf", pairs, similarity)
        if "ser_cf" in needed:
            remaining = portion(progress, 0.45, 1)
            pairs, weights, record["ser_cf"] = sequence_weights(
                log, pairs, steps, settings, workers, remaining
            )
            arrays |= _votes("ser_cf", pairs.only(np.flatnonzero(weights)), weights[weights > 0])
    return Model({name: frozen(array) for name, array in arrays.items()}, record)


def _votes(name: str, pairs: Pairs, weights: Array) -> dict[str, Array]:
    """The pairs turned round: for each item j, the items i that have j in S(i)."""
    size = len(pairs.pair_start) - 1
    start, items, weights = group_by(pairs.pair_neighbour, size, owners(pairs.pair_start), weights)
    return {f"{name}_start": start, f"{name}_items": items, f"{name}_weights": weights}


def _describe(arrays: dict[str, Array], settings: ModelSettings) -> dict[str, Any]:
    first, last = map(moment, arrays["time_span"].tolist())
    return {
        "settings": settings.model_dump(),
        "users": len(arrays["user_start"]) - 1,
        "items": len(arrays["category"]),
        "candidates": int(np.count_nonzero(np.diff(arrays["item_start"]) >= settings.min_clickers)),
        "categories": int(arrays["category"].max()) + 1,
        "domains": int(arrays["domain"].max()) + 1,
        "clicks": int(arrays["item_clicks"].sum()),
        "first_clicks": len(arrays["user_items"]),
        "first_time": first.isoformat(),
        "last_time": last.isoformat(),
    }
