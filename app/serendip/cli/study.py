"""Commands for the life of a study."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from serendip.cli.console import progress_bar, say
from serendip.cli.naming import Slug, open_study

if TYPE_CHECKING:
    from serendip.design.study import StudyDesign

commands = typer.Typer()
group = typer.Typer(no_args_is_help=True)
commands.add_typer(group, name="study", help="Create, check, launch, pause and close studies.")

DesignFile = Annotated[
    Path | None, typer.Option("--design", exists=True, dir_okay=False, help="A design file.")
]


@group.command("create")
def create(
    slug: Slug, dataset: Annotated[str, typer.Option(help="An imported dataset.")], design: DesignFile = None
) -> None:
    """Create a draft. Without --design it is the study of Chen et al. (2019)."""
    from serendip.accounts.actor import OPERATOR
    from serendip.infra.site import open_site
    from serendip.studies.drafts import create_study

    create_study(open_site(), OPERATOR, slug, dataset, _read(design))
    say(f"Created the draft {slug}. Next: serendip study check {slug}")


@group.command("list")
def list_all() -> None:
    """Print each study's name, state and title."""
    from serendip.accounts.actor import OPERATOR
    from serendip.infra.site import open_site
    from serendip.studies.access import list_studies

    for study in list_studies(open_site(), OPERATOR):
        print(
            study.slug, study.state + (", simulated" if study.simulated else ""), study.design.title, sep="\t"
        )


@group.command("design")
def show_design(slug: Slug, design: DesignFile = None) -> None:
    """Print the design as TOML or, with --design, replace that of a draft."""
    from serendip.accounts.actor import OPERATOR
    from serendip.design.document import design_to_toml
    from serendip.studies.drafts import save_design

    site, study = open_study(slug)
    if replacement := _read(design):
        save_design(site, OPERATOR, study, replacement)
    else:
        typer.echo(design_to_toml(study.design).encode(), nl=False)


@group.command("check")
def check(slug: Slug) -> None:
    """Build the model if need be, and print how the arms behave and the sample size needed."""
    from serendip.accounts.actor import OPERATOR
    from serendip.jobs.running import run_now
    from serendip.studies.readiness import HANDLERS, request_check

    site, study = open_study(slug)
    with progress_bar() as progress:
        result = run_now(site, request_check(site, OPERATOR, study), HANDLERS, progress)
    arms, label = result["arms"], study.design.arm_label
    print(f"Every arm can serve {arms['eligible']:.0%} of {arms['users']} sampled users.")
    for arm in arms["arms"]:
        print(f"{label(arm['name'])}: serves {arm['coverage']:.0%}, {arm['distinct_items']} different items")
    for pair in arms["agreement"]:
        if pair["share"] is not None:
            print(f"{' and '.join(map(label, pair['arms']))} agree for {pair['share']:.0%}")
    for size in result["sample_size"]:
        print(f"{size['needed']:,} usable responses give 80% power for {size['description']}")
    for warning in arms["warnings"]:
        say(f"Warning: {warning}")


@group.command("launch")
def launch(
    slug: Slug, target: Annotated[int | None, typer.Option(min=1, max=10**8, help="Responses wanted.")] = None
) -> None:
    """Freeze the design, open the study and print its link."""
    from serendip.accounts.actor import OPERATOR
    from serendip.studies import lifecycle

    site, study = open_study(slug)
    if target:
        schedule = study.schedule.model_copy(update={"target_size": target})
        study = lifecycle.set_schedule(site, OPERATOR, study, schedule)
    study = lifecycle.launch(site, OPERATOR, study)
    say(f"The study is {study.state}. Its plan has the SHA-256 {study.plan_hash}.")
    print(site.link(study.path))


@group.command("plan")
def plan(slug: Slug) -> None:
    """Print the plan that was frozen at launch, for a preregistration."""
    from serendip.studies.plan import frozen_plan

    # As bytes, or its hash would vary by system.
    typer.echo(frozen_plan(*open_study(slug)).encode(), nl=False)


@group.command("pause")
def pause(slug: Slug) -> None:
    """Let nobody new start for now."""
    _move(slug, "pause")


@group.command("resume")
def resume(slug: Slug) -> None:
    """Open a paused or closed study again."""
    _move(slug, "resume")


@group.command("close")
def close(slug: Slug) -> None:
    """End recruitment. Whoever has started may finish."""
    _move(slug, "close")


def _move(slug: str, step: str) -> None:
    from serendip.accounts.actor import OPERATOR
    from serendip.studies import lifecycle

    site, study = open_study(slug)
    say(f"The study is {getattr(lifecycle, step)(site, OPERATOR, study).state}.")


def _read(design: Path | None) -> "StudyDesign | None":
    from serendip.design.document import read_design

    return read_design(design) if design else None
