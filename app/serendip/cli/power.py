"""`serendip power`: how many participants a study needs."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from serendip.cli.console import progress_bar
from serendip.errors import SerendipError
from serendip.progress import portion

if TYPE_CHECKING:
    from serendip.design.study import StudyDesign
    from serendip.stats.planning import Target

commands = typer.Typer()


@commands.command("power")
def power(
    path: Annotated[str | None, typer.Option(metavar="'CAUSE -> EFFECT'", help="A path to detect.")] = None,
    interaction: Annotated[
        str | None, typer.Option(metavar="'CAUSE -> EFFECT'", help="A path whose moderation to detect.")
    ] = None,
    arms: Annotated[
        str | None, typer.Option(metavar="VARIABLE", help="What a difference between two arms is in.")
    ] = None,
    between: Annotated[
        tuple[str, str] | None, typer.Option(metavar="ARM ARM", help="Those arms, if their weights differ.")
    ] = None,
    effect: Annotated[
        float | None,
        typer.Option(min=-2, max=2, help="Its standardised size. By default the paper's, or a small one."),
    ] = None,
    wanted: Annotated[float, typer.Option("--power", min=0.5, max=0.99, help="The power to reach.")] = 0.8,
    participants: Annotated[
        int | None, typer.Option(min=30, max=100_000, help="Give the power at this size instead.")
    ] = None,
    alpha: Annotated[float, typer.Option(min=1e-6, max=0.2, help="The two-sided level of the test.")] = 0.05,
    design_file: Annotated[
        Path | None,
        typer.Option("--design", metavar="FILE", help="A design in TOML. By default the paper's."),
    ] = None,
    replications: Annotated[int, typer.Option(min=100, max=10_000, help="Studies to simulate.")] = 1000,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find by simulation how many participants a path, an interaction or a difference between arms needs.

    With none of them named, it takes a small difference between arms, the model's weakest path and the
    planned interactions.
    """
    from serendip.design.document import design_from_toml
    from serendip.design.paper import paper_design
    from serendip.stats.power import Trial, participants_for, power_at

    if math.isnan((effect or 0) + wanted + alpha):
        raise SerendipError("--effect, --power and --alpha take numbers, not NaN.")
    design = design_from_toml(design_file.read_text("utf-8", "replace")) if design_file else paper_design()
    targets = _targets(design, path, interaction, arms, between, effect)
    trial, rows = Trial(replications, alpha, seed), []
    with progress_bar() as progress:
        for done, target in enumerate(targets):
            part = portion(progress, done / len(targets), (done + 1) / len(targets))
            if participants:
                found = power_at(design, target, participants, trial, part)
            else:
                found = participants_for(design, target, trial, wanted, part)
            rows.append((target, found))
    if as_json:
        about = [
            {"kind": t.kind, "description": t.description, "effect": t.size, **asdict(f)} for t, f in rows
        ]
        print(json.dumps(about, indent=2))
        return
    print(f"{'Responses':>9}  {'Power (95% CI)':<16}  {'Effect':>6}  To detect")
    for target, found in rows:
        chance = f"{found.power:.0%} ({found.ci[0]:.0%}-{found.ci[1]:.0%})"
        print(f"{found.participants:>9,}  {chance:<16}  {target.size:>6.3f}  {target.description}")
    print("\nThese are usable responses over all arms. Recruit more, for drop-out and screening.")


def _targets(
    design: "StudyDesign",
    path: str | None,
    interaction: str | None,
    arms: str | None,
    between: tuple[str, str] | None,
    effect: float | None,
) -> "list[Target]":
    from serendip.stats import planning

    if between and not arms:
        raise SerendipError("--between goes with --arms, which names the variable that the arms differ in.")
    targets = []
    if arms:
        targets.append(planning.arms_target(design, arms, between, effect))
    if path:
        targets.append(planning.path_target(design, *_ends(path), effect))
    if interaction:
        targets.append(planning.interaction_target(design, *_ends(interaction), effect))
    if effect is not None and len(targets) != 1:
        raise SerendipError("--effect goes with exactly one of --path, --interaction and --arms.")
    return targets or planning.usual_targets(design)


def _ends(path: str) -> tuple[str, str]:
    """Also as lavaan writes a path, and as the report names an interaction: `m x cause -> effect`."""
    ends = path.split("->") if "->" in path else path.split("~")[::-1]
    if len(ends) != 2:
        raise SerendipError(f"'{path}' is not a path. Write it in quotes, as in 'novelty -> serendipity'.")
    return ends[0].split(" x ")[-1].strip(), ends[1].strip()
