"""A study's arms, joined to a model, to its dataset's files and to the hosts that the operator allows."""

from typing import TYPE_CHECKING

from serendip.datasets.models import load_model, open_model
from serendip.datasets.precomputed import list_precomputed, load_precomputed, precomputed_folder
from serendip.design.arms import Arm
from serendip.design.study import StudyDesign
from serendip.errors import SerendipError
from serendip.infra.site import Site
from serendip.progress import Progress, silent
from serendip.recommenders.plugins import installed_plugins

if TYPE_CHECKING:
    from serendip.recommenders.lineup import Lineup, Sources


def arm_obstacles(site: Site, dataset_id: int, design: StudyDesign) -> list[str]:
    """Why arms cannot work here, a sentence each. It needs no model."""
    files = {file.name for file in list_precomputed(site, dataset_id)}
    found = ((arm.name, _obstacle(site, arm, files)) for arm in design.arms)
    return [f"The arm '{name}' is not ready. {obstacle}" for name, obstacle in found if obstacle]


def _obstacle(site: Site, arm: Arm, files: set[str]) -> str | None:
    if arm.algorithm == "file" and arm.file not in files:
        return f"Add precomputed recommendations called '{arm.file}' to the dataset."
    if arm.algorithm == "plugin" and arm.plugin not in installed_plugins():
        return f"The plug-in '{arm.plugin}' is not installed."
    if arm.algorithm == "http":
        from serendip.recommenders.arms.http import allowed_url

        try:
            allowed_url(arm.url or "", site.settings.recommender_hosts)
        except SerendipError as error:
            return f"{error} It belongs in SERENDIP_RECOMMENDER_HOSTS."
    return None


def open_lineup(site: Site, model_id: int, design: StudyDesign) -> "Lineup":
    """For serving. An arm that is broken fails only when it is asked."""
    from serendip.recommenders.lineup import Lineup

    model, length = open_model(site, model_id), design.presentation.list_length
    return Lineup(model, design.arms, length, sources=_sources(site, load_model(site, model_id).dataset_id))


def prepare_lineup(site: Site, model_id: int, design: StudyDesign, progress: Progress = silent) -> "Lineup":
    """For jobs: it trains plug-ins, and refuses an arm that cannot work."""
    from serendip.recommenders.lineup import prepare_arms

    dataset_id = load_model(site, model_id).dataset_id
    if obstacles := arm_obstacles(site, dataset_id, design):
        raise SerendipError(" ".join(obstacles))
    prepare_arms(open_model(site, model_id), design.arms, _sources(site, dataset_id), progress)
    return open_lineup(site, model_id, design)


def _sources(site: Site, dataset_id: int) -> "Sources":
    from serendip.recommenders.lineup import Sources

    return Sources(
        precomputed=lambda name: precomputed_folder(
            site, dataset_id, load_precomputed(site, dataset_id, name)
        ),
        allowed_hosts=site.settings.recommender_hosts,
    )
