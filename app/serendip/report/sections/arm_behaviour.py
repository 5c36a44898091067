"""What people did after the survey, by algorithm."""

from serendip.report.apa import (
    bounded,
    chi_square,
    ci_is,
    count,
    equals,
    interval,
    number,
    p_is,
    p_value,
    percent,
    significant,
    together,
)
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.sections.pairs import difference, later_first
from serendip.report.study import Blocks, Study
from serendip.report.text import bold, capital, italic, see, sentences
from serendip.stats.results.arms import Association, Rate, Rates

BEHAVIOURS = {
    "revisited": "revisited the item",
    "purchased": "bought the item",
    "opened_item": "opened the item from the survey",
}


def behaviour_by_arm(study: Study) -> Blocks:
    found = _rates(study)
    if not found:
        return
    yield Heading("Behaviour by algorithm")
    results = (_result(study, action, rates, f", {association(rates)}") for action, rates in found.items())
    yield Paragraph(sentences(f"{see('behaviour-by-arm')} shows what people did afterwards.", *results))
    rows: list[list[str]] = []
    for action, rates in found.items():
        rows.append([capital(action)])
        rows += [[study.arm(arm), *rate_cells(rates["arms"][arm])] for arm in study.in_order(rates["arms"])]
    note = f"{italic('n')} counts the people whose behaviour is known. Intervals are Wilson’s, in percent."
    yield Table("behaviour-by-arm", "Behaviour by algorithm", ["Algorithm", *RATE_HEADER], rows, note)


def behaviour_findings(study: Study) -> list[str]:
    found = [
        _result(study, action, rates, f" ({p_is(p_of(rates))})") for action, rates in _rates(study).items()
    ]
    return [sentences(bold("Behaviour."), *found)] if found else []


def differences(study: Study) -> Blocks:
    rows: list[list[str]] = []
    for action, rates in _rates(study).items():
        rows.append([capital(action)])
        for arm, other in later_first(study.in_order(rates["arms"])):
            gap = difference(rates["differences"], arm, other)
            points = [number(100 * gap["estimate"], 1), interval([100 * bound for bound in gap["ci"]], 1)]
            rows.append([f"{study.arm(arm)} vs. {study.arm(other)}", *points, p_value(gap["p"])])
    if rows:
        header = ["Pair", "Percentage points", "95% CI", f"Adjusted {italic('p')}"]
        note = f"The {study.correction} correction is over the pairs; the intervals are not adjusted."
        yield Table("behaviour-pairs", "Differences in behaviour between algorithms", header, rows, note)


RATE_HEADER = (italic("n"), "Count", "Share", "95% CI")


def rate_cells(rate: Rate) -> list[str]:
    bounds = interval([100 * bound for bound in rate["ci"]], 1)
    return [count(rate["n"]), count(rate["count"]), percent(rate["rate"]), bounds]


def p_of(test: Association) -> float:
    """The permutation test's, where the counts are too small for the χ² distribution."""
    return test["p"] if test["p_permutation"] is None else test["p_permutation"]


def association(test: Association) -> str:
    """Of the arms with a yes or no, for which φ and V are the same number."""
    return together(
        chi_square(test["chi2"], test["df"], p_of(test))
        + ("" if test["p_permutation"] is None else " by permutation"),
        f"φ\u00a0=\u00a0Cramér’s {equals('V', bounded(test['cramers_v']))}",
        ci_is(test["cramers_v_ci"], unit=True),
    )


def _rates(study: Study) -> dict[str, Rates]:
    found = (study.analysis.get("revisit"), study.analysis.get("purchase"), study.analysis.get("opened_item"))
    return {action: rates for action, rates in zip(BEHAVIOURS.values(), found, strict=True) if rates}


def _result(study: Study, action: str, rates: Rates, evidence: str) -> str:
    if not significant(p_of(rates)):
        return f"There was no evidence that the share who {action} differs by algorithm{evidence}."
    shares = {arm: rate["rate"] for arm, rate in rates["arms"].items()}
    low, high = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    return (
        f"The share who {action} ranged from {percent(shares[low])} under {study.arm(low)} to "
        f"{percent(shares[high])} under {study.arm(high)}{evidence}."
    )
