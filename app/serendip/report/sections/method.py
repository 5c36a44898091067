"""The method, written from the design and from what happened."""

from collections.abc import Iterator
from datetime import UTC

from serendip.design.model_syntax import parse_model
from serendip.design.paper import HYPOTHESISED_MODEL, PUBLISHED_MODEL
from serendip.report.apa import count, number
from serendip.report.document import Bullets, Heading, Paragraph
from serendip.report.record import versions
from serendip.report.sections.algorithms import algorithms
from serendip.report.study import Blocks, Study
from serendip.report.text import counted, italic, listing, sentences, spelt

_SOFTWARE = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "pandas": "pandas", "semopy": "semopy"}
_CARD = {"image": "picture"}


def design(study: Study) -> Blocks:
    yield Heading("Design and procedure")
    if not study.run_here:
        yield Paragraph(sentences(*_elsewhere(study)))
        return
    yield Paragraph(sentences(*_procedure(study)))
    yield Paragraph(sentences(*_allocation(study)))
    yield Heading("Algorithms")
    yield from algorithms(study)


def analysis(study: Study) -> Blocks:
    yield Heading("Analysis")
    for paragraph in (_comparing(study), _modelling(study), _moderating(study)):
        if text := sentences(*paragraph):
            yield Paragraph(text)
    found = versions(study.analysis)
    if not _used_semopy(study):
        found.pop("semopy", None)
    libraries = listing(f"{name} {found[key]}" for key, name in _SOFTWARE.items() if key in found)
    yield Paragraph(
        "Tests were two-sided at the 5% level, and intervals are at 95% unless stated. The numbers were "
        f"computed by Serendip {found['serendip']} ({libraries}) with the random seed {study.plan.seed}."
    )


def provenance(study: Study) -> Blocks:
    facts = study.facts
    if not (study.run_here or facts.departures):
        return
    yield Heading("Departures from the plan")
    yield (
        Bullets(facts.departures)
        if facts.departures
        else Paragraph("None: this is the analysis that was frozen at launch.")
    )
    marks = {
        "the plan’s hash begins": facts.plan_hash,
        "the recommender model’s hash begins": facts.model.get("hash"),
        "the responses were at version": facts.data_version,
    }
    if record := listing(f"{words} {mark[:16]}" for words, mark in marks.items() if mark):
        yield Paragraph(f"For the record, {record}.")


def _used_semopy(study: Study) -> bool:
    found = study.analysis
    models = [found.get("path_model"), found.get("hypothesised_model")]
    models += [factors["one_factor"] for factors in found.get("cfa", {}).values()]
    return any(model and model["estimator"] == "semopy" for model in models)


def _elsewhere(study: Study) -> Iterator[str]:
    source = f" from {study.facts.source}" if study.facts.source else ""
    if study.facts.simulated:
        yield f"The responses{source} were made by a program. Nobody took part."
    else:
        yield (
            f"The responses were read{source or ' from a file'}. They were collected elsewhere, so this "
            "report cannot say how people were recruited or assigned, or how their recommendations were "
            "chosen."
        )
    if arms := study.analysis["arms"]:
        yield f"The data name {counted(len(arms), 'algorithm')}: {study.arms(arms)}."


def _procedure(study: Study) -> Iterator[str]:
    design, shown = study.design, study.design.presentation
    if study.facts.simulated:
        yield (
            "This section describes the study that was simulated. A program gave the answers, and nobody "
            "took part."
        )
    if launched := study.facts.launched_at:
        day = launched.astimezone(UTC)
        yield f"The study was an online between-subjects experiment, launched on {day.day} {day:%B %Y} (UTC)."
    items = (
        "one recommended item with its"
        if shown.list_length == 1
        else f"a list of {shown.list_length} recommended items, each with its"
    )
    yield (
        f"After giving consent, each participant saw {items} "
        f"{listing(['name', *(_CARD.get(field, field) for field in shown.card)])}, where the catalogue had "
        f"them, and answered {counted(len(design.questions), 'question')} on "
        f"{counted(len(design.pages), 'page')}."
    )
    yield (
        f"Visitors without a usable history first picked at least {counted(shown.minimum_picks, 'item')} "
        "that they liked."
    )
    ways = ["a personal invitation", *["an open link"] * design.recruiting.open_link]
    if panel := design.recruiting.panel:
        ways.append("Prolific" if panel.name == "prolific" else "a recruiting panel")
    yield f"People could enter through {listing(ways, 'or')}."
    if design.recruiting.open_link:
        yield "An open link cannot guarantee one response for each person."
    if design.ethics.lottery:
        yield "Those who finished could enter a lottery."


