"""Creates what the demo lacks. Each step can be cut off and repeated, and none touches anyone's own work."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from serendip.accounts.actor import OPERATOR
from serendip.datasets.arms import open_lineup
from serendip.datasets.dataset import Dataset, own_namesake
from serendip.datasets.models import ensure_model
from serendip.datasets.usage import is_launched
from serendip.demo import DATASET, FIELDWORK, GENERATED, OPEN_STUDY, PARTICIPANTS, SIMULATED_STUDY
from serendip.demo.catalog import products
from serendip.design.arms import ModelSettings
from serendip.design.paper import paper_design
from serendip.errors import ConflictError, NotFoundError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.tally import read_tally
from serendip.progress import Progress, portion, silent
from serendip.studies.drafts import create_study
from serendip.studies.lifecycle import close, launch
from serendip.studies.study import Study, load_study

_TITLES = {OPEN_STUDY: "Serendip demo shop", SIMULATED_STUDY: "Serendipity and satisfaction (simulated)"}
_LOCK_SECONDS = 600


def create_demo(site: Site, progress: Progress = silent) -> None:
    # SQLite's file lock works on every system and ends with its process, however that ends.
    with closing(sqlite3.connect(site.folder("scratch") / "demo.lock", timeout=_LOCK_SECONDS)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        dataset = own_namesake(site, OPERATOR, DATASET)
        _refuse_to_replace(site, dataset)
        dataset = dataset or _create_shop(site, progress)
        with ThreadPoolExecutor(1) as pool:  # drawing goes on while the kernels compile
            drawing = pool.submit(_draw_pictures, site, dataset)
            ensure_model(site, dataset.id, ModelSettings(), portion(progress, 0.1, 0.6))
            drawing.result()
        _launched(site, OPEN_STUDY)
        _simulate(site, _launched(site, SIMULATED_STUDY), progress)


def _existing(site: Site, slug: str) -> Study | None:
    with suppress(NotFoundError):
        return load_study(site, slug)
    return None


def _refuse_to_replace(site: Site, dataset: Dataset | None) -> None:
    taken = [f"a dataset '{DATASET}'"] if dataset and GENERATED not in dataset.contents.remarks else []
    for slug, title in _TITLES.items():
        if study := _existing(site, slug):
            edited = study.state == "draft" and study.design != paper_design(title)
            found = (study.dataset_id, study.design.title, study.simulated)
            if edited or found != (dataset and dataset.id, title, slug == SIMULATED_STUDY):
                taken.append(f"a study '{slug}'")
    if taken:
        raise ConflictError(
            f"This installation has {' and '.join(taken)} of its own, so the demo was not created. "
            "Set SERENDIP_DATA_DIR to a new folder, and leave SERENDIP_DATABASE_URL unset."
        )


def _create_shop(site: Site, progress: Progress) -> Dataset:
    from serendip.datasets.importing import store_shop
    from serendip.demo.shop import generate_shop

    progress(0, "Generating a shop")
    return store_shop(site, OPERATOR, DATASET, generate_shop(products(), now() - FIELDWORK))


def _draw_pictures(site: Site, dataset: Dataset) -> None:
    if dataset.pictures or is_launched(site, dataset.id):
        return
    from serendip.datasets.pictures import attach_pictures, store_picture
    from serendip.demo.drawing import draw

    pictures = {product.item_id: store_picture(site, dataset, draw(product)) for product in products()}
    attach_pictures(site, OPERATOR, dataset, pictures)


def _launched(site: Site, slug: str) -> Study:
    simulated = slug == SIMULATED_STUDY
    study = _existing(site, slug) or create_study(
        site, OPERATOR, slug, DATASET, paper_design(_TITLES[slug]), simulated=simulated
    )
    return launch(site, OPERATOR, study, now() - FIELDWORK if simulated else None)


def _simulate(site: Site, study: Study, progress: Progress) -> None:
    with site.db.read() as connection:
        tally = read_tally(connection, study.id)
    stored = tally.started + tally.withdrawn
    if stored >= PARTICIPANTS or study.model_id is None or study.launched_at is None:
        return
    from serendip.demo.responses import simulated_responses
    from serendip.participation.simulated import store_simulated
    from serendip.results.summarising import refresh_summary

    progress(0.6, "Simulating participants")
    close(site, OPERATOR, study)
    lineup = open_lineup(site, study.model_id, study.design)
    names = {product.item_id: product.name for product in products()}
    store_simulated(site, study, simulated_responses(study.design, lineup, names, study.launched_at)[stored:])
    refresh_summary(site, study.id)
