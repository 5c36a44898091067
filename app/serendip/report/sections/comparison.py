"""The comparison of algorithms: the paper's Table 2, and the answers behind it."""

from collections.abc import Callable, Iterator, Sequence

from serendip.design.values import in_language
from serendip.report.apa import (
    bounded,
    chi_square,
    ci_is,
    count,
    equals,
    marked,
    number,
    p_value,
    significant,
    together,
)
from serendip.report.document import Figure, Heading, Paragraph, Table
from serendip.report.figures.likert import Bars, likert_chart
from serendip.report.sections.findings import focus
from serendip.report.sections.pairs import leader, oriented
from serendip.report.study import Blocks, Study
from serendip.report.text import counted, italic, listing, out_of, plain, raised, see, sentences, spelt
from serendip.stats.results.arms import Comparison, RankTest

_LEVEL = "<\u00a0.05"
_BARS_PER_FIGURE = 48
_MOST_COLUMNS = 6  # more arms than this go down the page


def comparison(study: Study) -> Blocks:
    tests = study.analysis.get("comparison")
    if tests:
        yield Heading("Comparison of the algorithms")
        yield Paragraph(
            sentences(
                f"{_overview(tests)} ({see('comparison')}).",
                *(_result(study, variable, tests[variable]) for variable in focus(study, list(tests))),
                f"{see('arm-means')} gives the means and {see('pairwise')} every pair.",
            )
        )
        yield rank_table(study, "comparison", "Comparison of the algorithms by Kruskal–Wallis tests", tests)
    if figures := list(_likert_figures(study)):
        shown = listing(see(figure.key) for figure in figures)
        yield Paragraph(f"The answers to each statement are shown in {shown}.")
        yield from figures


def rank_table(
    study: Study, key: str, title: str, tests: Comparison, label: Callable[[str], str] | None = None
) -> Table:
    """`label` names the groups, when they are not arms."""
    name = label or study.arm
    sizes = {group: summary["n"] for test in tests.values() for group, summary in test["groups"].items()}
    groups = study.in_order(sizes)
    columns = [f"{name(group)}{raised(str(place))}" for place, group in enumerate(groups, start=1)]
    superscripts = sentences(
        f"Superscripts on a mean rank give the numbers of the {'groups' if label else 'algorithms'} that it "
        f"significantly exceeds ({study.pairwise_test} tests, {equals('p', _LEVEL)} after the "
        f"{study.correction} correction).",
        "" if label else study.too_small(groups),
    )
    if len(groups) > _MOST_COLUMNS:
        rows: list[list[str]] = []
        for variable, test in tests.items():
            rows.append([f"{study.label(variable)}: {plain(_statistics(test))}"])
            rows += [
                [column, count(sizes[group]), _mean_rank(test, group, groups)]
                for column, group in zip(columns, groups, strict=True)
            ]
        return Table(key, title, ["Algorithm", italic("n"), "Mean rank"], rows, superscripts)
    rows = [
        [
            study.label(variable),
            *(_mean_rank(test, group, groups) for group in groups),
            number(test["h"]),
            p_value(test["p"]),
            bounded(test["epsilon_squared"], 3),
        ]
        for variable, test in tests.items()
    ]
    counts = listing(f"{count(sizes[group])} ({name(group)})" for group in groups)
    note = (
        f"{superscripts} {italic('H')} has {counted(len(groups) - 1, 'degree')} of freedom. {italic('n')} = "
        f"{counts}."
    )
    header = ["Perception", *columns, italic("H"), italic("p"), "ε²"]
    return Table(key, title, header, rows, note, [("", 1), ("Mean rank", len(groups)), ("", 3)])


def _overview(tests: Comparison) -> str:
    differing = sum(significant(test["p"]) for test in tests.values())
    corrected = sum(significant(test["p_holm"]) for test in tests.values())
    if not differing:
        return "The algorithms did not differ significantly in any perception"
    found = f"The algorithms differed significantly in {out_of(differing, len(tests), 'perception')}"
    survivors = "before and" if corrected == differing else f"but in {spelt(corrected)}"
    return f"{found}, {survivors} after Holm’s correction across perceptions"


def _mean_rank(test: RankTest, group: str, groups: Sequence[str]) -> str:
    rank = number(test["mean_ranks"].get(group))
    beaten = sorted(groups.index(other) + 1 for other in test["outperforms"].get(group, []))
    return marked(rank, ",".join(map(str, beaten)))


def _statistics(test: RankTest) -> str:
    size = equals("ε²", bounded(test["epsilon_squared"], 3))
    return together(chi_square(test["h"], test["df"], test["p"], italic("H")), size)


def _result(study: Study, variable: str, test: RankTest) -> str:
    statistics = _statistics(test)
    name, best = study.name(variable), leader(test)
    if not significant(test["p"]):
        return f"There was no evidence of a difference in {name}, {statistics}."
    leads = listing(
        f"{study.arm(arm)} ({equals('δ', bounded(lead.delta))}, {ci_is(lead.delta_ci, unit=True)})"
        for arm in study.in_order(test["outperforms"].get(best, []))
        for lead in [oriented(test, best, arm)]
    )
    outcome = f"was significantly above {leads}" if leads else "was not significantly above any other"
    return f"They differed in {name}, {statistics}: {study.arm(best)} ranked first and {outcome}."


def _likert_figures(study: Study) -> Iterator[Figure]:
    """One figure for each set of answer labels, split if it would not fit a page."""
    counted_answers = study.analysis.get("likert", {})
    by_anchors: dict[tuple[str, ...], list[tuple[str, Bars]]] = {}
    for statement in study.design.statements:
        if (counts := counted_answers.get(statement.name)) and sum(counts["all"]):
            arms = counts["by_arm"]
            bars = {study.arm(arm): arms[arm] for arm in study.in_order(arms) if sum(arms[arm])}
            anchors = tuple(map(in_language, statement.anchors))
            by_anchors.setdefault(anchors, []).append(
                (study.label(statement.name), bars or {"": counts["all"]})
            )
    size = max(1, _BARS_PER_FIGURE // max(2, len(study.analysis["arms"])))
    parts = [
        (anchors, rows[i : i + size])
        for anchors, rows in by_anchors.items()
        for i in range(0, len(rows), size)
    ]
    for place, (anchors, rows) in enumerate(parts, start=1):
        title = "Answers to the statements" + (", by algorithm" if "" not in rows[0][1] else "")
        title += f" (part {place} of {len(parts)})" if len(parts) > 1 else ""
        note = (
            "Percentages of the answers as given, before any reverse scoring. Bars are centred on the "
            "middle of the scale."
        )
        chart = likert_chart(rows, anchors, title, study.facts.simulated)
        yield Figure("answers" if place == 1 else f"answers-{place}", title, chart, note)
