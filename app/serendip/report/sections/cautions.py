"""What should make the reader careful, and what the analysis had to leave out."""

from collections import defaultdict
from collections.abc import Iterator

from serendip.report.apa import bounded, equals, percent, significant
from serendip.report.sections.algorithms import ser_cf_sampling
from serendip.report.sections.model_tables import misfit
from serendip.report.sections.robustness import changes
from serendip.report.study import Study
from serendip.report.text import bold, capital, counted, listing, see, sentences

_HEAVY_EXCLUSION = 0.2
_RELIABLE = 0.7
SECTION_NAMES = {
    "normality": "multivariate normality",
    "outliers": "the outlier check",
    "descriptives": "descriptive statistics",
    "likert": "the distribution of answers",
    "spearman": "correlations",
    "spearman_p": "correlations",
    "scales": "reliability",
    "cfa": "factor analysis",
    "path_model": "the path model",
    "hypothesised_model": "the hypothesised model",
    "trimmed_model": "the trimmed model",
    "without_outliers": "the model without outliers",
    "multi_group": "the multi-group test",
    "moderation": "moderation",
    "replication": "the comparison with the paper",
    "comparison": "the algorithm comparison",
    "comparison_by_group": "the algorithm comparison within groups",
    "arm_by_moderator": "the algorithm × moderator test",
    "arm_effects": "algorithms as causes",
    "revisit": "revisits by algorithm",
    "purchase": "purchases by algorithm",
    "opened_item": "opened items by algorithm",
    "randomisation": "the randomisation checks",
    "fallback": "the comparison without fallbacks",
    "history_sources": "the comparison of history sources",
    "sensitivity": "the sensitivity analysis",
    "behaviour": "the prediction of behaviour",
    "measures": "offline measures",
}


def cautions(study: Study) -> list[str]:
    warnings = [warning["message"] for warning in study.analysis["warnings"]]
    found = [*_origin(study), *_model(study), *warnings, *_fieldwork(study)]
    if "path_model" in study.analysis:
        found.append(
            "The paths join answers that each person gave at one sitting. The model assumes their direction "
            "and cannot prove it, and common-method variance can inflate them."
        )
    return found


def not_computed(study: Study) -> list[str]:
    """One item for each reason, naming all that it prevented."""
    if not study.analysis["sample"]["received"]:
        return [f"{bold('Every statistic.')} There are no responses yet."]
    prevented: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, reason in study.analysis["unavailable"].items():
        section, *parts = key.split(".")
        names = prevented[reason][SECTION_NAMES.get(section, section.replace("_", " "))]
        names += [", ".join(map(study.name, parts))] if parts else []
    return [
        bold(
            capital(
                listing(f"{what} ({'; '.join(names)})" if names else what for what, names in sections.items())
            )
            + "."
        )
        + f" {reason}"
        for reason, sections in prevented.items()
    ]


def _origin(study: Study) -> Iterator[str]:
    if study.facts.simulated:
        yield (
            f"{bold('These responses are simulated.')} The results show what the simulation was given, "
            "and are no evidence about people or algorithms."
        )
    if study.facts.departures:
        yield sentences(bold("This analysis departs from the plan."), *study.facts.departures)
    sample = study.analysis["sample"]
    if sample["received"] and (lost := 1 - sample["analysed"] / sample["received"]) > _HEAVY_EXCLUSION:
        yield (
            f"Screening left out {percent(lost, 0)} of the responses, and those who remain may be unlike "
            "them."
        )


def _model(study: Study) -> Iterator[str]:
    analysis = study.analysis
    if (model := analysis.get("path_model")) and (missed := misfit(model["fit"])):
        yield f"The path model misses conventional standards of fit: {listing(missed)}."
    for factor, quality in (model["factors"] if model else {}).items():
        if quality["omega"] < _RELIABLE:
            yield (
                f"The indicators of {study.name(factor)} measure it unreliably "
                f"({equals('ω', bounded(quality['omega']))}; {see('loadings')}), so its paths are uncertain."
            )
    if disputed := _disputed(study):
        yield (
            "The normal-theory test and the bootstrap interval disagree on "
            f"{listing(map(study.arrow, disputed))}. Treat "
            f"{'this effect' if len(disputed) == 1 else 'these effects'} as uncertain."
        )
    if (outliers := analysis.get("outliers")) and outliers["dropped"] and outliers["flagged"]:
        yield (
            f"The results leave out {counted(outliers['flagged'], 'multivariate outlier')}. Dropping unusual "
            "but valid answers can make intervals too narrow."
        )
    if (sensitivity := analysis.get("sensitivity")) and sensitivity["changed"]:
        rows = sensitivity["alternative"].replace("_", " the ")
        yield f"{capital(rows)}, {changes(sensitivity)} ({see('outlier-changes')})."


def _disputed(study: Study) -> list[str]:
    model, moderation = study.analysis.get("path_model"), study.analysis.get("moderation")
    effects = {**(model["paths"] if model else {}), **(moderation["interactions"] if moderation else {})}
    return [
        key
        for key, effect in effects.items()
        if effect["p"] is not None and significant(effect["p"]) == (effect["ci"][0] <= 0 <= effect["ci"][1])
    ]


def _fieldwork(study: Study) -> Iterator[str]:
    analysis = study.analysis
    fallback = analysis.get("fallback")
    if fallback and "without" in fallback and any(arm["count"] for arm in fallback["failures"].values()):
        yield (
            f"Without the people whose algorithm failed ({see('fallbacks')}), {changes(fallback['without'])}."
        )
    if "comparison" in analysis and not study.run_here and not study.facts.simulated:
        yield "Differences between the algorithms are causal only if people were assigned to them at random."
    if (sources := analysis.get("history_sources")) and (pickers := sources["counts"].get("picks")):
        yield (
            f"Statements about earlier purchases or recommendations mean something else for the "
            f"{counted(pickers, 'participant')} who had no history and picked a few items instead "
            f"({see('history-sources')})."
        )
    if study.run_here and study.design.recruiting.open_link:
        yield "The study had an open link, which cannot guarantee that each person answered only once."
    if sampling := ser_cf_sampling(study):
        yield sampling
