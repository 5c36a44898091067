"""Multi-group tests: whether the paths are the same in each group."""

from collections.abc import Iterator

from serendip.report.apa import bounded, chi_square, count, equals, interval, number, p_value, significant
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.sections.comparison_details import HOLM
from serendip.report.sections.diagrams import group_diagram
from serendip.report.sections.findings import outcomes
from serendip.report.sections.model_tables import fit_table
from serendip.report.study import Blocks, Study
from serendip.report.text import italic, listing, see, sentences
from serendip.stats.results.models import MultiGroup


def group_differences(study: Study) -> Blocks:
    tests = study.analysis.get("multi_group")
    if not tests:
        return
    yield Heading("Differences between groups")
    moderator = tests.get(study.plan.moderator or "")
    diagrams = list(group_diagram(study, moderator)) if moderator else []
    yield Paragraph(
        sentences(
            f"{see('multi-group')} tests whether all paths are equal across groups.",
            *_results(study, tests),
            f"{see('group-diagram')} shows them at high and low {study.moderator}." * bool(diagrams),
        )
    )
    rows = [
        [
            study.label(variable),
            "; ".join(f"{study.group(variable, group)}\u00a0({n:,})" for group, n in test["sizes"].items()),
            *(number(value) for value in (test["chi2_free"], test["chi2_equal"], test["chi2_difference"])),
            count(test["df_difference"]),
            p_value(test["p"]),
        ]
        for variable, test in tests.items()
    ]
    small = [
        f"{study.group(variable, group)} ({study.name(variable)}, {equals('n', count(n))})"
        for variable, test in tests.items()
        for group, n in test["left_out"].items()
    ]
    yield Table(
        "multi-group",
        "Multi-group tests of the path model",
        [
            "Variable",
            f"Groups ({italic('n')})",
            "Free paths",
            "Equal paths",
            "Δχ²",
            f"Δ{italic('df')}",
            italic("p"),
        ],
        rows,
        f"Left out as too small for the model: {listing(small)}." if small else "",
        [("", 2), ("χ²", 2), ("", 3)],
    )
    yield from diagrams


def details(study: Study) -> Blocks:
    tests = study.analysis.get("multi_group")
    if not tests:
        return
    yield Heading("The model in each group")
    fits = {
        f"{study.label(variable)}: {study.group(variable, group)}": model["fit"]
        for variable, test in tests.items()
        for group, model in test["groups"].items()
    }
    yield fit_table("group-fit", "Fit of the model in each group", fits)
    for variable, test in tests.items():
        if any(model["paths"] for model in test["groups"].values()):
            yield _paths_by_group(study, variable, test)


def _results(study: Study, tests: dict[str, MultiGroup]) -> Iterator[str]:
    claims = {True: "The paths differed", False: "There was no evidence that the paths differ"}
    for verdict, claim in claims.items():
        if found := [
            f"by {study.name(variable)}, "
            + chi_square(test["chi2_difference"], test["df_difference"], test["p"], "Δχ²")
            for variable, test in tests.items()
            if significant(test["p"]) == verdict
        ]:
            yield f"{claim} {(', and ' if verdict else ', or ').join(found)}."


def _paths_by_group(study: Study, variable: str, test: MultiGroup) -> Table:
    models = list(test["groups"].values())
    with_intervals = len(models) == 2
    width = 1 + with_intervals
    rows: list[list[str]] = []
    for outcome in outcomes(models[0]):
        rows.append([study.label(outcome)])
        for key, path in models[0]["paths"].items():
            if path["effect"] == outcome:
                cells = [
                    cell
                    for own in (model["paths"][key] for model in models)
                    for cell in (bounded(own["standardized"]), interval(own["standardized_ci"], unit=True))[
                        :width
                    ]
                ]
                rows.append([study.label(path["cause"]), *cells, *_difference(test, key, with_intervals)])
        explained = [cell for model in models for cell in (bounded(model["r2"].get(outcome)), "")[:width]]
        rows.append([italic("R²"), *explained, *[""] * (3 + with_intervals)])
    names = [study.group(variable, group) for group in test["groups"]]
    tests = [f"Δ{italic('b')}", "95% CI"] if with_intervals else ["χ²"]
    source = "a bias-corrected bootstrap" if "bootstrap" in models[0] else "normal theory"
    return Table(
        f"paths-by-{variable}",
        f"Paths by {study.name(variable)}",
        ["Outcome and predictor", *["β", "95% CI"][:width] * len(models), *tests, italic("p"), HOLM],
        rows,
        "The tests of single paths are exploratory. They are Wald tests on the unstandardised weights"
        + (f" ({names[0]} minus {names[1]})" if with_intervals else "")
        + ", with Holm’s correction over the paths."
        + f" The intervals of β come from {source}." * with_intervals,
        [("", 1), *((name, width) for name in names), ("Difference", 3 + with_intervals)],
    )


def _difference(test: MultiGroup, key: str, of_two: bool) -> list[str]:
    found = test["differences"].get(key)
    if not found:  # a fixed path
        return [""] * (3 + of_two)
    size = [number(found.get("difference")), interval(found.get("ci"))] if of_two else [number(found["chi2"])]
    return [*size, p_value(found["p"]), p_value(found["p_holm"])]
