"""The appendix on the path model: its syntax, its rivals and its diagnostics."""

from serendip.report.apa import bounded, number
from serendip.report.document import Code, Paragraph, Table
from serendip.report.sections.descriptives import correlation_table
from serendip.report.sections.model_tables import (
    EFFECT_HEADER,
    effect_cells,
    fit_table,
    intervals_note,
    paths_table,
)
from serendip.report.study import Blocks, Study
from serendip.report.text import italic
from serendip.stats.results.models import Fit, MainModel


def details(study: Study) -> Blocks:
    model = study.analysis.get("path_model")
    if model:
        yield Paragraph("The model, in the syntax of lavaan:")
        yield Code(model["syntax"])
    if fits := _fits(study):
        yield fit_table("model-fit", "Fit of the models", fits)
    yield from correlation_table(study)
    if model:
        yield from _collinearity(study, model)
        yield from _covariances(study, model)
    if (planned := study.analysis.get("hypothesised_model")) and planned["paths"]:
        yield paths_table(study, "hypothesised-paths", "Coefficients of the hypothesised model", planned)


def _fits(study: Study) -> dict[str, Fit]:
    analysis = study.analysis
    without = analysis.get("without_outliers")
    differs = without and without["removed"] and not analysis["outliers"]["dropped"]
    models = {
        "Main": analysis.get("path_model"),
        "Hypothesised": analysis.get("hypothesised_model"),
        "Without outliers": without.get("path_model") if without and differs else None,
        "With interactions": analysis.get("moderation"),
        "Trimmed (exploratory)": analysis.get("trimmed_model"),
    }
    return {name: model["fit"] for name, model in models.items() if model and "fit" in model}


def _collinearity(study: Study, model: MainModel) -> Blocks:
    rows: list[list[str]] = []
    for outcome, factors in model["vif"].items():
        rows.append([study.label(outcome)])
        rows += [
            [study.label(cause), bounded(model["tolerance"][outcome][cause]), number(vif)]
            for cause, vif in factors.items()
        ]
    if any(model["vif"].values()):
        note = "VIF is the variance inflation factor, and tolerance its reciprocal."
        yield Table(
            "collinearity",
            "Collinearity of the predictors",
            ["Outcome and predictor", "Tolerance", "VIF"],
            rows,
            note,
        )


def _covariances(study: Study, model: MainModel) -> Blocks:
    pairs = {tuple(key.split(" ~~ ")): effect for key, effect in model["covariances"].items()}
    rows = [
        [f"{study.label(first)} with {study.name(second)}", *effect_cells(effect)]
        for (first, second), effect in pairs.items()
        if first != second
    ]
    if rows:
        note = f"Where a variable has predictors, the value is that of its residual. {intervals_note(model)}"
        header = ["Variables", "Estimate", *EFFECT_HEADER[1:3], italic("r"), *EFFECT_HEADER[4:]]
        spanners = [("", 1), ("Covariance", 3), ("Correlation", 2), ("", 1)]
        yield Table("covariances", "Covariances in the path model", header, rows, note, spanners)
