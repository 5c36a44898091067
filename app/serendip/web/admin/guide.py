"""The guided path from an empty installation to a launched study."""

from dataclasses import dataclass, replace

from serendip.datasets.dataset import load_dataset
from serendip.design.starters import has_stock_consent
from serendip.infra.site import Site
from serendip.studies.readiness import latest_check
from serendip.studies.study import Study
from serendip.web.admin.filters import count


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    action: str = ""
    href: str = ""
    done: bool = False
    is_next: bool = False


def first_steps(has_dataset: bool) -> list[Step]:
    return _mark_next(
        Step(
            "Bring your data",
            "Upload a catalogue and a click log. You see a preview before anything is stored.",
            "Add a dataset",
            "/admin/datasets/new",
            done=has_dataset,
        ),
        Step(
            "Design the study",
            "Start from the published study, then choose your arms and questions.",
            "Create a study",
            "/admin/new-study" if has_dataset else "",
        ),
        Step("Check and launch", "See what each arm would recommend, then share a link or a QR code."),
    )


def next_steps(site: Site, study: Study) -> list[Step]:
    """For a draft."""
    home, design = f"/admin/studies/{study.slug}", study.design
    dataset, check = load_dataset(site, study.dataset_id), latest_check(site, study)
    is_checked = bool(check and check.result and check.result["revision"] == study.revision)
    contents = f"{count(dataset.contents.items, 'item')} and {count(dataset.contents.clicks, 'click')}"
    arms = ", ".join(design.arm_label(arm.name) for arm in design.arms)
    return _mark_next(
        Step("Bring your data", f"{dataset.name}: {contents}.", done=True),
        Step(
            "Review the arms and the questions",
            f"{arms}; {count(len(design.questions), 'question')}.",
            "Open the design",
            f"{home}/design/arms",
            done=is_checked or study.revision > 1,
        ),
        Step(
            "Make the consent text yours",
            "Say who runs the study and how to reach you.",
            "Edit consent",
            f"{home}/design/consent",
            done=not has_stock_consent(design),
        ),
        Step(
            "Run the pre-launch check",
            "Coverage, overlap between arms, and the sample size you need.",
            "Open the check",
            f"{home}/launch",
            done=is_checked,
        ),
        Step("Launch", "Freezes the design and gives you the link.", "Go to launch", f"{home}/launch#launch"),
    )


def _mark_next(*steps: Step) -> list[Step]:
    upcoming = next(step for step in steps if not step.done)
    return [replace(step, is_next=step is upcoming) for step in steps]
