"""This study beside Chen et al. (2019)."""

from serendip.report.apa import bounded, interval
from serendip.report.document import Figure, Heading, Paragraph, Table
from serendip.report.figures.forest import Estimate, forest_plot
from serendip.report.sections.findings import outcomes
from serendip.report.study import Blocks, Study
from serendip.report.text import italic, listing, out_of, see, sentences
from serendip.stats.results.models import Replicated, Replication

_VERDICTS = (
    "Replicated = significant by the normal-theory test, with the published sign; In CI = the published "
    "value lies within the interval."
)
_OTHER_EQUATION = (
    "† This outcome has different predictors in the two models, so the values are not strictly comparable."
)


def replication(study: Study) -> Blocks:
    found = study.analysis.get("replication")
    if not found or not found["paths"]:
        return
    paths = found["paths"]
    missed = [key for key, path in paths.items() if not path["replicated"]]
    farthest = max(paths, key=lambda key: abs(paths[key]["value"] - paths[key]["paper"]))
    yield Heading("Comparison with Chen et al. (2019)")
    yield Paragraph(
        sentences(
            f"As {see('replication')} shows, {out_of(len(paths) - len(missed), len(paths), 'path')} in "
            "common replicated, in the sense of being significant with the published sign.",
            f"The others were {listing(map(study.arrow, missed))}." if 1 < len(missed) <= 5 else "",
            f"The exception was {study.arrow(missed[0])}." if len(missed) == 1 < len(paths) else "",
            f"The largest gap was in {study.arrow(farthest)} ({bounded(paths[farthest]['value'])} here, "
            f"{bounded(paths[farthest]['paper'])} published).",
            "The published values have sampling error of their own, so one that lies outside an interval "
            "here need not differ significantly.",
        )
    )
    groups = [
        (heading, [Estimate(label, row["value"], row["ci"], row["paper"]) for label, row in rows])
        for heading, rows in _grouped(study, found).items()
    ]
    title = "Standardised coefficients in this study and in Chen et al. (2019)"
    paper = f"Chen et al. ({italic('N')} = {found['paper_n']:,})"
    note = sentences(f"{see('replication-table')} gives the values.", _dagger_note(found))
    yield Figure("replication", title, forest_plot(groups, paper, title, study.facts.simulated), note)


def details(study: Study) -> Blocks:
    found = study.analysis.get("replication")
    if not found or not found["paths"]:
        return
    rows: list[list[str]] = []
    for heading, group in _grouped(study, found).items():
        rows += [[heading], *([label, *_cells(row)] for label, row in group)]
    explained = outcomes(study.analysis["path_model"])  # a factor’s indicator has an R² too
    if shares := {name: r2 for name, r2 in found["r2"].items() if name in explained}:
        rows.append(["Variance explained (R²)"])
        rows += [
            [study.label(name), bounded(r2["paper"]), bounded(r2["value"]), "", "", ""]
            for name, r2 in shares.items()
        ]
    yield Table(
        "replication-table",
        "Standardised coefficients beside those of Chen et al. (2019)",
        ["Outcome and predictor", "Published", "This study", "95% CI", "Replicated", "In CI"],
        rows,
        sentences(_VERDICTS, _dagger_note(found)),
    )


def _grouped(study: Study, found: Replication) -> dict[str, list[tuple[str, Replicated]]]:
    groups: dict[str, list[tuple[str, Replicated]]] = {}
    for key, row in found["paths"].items():
        cause, effect = key.split(" -> ")
        groups.setdefault(study.label(effect) + " †" * (not row["same_equation"]), []).append(
            (study.label(cause), row)
        )
    if found["interactions"]:
        terms = [(study.path(key.partition(" x ")[2]), row) for key, row in found["interactions"].items()]
        groups[f"Interactions with {study.moderator}"] = terms
    return groups


def _dagger_note(found: Replication) -> str:
    return "" if all(row["same_equation"] for row in found["paths"].values()) else _OTHER_EQUATION


def _cells(row: Replicated) -> list[str]:
    verdicts = ["Yes" if verdict else "No" for verdict in (row["replicated"], row["paper_in_ci"])]
    return [bounded(row["paper"], 3), bounded(row["value"], 3), interval(row["ci"], 3, unit=True), *verdicts]
