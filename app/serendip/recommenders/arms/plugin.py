"""The researcher's own Python class, trained once and kept with the model."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from itertools import islice
from pathlib import Path

from serendip.design.arms import Arm
from serendip.recommenders.arms.base import ArmError, Ranked, Recommender, Request
from serendip.recommenders.arms.outside import Deadline, checked, person_of
from serendip.recommenders.lists import owners
from serendip.recommenders.model import History, Model
from serendip.recommenders.plugins import GROUP, Plugin, TrainingData, installed_plugins
from serendip.recommenders.storage import appearing_whole


class PluginArm(Recommender):
    def __init__(self, model: Model, arm: Arm) -> None:
        super().__init__(model)
        self._deadline = Deadline(arm.timeout_seconds)
        self._plugin, folder = _create(arm), train(model, arm)
        with _blaming(arm, "load"):
            self._plugin.load(folder)

    def rank(self, request: Request) -> Ranked:
        person = person_of(self.model, request)

        def ask() -> list[str]:
            reply = self._plugin.recommend(person, request.length)
            if isinstance(reply, str):
                raise ArmError("bad_reply", "The plug-in must return a list of item ids, not one id.")
            return list(islice(reply, request.length))

        return checked(self.model, request, self._deadline.call(ask))

    def can_serve(self, history: History, length: int) -> bool:
        """A fault must not quietly keep people out of the study. It is recorded when they get this arm."""
        try:
            return super().can_serve(history, length)
        except ArmError:
            return True


def train(model: Model, arm: Arm) -> Path:
    """The folder of what the plug-in has learnt, trained now unless it is there."""
    if model.folder is None:
        raise ArmError("unavailable", "A plug-in needs a model that is stored in a folder.")
    name = hashlib.sha256(json.dumps([arm.plugin, arm.options], sort_keys=True).encode()).hexdigest()[:16]
    folder = model.folder / "plugins" / name
    if not folder.exists():
        plugin = _create(arm)
        with _blaming(arm, "train"), appearing_whole(folder) as scratch:
            (scratch / "arm.json").write_text(arm.model_dump_json(include={"plugin", "options"}), "utf-8")
            plugin.train(_training_data(model), scratch)
    return folder


def _create(arm: Arm) -> Plugin:
    entry = next(iter(entry_points(group=GROUP, name=arm.plugin or "")), None)
    if entry is None:
        known = ", ".join(installed_plugins()) or "none"
        raise ArmError("unavailable", f"The plug-in '{arm.plugin}' is not installed (installed: {known}).")
    with _blaming(arm, "start"):
        plugin: Plugin = entry.load()(**arm.options)
    return plugin


@contextmanager
def _blaming(arm: Arm, verb: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        raise ArmError("unavailable", f"The plug-in '{arm.plugin}' failed to {verb}: {cause}") from error


def _training_data(model: Model) -> TrainingData:
    return TrainingData(
        user_ids=list(model.users),
        item_ids=list(model.items),
        users=owners(model.log.user_start),
        items=model.log.user_items,
        times=model.log.user_times.astype("int64").view("datetime64[us]"),
        categories=model.log.category,
        candidates=model.is_candidate,
        seed=model.settings.seed,
    )
