"""The paper's Table 1, and the correlations."""

from collections.abc import Iterator

from serendip.report.apa import STAR_NOTE, bounded, count, equals, number, p_value, significant, starred
from serendip.report.document import Figure, Heading, Paragraph, Table
from serendip.report.figures.correlations import correlation_map
from serendip.report.study import Blocks, Study
from serendip.report.text import italic, out_of, see, sentences


def descriptives(study: Study) -> Blocks:
    described = study.analysis.get("descriptives")
    if not described:
        return
    yield Heading("Descriptive statistics")
    yield Paragraph(sentences(*_summary(study)))
    rows = [
        [
            study.label(variable),
            count(row["n"]),
            *(
                number(value)
                for value in (row["mean"], row["sd"], row["median"], row["skewness"], row["kurtosis"])
            ),
            bounded(row["ks"], 3),
            p_value(row["ks_p"]),
        ]
        for variable, row in described.items()
    ]
    yield Table(
        "descriptives",
        "Descriptive statistics and tests of normality",
        ["Variable", *map(italic, ("n", "M", "SD", "Mdn")), "Skewness", "Kurtosis", italic("D"), italic("p")],
        rows,
        f"{italic('D')} is the Kolmogorov–Smirnov statistic, with the Lilliefors {italic('p')}. Skewness "
        f"and excess kurtosis are the sample-adjusted G1 and G2. {see('questionnaire')} gives each question "
        "and its range.",
        [("", 7), ("Normality", 2)],
    )
    if variables := _correlated(study):
        title = "Spearman correlations between the perceptions"
        labels = [study.label(variable) for variable in variables]
        matrix = [[study.analysis["spearman"][row].get(column) for column in variables] for row in variables]
        note = f"Darker cells hold stronger correlations. {see('correlation-table')} gives the tests."
        yield Figure(
            "correlations", title, correlation_map(labels, matrix, title, study.facts.simulated), note
        )


def correlation_table(study: Study) -> Blocks:
    variables = _correlated(study)
    if not variables:
        return
    rho, p = study.analysis["spearman"], study.analysis.get("spearman_p", {})
    rows = [
        [
            f"{place + 1}. {study.label(row)}",
            *(starred(rho[row].get(column), p.get(row, {}).get(column)) for column in variables[:place]),
            *[""] * (len(variables) - 1 - place),
        ]
        for place, row in enumerate(variables)
    ]
    header = ["Variable", *map(str, range(1, len(variables)))]
    yield Table("correlation-table", "Spearman correlations and their tests", header, rows, STAR_NOTE)


def _correlated(study: Study) -> list[str]:
    rho = study.analysis.get("spearman", {})
    variables = [variable for variable in study.analysis["perceptions"] if variable in rho]
    return variables if len(variables) > 1 else []


def _summary(study: Study) -> Iterator[str]:
    tested = [row for row in study.analysis["descriptives"].values() if row["ks_p"] is not None]
    yield f"{see('descriptives')} describes the variables."
    if tested:
        departing = sum(significant(row["ks_p"]) for row in tested)
        yield f"Normality was rejected for {out_of(departing, len(tested), 'variable')} tested."
    rho = study.analysis.get("spearman", {})
    pairs = [(value, a, b) for a in _correlated(study) for b, value in rho[a].items() if a < b]
    if pairs:
        value, first, second = max(pairs, key=lambda pair: abs(pair[0]))
        yield (
            f"The strongest correlation between perceptions was that of {study.names((first, second))} "
            f"({equals('ρ', bounded(value))}; {see('correlations')})."
        )
