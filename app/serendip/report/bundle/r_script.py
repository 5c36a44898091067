"""What the bundle's R script needs to know of a study. Text enters it only as quoted strings."""

from dataclasses import replace
from typing import Any

from serendip.design.model_syntax import ModelSpec, parse_model
from serendip.report.study import Study
from serendip.stats.results.models import Model, Moderation
from serendip.stats.scoring import points


def script_inputs(study: Study, columns: set[str]) -> dict[str, Any]:
    """Only those results that were computed, and that the published columns can reproduce."""
    analysis, design = study.analysis, study.design
    scales = [scale for scale in design.scales if columns.issuperset(scale.items)]
    known = columns | {scale.name for scale in scales}

    def syntax(model: Model | None) -> list[str]:
        reproducible = model and known.issuperset(parse_model(model["syntax"]).observed)
        return model["syntax"].splitlines() if model and reproducible else []

    model = syntax(analysis.get("path_model"))
    moderation = analysis.get("moderation")
    moderated = model and moderation and moderation["interactions"] and moderation["moderator"] in known
    without = analysis.get("without_outliers")
    return {
        "plan": study.plan,
        "texts": [name for name in ("algorithm", *analysis["sample"]["categories"]) if name in columns],
        "scales": [(scale, points(design, scale.name)) for scale in scales],
        "reliable": [name for name in analysis.get("scales", {}) if name in known],
        "described": [name for name in analysis.get("descriptives", {}) if name in known],
        "model": model,
        "labelled": _labelled(model),
        "hypothesised": syntax(analysis.get("hypothesised_model")),
        "without_outliers": bool(model and without and "path_model" in without),
        "moderation": _moderation(moderation, model) if moderation and moderated else None,
        "groups": [
            (name, test["cut"] is not None, list(test["sizes"]))
            for name, test in analysis.get("multi_group", {}).items()
            if model and name in known
        ],
        "compared": [(name, sorted(test["groups"])) for name, test in analysis.get("comparison", {}).items()],
        "revisit_arms": list(analysis["revisit"]["arms"]) if "revisit" in analysis else [],
    }


def r_value(value: str | list[str] | tuple[str, ...]) -> str:
    """An R string, or a vector of them, in ASCII whatever the text holds."""
    if not isinstance(value, str):
        return f"c({', '.join(map(r_value, value))})" if value else "character()"
    plain = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in value)
    return f'"{"".join(plain)}"'


def _labelled(model: list[str]) -> list[str]:
    """The model with one label for each set of parameters that it ties. Nothing if it has no labels."""
    spec = parse_model("\n".join(model))
    shared = {term.label: term.label for term in spec.terms}
    for first, second in spec.equalities:
        shared = {old: shared[first] if new == shared[second] else new for old, new in shared.items()}
    terms = tuple(replace(term, label=shared[term.label]) for term in spec.terms)
    return ModelSpec(terms).syntax.splitlines() if any(shared) else []


def _moderation(moderation: Moderation, model: list[str]) -> dict[str, Any]:
    """The lines that join the model: each product and the moderator, covarying with the other causes."""
    spec, moderator = parse_model("\n".join(model)), moderation["moderator"]
    terms = [(key, term["cause"], term["effect"]) for key, term in moderation["interactions"].items()]
    pairs = [(effect, name) for _, cause, effect in terms for name in (moderator, f"{moderator}.x.{cause}")]
    lines = [
        f"{effect} ~ {name}" for effect, name in dict.fromkeys(pairs) if (name, effect) not in spec.paths
    ]
    new = list(dict.fromkeys(name for _, name in pairs if name not in spec.observed))
    explained = {*spec.regressions, *(name for items in spec.loadings.values() for name in items)}
    causes = [name for name in (*spec.observed, *spec.loadings) if name not in explained]
    lines += [f"{name} ~~ {' + '.join([*causes, *new[:place]])}" for place, name in enumerate(new)]
    return {"moderator": moderator, "terms": terms, "lines": lines, "variables": list(spec.observed)}
