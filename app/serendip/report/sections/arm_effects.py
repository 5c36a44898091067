"""Algorithms as causes: how much of each one's effect runs through the mediator."""

from serendip.report.apa import ci_is, interval, number, p_value, percent, significant
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.sections.model_tables import BOOTSTRAP_P
from serendip.report.study import Blocks, Study
from serendip.report.text import italic, see, sentences
from serendip.stats.results.arms import ArmEffect, ArmEffects

_HEADER = ["Effect", "Points", "95% CI", f"In {italic('SD')}", BOOTSTRAP_P]
_INFERENCE = (
    "Intervals and tests come from a bias-corrected bootstrap, and are not adjusted for multiple tests."
)


def arm_effects(study: Study) -> Blocks:
    effects = study.analysis.get("arm_effects")
    if not effects:
        return
    mediator, outcome = study.name(effects["mediator"]), study.name(effects["outcome"])
    arms = study.in_order(effects["arms"])
    yield Heading(f"How the algorithms affect {outcome}")
    yield Paragraph(
        sentences(
            f"{see('arm-effects')} splits each algorithm’s effect on {outcome}, against "
            f"{study.arm(effects['reference'])}, into the part that runs through {mediator} and the rest.",
            *(_result(study, effects, arm) for arm in arms),
            study.too_small([effects["reference"], *arms]),
        )
    )
    rows: list[list[str]] = []
    for arm in arms:
        parts = effects["arms"][arm]
        rows += [
            [f"{study.arm(arm)} vs. {study.arm(effects['reference'])}"],
            [f"On {mediator}", *_cells(parts["on_mediator"])],
            [f"On {outcome}, in total", *_cells(parts["total"])],
            [f"On {outcome}, through {mediator}", *_cells(parts["through_mediator"])],
            [f"On {outcome}, by other routes", *_cells(parts["other_routes"])],
        ]
    model = study.analysis.get("path_model")
    note = sentences(
        f"{italic('n')} = {effects['n']:,}. {_INFERENCE} The split assumes that the path model is right, "
        f"since {mediator} itself was not assigned.",
        "It leaves out the latent variables." * bool(model and model["latent"]),
    )
    yield Table(
        "arm-effects", f"Effects of the algorithms on {outcome} through {mediator}", _HEADER, rows, note
    )


def direct_effects(study: Study) -> Blocks:
    effects = study.analysis.get("arm_effects")
    if not effects:
        return
    rows: list[list[str]] = []
    for arm in study.in_order(effects["arms"]):
        rows.append([f"{study.arm(arm)} vs. {study.arm(effects['reference'])}"])
        rows += [
            [f"On {study.name(name)}", *_cells(effect)]
            for name, effect in effects["arms"][arm]["direct"].items()
        ]
    note = f"Each effect holds constant the other predictors of that variable in the path model. {_INFERENCE}"
    yield Table("arm-direct-effects", "Direct effects of the algorithms", _HEADER, rows, note)


def _cells(effect: ArmEffect) -> list[str]:
    return [
        number(effect["estimate"]),
        interval(effect["ci"]),
        number(effect["standardized"]),
        p_value(effect["p"]),
    ]


def _result(study: Study, effects: ArmEffects, arm: str) -> str:
    parts, mediator = effects["arms"][arm], study.name(effects["mediator"])
    total, through = parts["total"], parts["through_mediator"]
    size = f"{number(total['estimate'])} points ({ci_is(total['ci'])})"
    if not significant(total["p"]):
        return f"The total effect of {study.arm(arm)}, {size}, was not significant."
    if not significant(through["p"]):
        return f"The effect of {study.arm(arm)} was {size}, with no evidence that it runs through {mediator}."
    share, bounds = parts["share"], parts["share_ci"]
    part = f"{number(through['estimate'])} points"
    if share is not None and 0 < share < 1:
        limits = ",\u00a0".join(percent(bound, 0) for bound in bounds or ())
        part = percent(share, 0) + (limits and f" (95%\u00a0CI [{limits}])")
    return f"The effect of {study.arm(arm)} was {size}, of which {part} ran through {mediator}."
