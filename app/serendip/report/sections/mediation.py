"""Direct, indirect and total effects."""

from collections.abc import Iterator

from serendip.report.apa import MISSING, bounded, ci_is, equals, interval, p_value
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.sections.model_tables import BOOTSTRAP_P, intervals_note
from serendip.report.study import Blocks, Study, holds
from serendip.report.text import italic, listing, see, sentences
from serendip.stats.results.models import Effect, MainModel

_HEADER = ["Predictor", *["β", "95% CI"] * 3]
_SPANNERS = [("", 1), ("Direct", 2), ("Indirect", 2), ("Total", 2)]


def mediation(study: Study) -> Blocks:
    model = study.analysis.get("path_model")
    if not model or not model["indirect"]:
        return
    outcome = _outcome(study, model)
    yield Heading("Mediation")
    yield Paragraph(sentences(*_summary(study, model, outcome)))
    title = f"Standardised effects on {study.name(outcome)}"
    yield Table(
        "mediation",
        title,
        _HEADER,
        _rows(study, model, outcome),
        _note(model),
        _SPANNERS,
    )


def details(study: Study) -> Blocks:
    model = study.analysis.get("path_model")
    if not model or not model["indirect"]:
        return
    others = [name for name in _mediated(model) if name != _outcome(study, model)]
    if others:
        rows = [row for name in others for row in ([study.label(name)], *_rows(study, model, name))]
        yield Table(
            "other-effects",
            "Standardised effects on the other outcomes",
            _HEADER,
            rows,
            _note(model),
            _SPANNERS,
        )
    rows = []
    for outcome in _mediated(model):
        routes = [
            [
                f"{study.label(route['cause'])}, via {' → '.join(map(study.name, route['through']))}",
                *_cells(route),
                p_value(route.get("p_bootstrap", route["p"])),
            ]
            for route in model["specific_indirect"].values()
            if route["effect"] == outcome
        ]
        rows += [[f"On {study.name(outcome)}"], *routes] if routes else []
    if rows:
        header = ["Route", "β", "95% CI", BOOTSTRAP_P if "bootstrap" in model else italic("p")]
        yield Table("routes", "Specific indirect effects", header, rows, intervals_note(model))


def _note(model: MainModel) -> str:
    return f"A dash marks an effect that the model does not have. {intervals_note(model)}"


def _mediated(model: MainModel) -> list[str]:
    return list(dict.fromkeys(effect["effect"] for effect in model["indirect"].values()))


def _outcome(study: Study, model: MainModel) -> str:
    mediated = _mediated(model)
    return study.plan.outcome if study.plan.outcome in mediated else mediated[-1]


def _cells(effect: Effect | None) -> list[str]:
    if not effect:
        return [MISSING, MISSING]
    return [bounded(effect["standardized"], 3), interval(effect["standardized_ci"], 3, unit=True)]


def _rows(study: Study, model: MainModel, outcome: str) -> list[list[str]]:
    kinds = (model["paths"], model["indirect"], model["total"])
    causes = {
        key: effect["cause"] for kind in kinds for key, effect in kind.items() if effect["effect"] == outcome
    }
    return [
        [study.label(cause), *_cells(direct), *_cells(indirect), *_cells(total or direct)]
        for key, cause in causes.items()
        for direct, indirect, total in [[kind.get(key) for kind in kinds]]
    ]


def _summary(study: Study, model: MainModel, outcome: str) -> Iterator[str]:
    indirect = [effect for effect in model["indirect"].values() if effect["effect"] == outcome]
    real = sorted(filter(holds, indirect), key=lambda effect: -abs(effect["standardized"]))
    yield (
        f"{see('mediation')} splits each effect on {study.name(outcome)} into a direct and an indirect part."
    )
    if real:
        sizes = (
            f"{study.name(effect['cause'])} ({equals('β', bounded(effect['standardized'], 3))}, "
            f"{ci_is(effect['standardized_ci'], 3, unit=True)})"
            for effect in real
        )
        yield f"The indirect effect was significant for {listing(sizes)}."
    if null := [effect["cause"] for effect in indirect if not holds(effect)]:
        yield f"There was no evidence of an indirect effect of {study.names(null, 'or')}."
    if model["specific_indirect"]:
        yield f"{see('routes')} follows each route."
