"""The appendix on comparisons: means, every pair, and the same within groups."""

from collections.abc import Iterator

from serendip.report.apa import Numeral, bounded, count, interval, number, p_value
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.sections.comparison import rank_table
from serendip.report.sections.findings import focus
from serendip.report.sections.pairs import difference, later_first, oriented
from serendip.report.study import Blocks, Study
from serendip.report.text import italic, sentences
from serendip.stats.results.arms import ArmInteraction, RankTest

_SOURCES = {"log": "Shop’s log", "invitation": "Invitation", "picks": "Own picks"}
HOLM = f"Holm {italic('p')}"


def details(study: Study) -> Blocks:
    tests = study.analysis.get("comparison")
    if not tests:
        return
    yield Table(
        "comparison-effects",
        "Size of the differences between algorithms",
        ["Perception", italic("n"), italic("H"), italic("df"), italic("p"), HOLM, "ε²", "95% CI"],
        [
            [
                study.label(variable),
                count(test["n"]),
                number(test["h"]),
                count(test["df"]),
                p_value(test["p"]),
                p_value(test["p_holm"]),
                bounded(test["epsilon_squared"], 3),
                interval(test["epsilon_squared_ci"], 3, unit=True),
            ]
            for variable, test in tests.items()
        ],
        "Holm’s correction is over the perceptions in this table.",
    )
    yield Table(
        "arm-means",
        "Perceptions by algorithm",
        ["Algorithm", *map(italic, ("n", "M")), "95% CI", *map(italic, ("SD", "Mdn"))],
        [row for variable, test in tests.items() for row in ([study.label(variable)], *_means(study, test))],
    )
    statistic = italic("z" if study.plan.pairwise_test == "dunn" else "U")
    yield Table(
        "pairwise",
        "Pairwise comparisons of the algorithms",
        ["Pair", "Points", "95% CI", "δ", "95% CI", statistic, italic("p"), f"Adjusted {italic('p')}"],
        [row for variable, test in tests.items() for row in ([study.label(variable)], *_pairs(study, test))],
        f"Positive values favour the first of a pair. The {study.correction} correction is over the pairs "
        "of one perception; the intervals are not adjusted.",
        [("", 1), ("Mean difference", 2), ("Cliff’s δ", 2), (f"{study.pairwise_test} test", 3)],
    )


def by_moderator(study: Study) -> Blocks:
    tests, split = study.analysis.get("arm_by_moderator"), study.analysis.get("comparison_by_group")
    if tests or split:
        yield Heading(f"Algorithms and {study.moderator}")
    if tests:
        yield from _interaction_tables(study, tests)
    if split:
        yield Paragraph(
            "The next tables repeat the comparison within each half of the sample, split at the median "
            f"({number(split['cut'])}). A result that is significant in one half alone does not show that "
            "the halves differ."
        )
        for level, within in split["groups"].items():
            if within:
                title = f"Comparison of the algorithms among people {level} in {study.moderator}"
                yield rank_table(study, f"comparison-{level}", title, within)


def history_sources(study: Study) -> Blocks:
    sources = study.analysis.get("history_sources")
    if not sources or not sources["counts"]:
        return

    def label(source: str) -> str:
        return _SOURCES.get(source, source)

    yield Table(
        "history-sources",
        "Where the participants’ histories came from",
        ["Source", italic("n"), "Median number of items"],
        [
            [label(name), count(n), number(sources["median_size"].get(name), 1)]
            for name, n in sources["counts"].items()
        ],
        "People chose their way in, so differences between the sources are not causal.",
    )
    if tests := sources.get("comparison"):
        yield rank_table(study, "history-comparison", "Perceptions by source of history", tests, label)


def _means(study: Study, test: RankTest) -> Iterator[list[str]]:
    for arm in study.in_order(test["groups"]):
        group = test["groups"][arm]
        spread = [interval(group["ci"]), number(group["sd"]), number(group["median"])]
        yield [study.arm(arm), count(group["n"]), number(group["mean"]), *spread]


def _pairs(study: Study, test: RankTest) -> Iterator[list[str]]:
    for arm, other in later_first(study.in_order(test["groups"])):
        lead = oriented(test, arm, other)
        pair = lead.tests
        if study.plan.pairwise_test == "dunn":
            statistic, p = number(lead.sign * pair["dunn_z"]), pair["dunn_p"]
        else:
            products = test["groups"][arm]["n"] * test["groups"][other]["n"]
            statistic, p = number(pair["u"] if lead.sign > 0 else products - pair["u"], 1), pair["p"]
        yield [
            f"{study.arm(arm)} vs. {study.arm(other)}",
            number(lead.points),
            interval(lead.points_ci),
            bounded(lead.delta),
            interval(lead.delta_ci, unit=True),
            statistic,
            p_value(p),
            p_value(pair["p_adjusted"]),
        ]


def _interaction_tables(study: Study, tests: dict[str, ArmInteraction]) -> Blocks:
    arms = study.in_order({arm: None for test in tests.values() for arm in test["slopes"]})
    yield Table(
        "arm-by-moderator",
        f"Tests of algorithm × {study.moderator}",
        ["Perception", *map(study.arm, arms), italic("F"), italic("df"), italic("p"), HOLM],
        [
            [
                study.label(variable),
                *(number(test["slopes"][arm]["estimate"] if arm in test["slopes"] else None) for arm in arms),
                number(test["f"]),
                Numeral(f"{test['df']},\u00a0{test['df_error']}"),
                p_value(test["p"]),
                p_value(test["p_holm"]),
            ]
            for variable, test in tests.items()
        ],
        sentences(
            f"Slopes are in points for one standard deviation of {study.moderator}. {italic('F')} tests "
            "whether they are equal. Holm’s correction is over the perceptions.",
            study.too_small(arms),
        ),
        [("", 1), ("Slope", len(arms)), ("", 4)],
    )
    rows: list[list[str]] = []
    for variable in focus(study, list(tests)):
        test = tests[variable]
        rows.append([study.label(variable)])
        for arm, other in later_first(study.in_order(test["slopes"])):
            gap = difference(test["differences"], arm, other)
            pair = f"{study.arm(arm)} vs. {study.arm(other)}"
            rows.append([pair, number(gap["estimate"]), interval(gap["ci"]), p_value(gap["p"])])
    yield Table(
        "slope-differences",
        f"Differences between the algorithms’ slopes on {study.moderator}",
        ["Pair", "Difference", "95% CI", f"Adjusted {italic('p')}"],
        rows,
        f"The {study.correction} correction is over the pairs of one perception; the intervals are not "
        "adjusted.",
    )
