"""The unchanging side of a study that serving needs, kept ready in each process."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from serendip.datasets.arms import open_lineup
from serendip.datasets.items import Card, cards
from serendip.datasets.models import open_model
from serendip.design.study import StudyDesign
from serendip.errors import ConflictError
from serendip.infra.site import Site
from serendip.participation.steps import PICKS, step_names
from serendip.studies.study import Study, load_study

if TYPE_CHECKING:
    from serendip.recommenders.lineup import Lineup
    from serendip.recommenders.model import Model


class Survey:
    """It leaves out the study's state and schedule, which can change at any moment."""

    def __init__(self, site: Site, study: Study, model_id: int) -> None:
        self.site = site
        self.study_id = study.id
        self.slug = study.slug
        self.path = study.path
        self.dataset_id = study.dataset_id
        self.design = study.design
        self.steps = step_names(study.design)
        self.pages = {page.name: page for page in study.design.pages}
        self.stored_consents: set[str] = set()
        self._model_id = model_id
        # A draft's pictures can still change.
        self._cards: Callable[[tuple[str, ...]], list[Card]] = lru_cache(2048 if study.launched_at else 0)(
            lambda item_ids: cards(site, study.dataset_id, item_ids)
        )

    @cached_property
    def model(self) -> "Model":
        return open_model(self.site, self._model_id)

    @cached_property
    def lineup(self) -> "Lineup":
        return open_lineup(self.site, self._model_id, self.design)

    def cards(self, item_ids: Sequence[str]) -> list[Card]:
        return self._cards(tuple(item_ids))

    def step_after(self, step: str) -> str:
        return self.steps[self.steps.index(step) + 1]

    def is_past_picks(self, step: str) -> bool:
        return self.steps.index(step) > self.steps.index(PICKS)

    def progress(self, step: str, *, picked: bool) -> tuple[int, int]:
        """The step's number, and how many this person has."""
        steps = [name for name in self.steps[:-1] if name != PICKS or picked or step == PICKS]
        return steps.index(step) + 1, len(steps)


def offered_language(design: StudyDesign, *wishes: str | None) -> str:
    """The first wish that the study offers, else its first language."""
    return next((wish for wish in wishes if wish and wish in design.languages), design.languages[0])


@lru_cache(maxsize=128)
def launched_survey(site: Site, study_id: int) -> Survey:
    study = load_study(site, study_id)
    if study.model_id is None:
        raise ConflictError(f"The study '{study.slug}' has not been launched.")
    return Survey(site, study, study.model_id)
