"""Studies on the small generated shop."""

from serendip.accounts.actor import OPERATOR
from serendip.datasets.dataset import list_datasets
from serendip.jobs.running import run_now
from serendip.studies import readiness
from serendip.studies.drafts import create_study
from serendip.studies.lifecycle import launch
from tests.support.shop import small_dataset


def draft_study(site, design=None, slug="study", *, actor=OPERATOR, simulated=False):
    """On the dataset `shop`, which is imported for `actor` unless they have it."""
    if "shop" not in [dataset.name for dataset in list_datasets(site, actor)]:
        small_dataset(site, actor=actor)
    return create_study(site, actor, slug, "shop", design, simulated=simulated)


def open_study(site, design=None, slug="study", *, actor=OPERATOR, simulated=False):
    study = draft_study(site, design, slug, actor=actor, simulated=simulated)
    if readiness.obstacles(site, study):
        run_now(site, readiness.request_check(site, actor, study), readiness.HANDLERS)
    return launch(site, actor, study)
