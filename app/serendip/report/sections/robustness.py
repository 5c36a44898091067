"""Whether the conclusions hold on other rows: with or without the outliers."""

from serendip.report.apa import bounded, p_value
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.sections.comparison import rank_table
from serendip.report.sections.model_tables import paths_table
from serendip.report.study import Blocks, Study
from serendip.report.text import counted, italic, see, sentences, spelt
from serendip.stats.results.arms import Change, Robustness


def robustness(study: Study) -> Blocks:
    sensitivity = study.analysis.get("sensitivity")
    if not sensitivity or not _has_outliers(study):
        return
    rows = sensitivity["alternative"].replace("_", " the ")
    yield Heading("Sensitivity to outliers")
    yield Paragraph(
        sentences(
            f"The analysis was repeated {rows} ({italic('N')} = {sensitivity['n']:,}), and "
            f"{changes(sensitivity)}" + (f" ({see('outlier-changes')})." if sensitivity["changed"] else "."),
            f"The largest change in a standardised path was {bounded(sensitivity['largest_shift'], 3)}."
            * bool(sensitivity["paths"]),
        )
    )


def details(study: Study) -> Blocks:
    if not _has_outliers(study):
        return
    sensitivity, without = study.analysis.get("sensitivity"), study.analysis.get("without_outliers")
    kept = not sensitivity or sensitivity["alternative"] == "without_outliers"
    if kept and without and (model := without.get("path_model")) and model["paths"]:
        note = f"This leaves out {counted(without['removed'], 'outlier')}."
        yield paths_table(study, "paths-without-outliers", "The path model without the outliers", model, note)
    if not sensitivity:
        return
    rows = sensitivity["alternative"].replace("_", " the ")
    if not kept and sensitivity["paths"]:
        paths = [
            [study.path(key), bounded(values["main"], 3), bounded(values["alternative"], 3)]
            for key, values in sensitivity["paths"].items()
        ]
        header = ["Path", "Main analysis", "With the outliers"]
        yield Table("paths-with-outliers", "Standardised paths with the outliers", header, paths)
    yield from alternative_tables(study, "outlier", rows, sensitivity)


def changes(check: Robustness) -> str:
    changed = len(check["changed"])
    whose = "their" if changed > 1 else "its"
    return f"{spelt(changed)} of the {counted(check['checked'], 'test')} changed {whose} verdict"


def alternative_tables(study: Study, key: str, rows: str, check: Robustness) -> Blocks:
    """`rows` says which responses the tests were repeated on, such as "without the outliers"."""
    if check["changed"]:
        yield Table(
            f"{key}-changes",
            f"Tests whose verdict changes {rows}",
            ["Test", f"{italic('p')} in the main analysis", f"{italic('p')} {rows}"],
            [
                [_named(study, test), p_value(test["p_main"]), p_value(test["p_alternative"])]
                for test in check["changed"]
            ],
            f"Tests of pairs have the {study.correction} correction."
            * any(test["kind"] == "pair" for test in check["changed"]),
        )
    if tests := check.get("comparison"):
        yield rank_table(study, f"{key}-comparison", f"Comparison of the algorithms {rows}", tests)


def _has_outliers(study: Study) -> bool:
    return "outliers" in study.analysis and study.analysis["outliers"]["flagged"] > 0


def _named(study: Study, change: Change) -> str:
    variable, _, pair = change["name"].partition(": ")
    if change["kind"] == "pair":
        return f"{study.label(variable)}: {' vs. '.join(map(study.arm, pair.split(' vs ')))}"
    if change["kind"] == "comparison":
        return f"{study.label(variable)}: all algorithms"
    return study.path(change["name"])
