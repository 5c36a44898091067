"""The planned interactions, their simple slopes and where those are significant."""

from collections.abc import Iterator

from serendip.report.apa import bounded, ci_is, equals, interval, number, p_is, p_value, significant, together
from serendip.report.document import Figure, Heading, Paragraph, Table
from serendip.report.figures.slopes import Panel, slopes_chart
from serendip.report.sections.findings import algorithm_by_moderator
from serendip.report.study import Blocks, Study
from serendip.report.text import capital, italic, listing, see, sentences
from serendip.stats.results.models import Interaction

_PANELS_PER_FIGURE = 9


def moderation(study: Study) -> Blocks:
    terms = _interactions(study)
    if not terms:
        return
    yield Heading(f"Moderation by {study.moderator}")
    arms = algorithm_by_moderator(study)
    yield Paragraph(
        sentences(
            f"{see('interactions')} tests for moderation, and {see('simple-slopes')} shows the slopes.",
            *_results(study, terms),
            arms and f"{arms.removesuffix('.')} ({see('arm-by-moderator')}).",
        )
    )
    rows = [
        [
            _path(study, term),
            bounded(term["estimate"], 3),
            bounded(term["se"], 3),
            interval(term["ci"], 3, unit=True),
            p_value(term["p"]),
            *(bounded(slope["slope"]) for slope in term["simple_slopes"]),
        ]
        for term in terms
    ]
    levels = [_level(slope["at"]) for slope in terms[0]["simple_slopes"]]
    kind = "come from a bias-corrected bootstrap" if "p_bootstrap" in terms[0] else "come from normal theory"
    yield Table(
        "interactions",
        f"Interactions with {study.moderator}",
        ["Path", "β", italic("SE"), "95% CI", italic("p"), *levels],
        rows,
        f"{italic('N')} = {study.analysis['moderation']['n']:,}. β is the weight of the product of two "
        f"standardised variables. Intervals {kind}.",
        [("", 1), ("Interaction", 4), (f"Slope at {study.moderator}", len(levels))],
    )
    yield _figure(study, terms[:_PANELS_PER_FIGURE], levels, len(terms))


def details(study: Study) -> Blocks:
    terms = _interactions(study)
    if not terms:
        return
    rows: list[list[str]] = []
    for term in terms:
        rows.append([_path(study, term)])
        rows += [
            [
                _level(slope["at"]),
                number(slope["value"]),
                bounded(slope["slope"], 3),
                bounded(slope["se"], 3),
                interval(slope["ci"], 3, unit=True),
                p_value(slope["p"]),
            ]
            for slope in term["simple_slopes"]
        ]
    header = [capital(study.moderator), "Score", "Slope", italic("SE"), "95% CI", italic("p")]
    yield Table("slope-tests", "Tests of the simple slopes", header, rows, "Slopes are standardised.")
    yield Table(
        "johnson-neyman",
        "Johnson–Neyman regions",
        ["Path", "The slope is"],
        [[_path(study, term), listing(_regions(term))] for term in terms],
        f"Regions are scores of {study.moderator}, within the range that was observed.",
    )


def _interactions(study: Study) -> list[Interaction]:
    found = study.analysis.get("moderation")
    return list(found["interactions"].values()) if found else []


def _path(study: Study, term: Interaction) -> str:
    return study.path(f"{term['cause']} -> {term['effect']}")


def _level(deviations: float) -> str:
    return (
        f"{'+' if deviations > 0 else '−'}{abs(deviations):g}\u00a0{italic('SD')}" if deviations else "Mean"
    )


def _results(study: Study, terms: list[Interaction]) -> Iterator[str]:
    null = []
    for term in terms:
        link = f"from {study.name(term['cause'])} to {study.name(term['effect'])}"
        size = f"interaction {equals('β', bounded(term['estimate'], 3))}"
        statistics = together(size, ci_is(term["ci"], 3, unit=True), p_is(term["p"]))
        if significant(term["p"]):
            low, *_, high = (bounded(slope["slope"]) for slope in term["simple_slopes"])
            yield f"The path {link} was {low} at low {study.moderator} and {high} at high ({statistics})."
        else:
            null.append(f"{link} ({statistics})")
    if null:
        yield f"There was no evidence of moderation for the path {listing(null, 'or')}."


def _regions(term: Interaction) -> Iterator[str]:
    for region in term["johnson_neyman"]:
        yield f"{region['slope'].replace('_', ' ')} from {number(region['low'])} to {number(region['high'])}"


def _figure(study: Study, terms: list[Interaction], levels: list[str], planned: int) -> Figure:
    panels = [
        Panel(
            study.label(term["cause"]),
            study.label(term["effect"]),
            [(slope["level"], slope["slope"]) for slope in term["simple_slopes"]],
        )
        for term in terms
    ]
    title = f"Simple slopes at three levels of {study.moderator}"
    keys = [f"{capital(study.moderator)} at {levels[0]}", *levels[1:]]
    note = sentences(
        "Both axes are in standard deviations from the mean, with the other predictors at their means.",
        f"The first {len(terms)} of {planned} interactions are drawn." * (len(terms) < planned),
    )
    return Figure("simple-slopes", title, slopes_chart(panels, keys, title, study.facts.simulated), note)
