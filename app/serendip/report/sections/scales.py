"""The appendix on scales: reliability, principal components and confirmatory factor analysis."""

from collections.abc import Iterator

from serendip.report.apa import bounded, chi_square, count, interval, number, percent, significant
from serendip.report.document import Figure, Heading, Paragraph, Table
from serendip.report.figures.scree import scree_plot
from serendip.report.sections.model_tables import fit_table, loadings_table
from serendip.report.study import Blocks, Study
from serendip.report.text import capital, counted, italic, listing, sentences
from serendip.stats.results.models import FactorAnalysis
from serendip.stats.results.sample import ScaleQuality


def scales(study: Study) -> Blocks:
    qualities = study.analysis.get("scales")
    if not qualities:
        return
    rows = [
        [
            study.label(name),
            count(len(quality["item_total"])),
            count(quality["n"]),
            bounded(quality["alpha"]),
            interval(quality["alpha_ci"], unit=True),
        ]
        for name, quality in qualities.items()
    ]
    short = any(len(quality["item_total"]) == 2 for quality in qualities.values())
    note = sentences(
        "A low α is to be expected of a scale of two items that is meant to cover a broad trait." * short,
        "A negative α means that the items disagree, so their mean should not be used."
        * any(quality["alpha"] < 0 for quality in qualities.values()),
    )
    header = ["Scale", "Items", italic("n"), "Cronbach’s α", "95% CI"]
    yield Table("reliability", "Reliability of the scales", header, rows, note)
    for name, quality in qualities.items():
        if len(quality["item_total"]) > 2:
            yield _items(study, name, quality)
            title = f"Scree plot of the {study.name(name)} scale"
            plot = scree_plot(quality["eigenvalues"], title, study.facts.simulated)
            values = listing(number(value) for value in quality["eigenvalues"][:3])
            note = f"Filled points are eigenvalues above 1. The first three are {values}."
            yield Figure(f"scree-{name}", title, plot, note)


def factor_analyses(study: Study) -> Blocks:
    for name, analysis in study.analysis.get("cfa", {}).items():
        scale = study.name(name)
        models = {"One factor": analysis["one_factor"]}
        if "subscales" in analysis:
            models["Subscales"] = analysis["subscales"]
        yield Heading(f"Confirmatory factor analysis of {scale}")
        if text := sentences(*_verdict(study, analysis)):
            yield Paragraph(text)
        fits = {kind: model["fit"] for kind, model in models.items()}
        yield fit_table(f"cfa-fit-{name}", f"Fit of the factor models of {scale}", fits)
        for place, (kind, model) in enumerate(models.items(), start=1):
            yield loadings_table(study, f"cfa-{place}-{name}", f"Loadings of {scale}: {kind.lower()}", model)


def _items(study: Study, name: str, quality: ScaleQuality) -> Table:
    pca = quality.get("pca")
    components = range(pca["count"] if pca else 0)
    rows = [
        [
            study.label(item),
            bounded(correlation),
            bounded(quality["alpha_if_deleted"].get(item)),
            *(bounded(loading) for loading in (pca["loadings"][item] if pca else ())),
        ]
        for item, correlation in quality["item_total"].items()
    ]
    note = "Item-total correlations are corrected for the item itself."
    if pca and pca["count"]:
        rotated = ", after varimax rotation with Kaiser normalisation" * (pca["count"] > 1)
        note += (
            f" {capital(counted(pca['count'], 'principal component'))} had an eigenvalue above 1, explaining "
            f"{listing(map(percent, pca['variance_shares']))} of the variance{rotated}."
        )
    header = [
        "Item",
        f"Item-total {italic('r')}",
        "α without it",
        *(f"Loading {place + 1}" for place in components),
    ]
    return Table(f"items-{name}", f"Items of the {study.name(name)} scale", header, rows, note)


def _verdict(study: Study, analysis: FactorAnalysis) -> Iterator[str]:
    if test := analysis.get("difference"):
        statistics = chi_square(test["chi2"], test["df"], test["p"], "Δχ²")
        better = "fitted" if significant(test["p"]) else "did not fit significantly"
        yield f"The published subscales {better} better than one factor, {statistics}."
    if subscales := analysis.get("subscales"):
        for key, covariance in subscales["covariances"].items():
            if len(factors := set(key.split(" ~~ "))) == 2 and factors <= set(subscales["latent"]):
                yield (
                    f"{capital(study.names(key.split(' ~~ ')))} correlated at "
                    f"{bounded(covariance['standardized'])}."
                )
