"""The arms, how people are allocated to them, and the settings of the shared model."""

import json
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.datasets.dataset import load_dataset
from serendip.datasets.precomputed import list_precomputed
from serendip.design.arms import ALGORITHM_LABELS, Allocation, Arm, ModelSettings
from serendip.design.document import revise
from serendip.design.editing import name_from, named, put_arm
from serendip.design.study import StudyDesign
from serendip.recommenders.plugins import installed_plugins
from serendip.web.admin.deps import StudyToView
from serendip.web.admin.editor.saving import PREFIX, EditDep, render_editor
from serendip.web.admin.forms import FormError, checked, filled, lines, text
from serendip.web.common import SiteDep

router = APIRouter(prefix=f"{PREFIX}/arms")

_DESCRIPTIONS = {
    "hot": "The most clicked item that is new to the person.",
    "rel_cf": "What people with similar clicks chose.",
    "nov_cf": "Similar items, from categories new to the person.",
    "ser_cf": "Unexpected items that suit the latest clicks.",
    "random": "Any item, as a baseline.",
    "adaptive": "From relevant to serendipitous with curiosity, which is then asked first.",
    "plugin": "Your own Python class, installed on the server.",
    "file": "Recommendations that you computed elsewhere.",
    "http": "Your own service, asked for each person.",
}
_ALGORITHMS = [(name, label, _DESCRIPTIONS[name]) for name, label in ALGORITHM_LABELS.items()]
_OWN_FIELDS = {"plugin": ("plugin",), "file": ("file",), "http": ("url", "timeout_seconds")}


@router.get("")
def arms_page(request: Request, study: StudyToView) -> Response:
    return render_editor(request, study, "arms", labels=ALGORITHM_LABELS, descriptions=_DESCRIPTIONS)


@router.post("")
def save_allocation(edit: EditDep) -> Response:
    return edit.save(_with_allocation, lambda: arms_page(edit.request, edit.study), "/arms")


@router.get("/edit")
def arm_page(request: Request, site: SiteDep, study: StudyToView, name: str | None = None) -> Response:
    arm = named(study.design.arms, name, "arm") if name else None
    return render_editor(
        request,
        study,
        "arm",
        arm=arm,
        algorithms=_ALGORITHMS,
        options="\n".join(
            f"{key} = {_written(value)}" for key, value in (arm.options if arm else {}).items()
        ),
        plugins=installed_plugins(),
        files=[file.name for file in list_precomputed(site, study.dataset_id)],
        dataset=load_dataset(site, study.dataset_id),
        hosts=site.settings.recommender_hosts,
    )


@router.post("/edit")
def save_arm(edit: EditDep, name: str | None = None) -> Response:
    return edit.save(
        lambda form, design: _with_arm(form, design, name or None),
        lambda: arm_page(edit.request, edit.site, edit.study, name),
        "/arms",
    )


def _with_allocation(form: FormData, design: StudyDesign) -> StudyDesign:
    refill = ["refill_after_minutes"] if text(form, "method") == "blocks" else []
    settings = filled(form, "alpha_per_day", "neighbours", "min_clickers", "co_clickers", "seed")
    if settings.get("co_clickers") == "sampled":
        size = text(form, "sample_size")
        if not (size.isdecimal() and len(size) < 10 and int(size) > 0):
            raise FormError({"sample_size": "Enter a whole number above 0."})
        settings["co_clickers"] = int(size)
    return revise(
        design,
        allocation=checked(form, Allocation, filled(form, "method", *refill)),
        recommender=checked(form, ModelSettings, settings),
    )


def _with_arm(form: FormData, design: StudyDesign, replacing: str | None) -> StudyDesign:
    algorithm = text(form, "algorithm")
    own = _OWN_FIELDS.get(algorithm, ())
    values = filled(form, "name", "algorithm", "label", "weight", *own)
    if own and own[0] not in values:
        raise FormError({own[0]: "This kind of arm needs it."})
    if algorithm == "plugin":
        values["options"] = _options(form)
    taken = {arm.name for arm in design.arms if arm.name != replacing}
    if replacing and values.get("name") == named(design.arms, replacing, "arm").algorithm != algorithm:
        del values["name"]  # it was named after an algorithm that it no longer runs
    # Reports label an arm by its name, so one that is named after an algorithm must run that one.
    taken |= ALGORITHM_LABELS.keys() - {algorithm}
    if values.get("name") in taken:
        raise FormError({"name": "Another arm or algorithm has this name."})
    source = (text(form, "label") or algorithm) if own else algorithm
    values.setdefault("name", name_from(source, taken, "arm"))
    return put_arm(design, checked(form, Arm, values), replacing)


def _options(form: FormData) -> dict[str, Any]:
    settings = [line.partition("=") for line in lines(form, "options")]
    if not all(equals for _, equals, _ in settings):
        raise FormError({"options": "Write one setting a line, such as factors = 64."})
    return {key.strip(): _typed(value.strip()) for key, _, value in settings}


def _typed(written: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(written.lower() if written in ("True", "False") else written)
    return written


def _written(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
