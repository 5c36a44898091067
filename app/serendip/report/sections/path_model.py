"""The main path model: its fit, its diagram and its coefficients."""

from collections.abc import Iterator

from serendip.design.model_syntax import parse_model
from serendip.report.apa import bounded, number, p_value, percent, significant
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.sections.diagrams import drawn_paths, main_diagram
from serendip.report.sections.findings import outcomes
from serendip.report.sections.model_tables import (
    BOOTSTRAP_P,
    EFFECT_HEADER,
    FIT_STANDARDS,
    effect_cells,
    fit_statistics,
    intervals_note,
    loadings_table,
    misfit,
    paths_table,
)
from serendip.report.study import Blocks, Study
from serendip.report.text import counted, listing, out_of, see, sentences, was
from serendip.stats.results.models import MainModel


def path_model(study: Study) -> Blocks:
    model = study.analysis.get("path_model")
    if not model:
        return
    yield Heading("Path model")
    yield Paragraph(sentences(*_fit(study, model)))
    if model["paths"]:
        yield Paragraph(sentences(*_paths(study, model)))
        yield paths_table(study, "paths", "Coefficients of the path model", model)
    yield from main_diagram(study, model)
    if model["loadings"]:
        yield Paragraph(f"{see('loadings')} shows how the latent variables were measured.")
        yield loadings_table(study, "loadings", "Loadings of the latent variables", model)
    if model["defined"]:
        yield Paragraph(f"{see('defined')} gives the effects that the model defines from its parameters.")
        yield _defined(model)


def _defined(model: MainModel) -> Table:
    """Products of paths are skewed, so they are tested by the bootstrap where there is one."""
    formulas = {each.name: each.expression for each in parse_model(model["syntax"]).definitions}
    rows = [
        [
            f"{name} := {formulas[name]}",
            *effect_cells(effect)[:-1],
            p_value(effect.get("p_bootstrap", effect["p"])),
        ]
        for name, effect in model["defined"].items()
    ]
    test = BOOTSTRAP_P if "bootstrap" in model else EFFECT_HEADER[-1]
    header = ["Definition", "Estimate", *EFFECT_HEADER[1:3], "Estimate", EFFECT_HEADER[4], test]
    spanners = [("", 1), ("Unstandardised", 3), ("Standardised", 2), ("", 1)]
    return Table("defined", "Defined effects", header, rows, intervals_note(model), spanners)


def _fit(study: Study, model: MainModel) -> Iterator[str]:
    fit = model["fit"]
    if not fit["df"]:
        yield (
            "The model is saturated: it has no degrees of freedom, so it fits by construction and cannot "
            "be tested."
        )
    else:
        verdict = "did not meet all of" if misfit(fit) else "met"
        yield (
            f"The model {verdict} the conventional standards of fit ({FIT_STANDARDS}): {fit_statistics(fit)}."
        )
        if significant(fit["p"]):
            yield "The χ² test rejects an exact fit."
    if planned := study.analysis.get("hypothesised_model"):
        theirs = planned["fit"]
        yield (
            f"The hypothesised model, with {counted(len(planned['paths']), 'path')}, had a CFI of "
            f"{bounded(theirs['cfi'], 3)} and an RMSEA of {bounded(theirs['rmsea'], 3)} ({see('model-fit')})."
        )


def _paths(study: Study, model: MainModel) -> Iterator[str]:
    tested = {key: path for key, path in model["paths"].items() if path["p"] is not None}
    real = sum(significant(path["p"]) for path in tested.values())
    where = listing([see("paths")] + [see("path-diagram")] * bool(drawn_paths(model)))
    yield (
        f"As {where} {'show' if drawn_paths(model) else 'shows'}, {out_of(real, len(tested), 'path')} "
        f"{was(real)} significant."
    )
    known = [name for name in outcomes(model) if name in model["r2"]]
    if shares := [f"{percent(model['r2'][name], 0)} in {study.name(name)}" for name in known]:
        yield f"The share of variance explained was {listing(shares)}."
    if factors := [vif for equation in model["vif"].values() for vif in equation.values()]:
        yield f"The largest variance inflation factor was {number(max(factors))} ({see('collinearity')})."
