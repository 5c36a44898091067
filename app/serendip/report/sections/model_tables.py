"""The tables and phrases that every structural model shares."""

from collections.abc import Mapping

from serendip.report.apa import bounded, chi_square, count, equals, interval, number, p_value, together
from serendip.report.document import Table
from serendip.report.sections.findings import outcomes
from serendip.report.study import Study
from serendip.report.text import italic, sentences
from serendip.stats.results.models import Effect, Fit, Model

EFFECT_HEADER = (italic("b"), italic("SE"), "95% CI", "β", "95% CI", italic("p"))
BOOTSTRAP_P = f"Bootstrap\u00a0{italic('p')}"
_BOOTSTRAP_FLOOR = f"The number of samples limits how small the bootstrap {italic('p')} can be."
_INDICES = (
    "CFI = comparative fit index; TLI = Tucker–Lewis index; GFI = goodness-of-fit index; AGFI = adjusted "
    "GFI; SRMR = standardised root mean square residual; RMSEA = root mean square error of approximation."
)
_GOOD_CFI, _GOOD_RMSEA, _GOOD_SRMR = 0.95, 0.08, 0.08
FIT_STANDARDS = "CFI of at least .95, and RMSEA and SRMR of at most .08"


def misfit(fit: Fit) -> list[str]:
    """The indices that miss their conventional standard."""
    missed = {
        "CFI": (fit["cfi"], fit["cfi"] < _GOOD_CFI),
        "RMSEA": (fit["rmsea"], fit["rmsea"] > _GOOD_RMSEA),
        "SRMR": (fit["srmr"], fit["srmr"] > _GOOD_SRMR),
    }
    return [equals(name, bounded(value, 3)) for name, (value, bad) in missed.items() if bad and fit["df"]]


def fit_statistics(fit: Fit) -> str:
    return together(
        chi_square(fit["chi2"], fit["df"], fit["p"]),
        equals("CFI", bounded(fit["cfi"], 3)),
        equals("TLI", bounded(fit["tli"], 3)),
        f"{equals('RMSEA', bounded(fit['rmsea'], 3))}, 90%\u00a0CI {interval(fit['rmsea_ci'], 3, unit=True)}",
        equals("SRMR", bounded(fit["srmr"], 3)),
    )


def fit_table(key: str, title: str, fits: Mapping[str, Fit]) -> Table:
    rows = [
        [
            name,
            count(fit["n"]),
            number(fit["chi2"]),
            count(fit["df"]),
            p_value(fit["p"]),
            *(
                bounded(value, 3)
                for value in (fit["cfi"], fit["tli"], fit["gfi"], fit["agfi"], fit["srmr"], fit["rmsea"])
            ),
            interval(fit["rmsea_ci"], 3, unit=True),
        ]
        for name, fit in fits.items()
    ]
    header = [
        "Model",
        italic("N"),
        "χ²",
        italic("df"),
        italic("p"),
        "CFI",
        "TLI",
        "GFI",
        "AGFI",
        "SRMR",
        "Value",
        "90% CI",
    ]
    return Table(key, title, header, rows, _INDICES, [("", 10), ("RMSEA", 2)])


def effect_cells(effect: Effect) -> list[str]:
    return [
        number(effect["estimate"], 3),
        number(None if effect["p"] is None else effect["se"], 3),
        interval(None if effect["p"] is None else effect["ci"], 3),
        bounded(effect["standardized"], 3),
        interval(effect["standardized_ci"], 3, unit=True),
        p_value(effect["p"]),
    ]


def paths_table(study: Study, key: str, title: str, model: Model, note: str = "") -> Table:
    bootstrapped = "bootstrap" in model
    rows: list[list[str]] = []
    for outcome in outcomes(model):
        rows.append([f"{study.label(outcome)} (R²\u00a0=\u00a0{bounded(model['r2'].get(outcome))})"])
        rows += [
            [
                study.label(path["cause"]),
                *effect_cells(path),
                *[p_value(path.get("p_bootstrap"))] * bootstrapped,
            ]
            for path in model["paths"].values()
            if path["effect"] == outcome
        ]
    header = ["Outcome and predictor", *EFFECT_HEADER, *[BOOTSTRAP_P] * bootstrapped]
    spanners = [("", 1), ("Unstandardised", 3), ("Standardised", 2), ("", 1 + bootstrapped)]
    return Table(
        key,
        title,
        header,
        rows,
        sentences(note, intervals_note(model), _BOOTSTRAP_FLOOR * bootstrapped),
        spanners,
    )


def loadings_table(study: Study, key: str, title: str, model: Model) -> Table:
    rows: list[list[str]] = []
    for factor in dict.fromkeys(loading["cause"] for loading in model["loadings"].values()):
        quality = model["factors"].get(factor)
        figures = (
            f" ({equals('ω', bounded(quality['omega']))}, {equals('AVE', bounded(quality['ave']))})"
            if quality
            else ""
        )
        rows.append([study.label(factor) + figures])
        rows += [
            [study.label(loading["effect"]), *effect_cells(loading)]
            for loading in model["loadings"].values()
            if loading["cause"] == factor
        ]
    note = "ω is composite reliability and AVE the average variance extracted. A dash marks a fixed loading."
    spanners = [("", 1), ("Unstandardised", 3), ("Standardised", 2), ("", 1)]
    return Table(key, title, ["Factor and indicator", *EFFECT_HEADER], rows, note, spanners)


def intervals_note(model: Model) -> str:
    size = f"{equals('N', count(model['fit']['n']))}."
    if not (bootstrap := model.get("bootstrap")):
        return f"{size} Intervals come from normal theory."
    return f"{size} Intervals are bias-corrected, from {bootstrap['samples']:,} bootstrap samples."
