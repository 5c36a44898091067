"""Whether randomisation held: assignment, balance, drop-out and fallbacks."""

from collections.abc import Iterator

from serendip.design.values import in_language
from serendip.report.apa import bounded, chi_square, count, interval, number, p_value, percent, significant
from serendip.report.document import Paragraph, Table
from serendip.report.sections.arm_behaviour import RATE_HEADER, association, p_of, rate_cells
from serendip.report.sections.comparison_details import HOLM
from serendip.report.sections.robustness import alternative_tables
from serendip.report.study import Blocks, Study
from serendip.report.text import capital, italic, sentences
from serendip.stats.results.arms import Balance, Randomisation, Rate


def randomisation(study: Study) -> Blocks:
    checks = study.analysis.get("randomisation")
    if not checks:
        return
    assignment = checks["assignment"]
    arms = study.in_order(assignment["counts"])
    yield Paragraph(sentences(*_summary(study, checks)))
    yield Table(
        "assignment",
        "Assignment and loss by algorithm",
        ["Algorithm", "Assigned", "Expected", *[italic("n"), "Share"] * 2],
        [
            [
                study.arm(arm),
                count(assignment["counts"][arm]),
                number(assignment["expected"].get(arm), 1),
                *_loss(checks["dropout"]["arms"].get(arm)),
                *_loss(checks["exclusion"]["arms"].get(arm)),
            ]
            for arm in arms
        ],
        "Those who dropped out are among the excluded if they lack an answer that the analysis needs.",
        [("", 3), ("Dropped out", 2), ("Excluded", 2)],
    )
    if checks["balance"]:
        yield _balance(study, checks["balance"], arms)
    titles = {page.name: in_language(page.title) for page in study.design.pages}
    if steps := list(dict.fromkeys(step for counts in checks["stopped_at"].values() for step in counts)):
        rows = [
            [
                titles.get(step, capital(step)),
                *(count(checks["stopped_at"].get(arm, {}).get(step, 0)) for arm in arms),
            ]
            for step in steps
        ]
        yield Table(
            "stopped-at", "Where those who did not finish stopped", ["Step", *map(study.arm, arms)], rows
        )


def fallbacks(study: Study) -> Blocks:
    fallback = study.analysis.get("fallback")
    if not fallback or not any(rate["count"] for rate in fallback["failures"].values()):
        return
    rows = [
        [study.arm(arm), *rate_cells(fallback["failures"][arm])]
        for arm in study.in_order(fallback["failures"])
    ]
    note = "These people saw a popular item because their algorithm failed. They stay in their assigned arm."
    yield Table("fallbacks", "Fallbacks by algorithm", ["Algorithm", *RATE_HEADER], rows, note)
    if "without" in fallback:
        yield from alternative_tables(study, "fallback", "without the fallbacks", fallback["without"])


def _summary(study: Study, checks: Randomisation) -> Iterator[str]:
    assignment = checks["assignment"]
    plan = "the planned allocation" if study.run_here else "the allocation that the design assumes"
    verdict = "departed from" if significant(assignment["p"]) else "were consistent with"
    yield (
        f"The sizes of the arms {verdict} {plan}, "
        f"{chi_square(assignment['chi2'], assignment['df'], assignment['p'])}."
    )
    for loss, word in ((checks["dropout"], "drop-out"), (checks["exclusion"], "exclusion")):
        if test := loss.get("test"):
            claim = (
                f"{capital(word)} differed"
                if significant(p_of(test))
                else f"There was no evidence that {word} differs"
            )
            yield f"{claim} by arm, {association(test)}."


def _loss(rate: Rate | None) -> list[str]:
    return [count(rate["count"]), percent(rate["rate"])] if rate else [count(None)] * 2


def _balance(study: Study, balance: dict[str, Balance], arms: list[str]) -> Table:
    rows: list[list[str]] = []
    for variable, test in balance.items():
        statistics = [
            number(test["statistic"]),
            count(test["df"]),
            p_value(test["p"]),
            p_value(test["p_holm"]),
            bounded(test["effect_size"], 3),
            interval(test["effect_size_ci"], 3, unit=True),
        ]
        means = [number(test["means"].get(arm)) if "means" in test else "" for arm in arms]
        rows.append([study.label(variable), *means, *statistics])
        counts = test.get("counts", {})
        for answer in dict.fromkeys(answer for answers in counts.values() for answer in answers):
            cells = [count(counts.get(arm, {}).get(answer, 0)) for arm in arms]
            rows.append([f"\u2003{study.group(variable, answer)}", *cells, *[""] * len(statistics)])
    return Table(
        "balance",
        "Balance of the arms",
        ["Variable", *map(study.arm, arms), "Statistic", italic("df"), italic("p"), HOLM, "Effect", "95% CI"],
        rows,
        f"For a numeric variable, the table gives means, the Kruskal–Wallis {italic('H')} and ε². For a "
        f"categorical one, it gives counts, χ² and Cramér’s {italic('V')}.",
    )