def _allocation(study: Study) -> Iterator[str]:
    arms, allocation = study.design.arms, study.design.allocation
    weights = [arm.weight for arm in arms]
    ratio = "in equal shares" if len(set(weights)) == 1 else f"in the ratio {':'.join(map(str, weights))}"
    how = (
        f"in permuted blocks of {spelt(sum(weights))}"
        if allocation.method == "blocks"
        else "by an independent draw for each person"
    )
    yield (
        f"Participants were randomised to {counted(len(arms), 'algorithm')} {ratio}, {how}, and were not "
        "told which."
    )
    if minutes := allocation.refill_after_minutes:
        yield (
            f"The place of someone idle for {counted(minutes, 'minute')} was given out again. This evens "
            "out the arms’ sizes, but does not undo any selection by drop-out."
        )
    yield (
        "Only those whom every algorithm could serve were randomised. Anyone else saw a popular item, and "
        "counts in the path model but not in the comparison of algorithms."
    )
    if any(arm.algorithm == "http" for arm in arms):
        yield (
            "An outside service could not be asked in advance. If it failed, the person saw a popular item "
            "and stayed in their assigned arm."
        )


def _comparing(study: Study) -> Iterator[str]:
    if "comparison" not in study.analysis:
        return
    detail = "corrected for ties" + (
        ", without a continuity correction" if study.plan.pairwise_test != "dunn" else ""
    )
    yield (
        f"Algorithms were compared by Kruskal–Wallis tests, with ε² as the effect size, and then in pairs by "
        f"{study.pairwise_test} tests ({detail}), with the {study.correction} correction over the pairs and "
        "Cliff’s δ as the effect size. Holm’s correction was applied across the perceptions."
    )
    if {"revisit", "purchase", "opened_item"} & study.analysis.keys():
        yield "Behaviour was compared by Pearson’s χ² tests."
    if "arm_effects" in study.analysis:
        yield (
            "To trace their effects, the algorithms were also added to the path model as indicator variables."
        )


def _modelling(study: Study) -> Iterator[str]:
    model = study.analysis.get("path_model")
    if not model:
        return
    published = _same(study.plan.model, PUBLISHED_MODEL)
    yield f"The main path model is {'that of Chen et al. (2019)' if published else 'this study’s own'}."
    if "hypothesised_model" in study.analysis and _same(study.plan.hypothesised_model, HYPOTHESISED_MODEL):
        whose = "their hypotheses" if published else "the hypotheses of Chen et al. (2019)"
        yield f"A second, hypothesised model follows {whose}."
    yield (
        "Estimation was by maximum "
        f"likelihood{' with semopy' if model['estimator'] == 'semopy' else ''}, treating the answers as "
        f"continuous. Following the conventions of Amos, χ² is ({italic('N')}\u00a0−\u00a01) times the "
        "minimum of the fit function, the variances and covariances of exogenous variables count as "
        "parameters, and the baseline model leaves all variables uncorrelated."
    )
    if bootstrap := model.get("bootstrap"):
        failed = (
            f"{count(bootstrap['failed'])} failed and were dropped" if bootstrap["failed"] else "none failed"
        )
        yield (
            f"Intervals are bias-corrected, from {count(bootstrap['samples'])} bootstrap samples "
            f"({failed}) that were each standardised anew. Standard errors and the {italic('p')} values of "
            "paths come from normal theory, and indirect effects were tested by the bootstrap."
        )
    else:
        yield "Intervals and tests come from normal theory, without a bootstrap."


def _same(syntax: str, other: str) -> bool:
    return set(parse_model(syntax).terms) == set(parse_model(other).terms)


def _moderating(study: Study) -> Iterator[str]:
    if "moderation" in study.analysis:
        yield (
            "Moderation was tested with products of standardised variables, and each moderated equation "
            f"also had {study.moderator} as a predictor."
        )
    if tests := study.analysis.get("multi_group"):
        loadings = ", with equal loadings in both" * bool(study.analysis["path_model"]["latent"])
        yield f"Multi-group tests compared a model with free paths against one with equal paths{loadings}."
        cuts = [
            f"{study.name(name)} at {number(test['cut'])}"
            for name, test in tests.items()
            if test["cut"] is not None
        ]
        if cuts:
            yield f"Groups were split at the median ({listing(cuts)}); a score at the median counted as high."
