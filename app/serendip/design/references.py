"""Keeping scales, models and the plan in step when a variable is renamed or removed."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from serendip.design.document import design_from_data, design_to_data
from serendip.design.model_syntax import ModelSpec, parse_model
from serendip.design.study import StudyDesign

_MODELS = {"model": "path model", "hypothesised_model": "hypothesised model"}
_ROLES = ("moderator", "mediator", "outcome")
_LISTS = {"groups": "The multi-group test by", "cfa": "The factor analysis of"}


@dataclass(frozen=True)
class Removal:
    design: StudyDesign
    consequences: tuple[str, ...]
    """What else changes, a sentence each."""


def with_renamed(design: StudyDesign, old: str, new: str) -> StudyDesign:
    """Renames a question or a scale wherever the design names it."""
    if old == new:
        return design

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: renamed(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [renamed(inner) for inner in value]
        return new if value == old else value

    data = design_to_data(design)
    for question in (question for page in data["pages"] for question in page["questions"]):
        question["name"] = renamed(question["name"])
    data["scales"] = [renamed(scale) | {"label": scale["label"]} for scale in data["scales"]]
    plan = data["analysis"]
    plan |= {key: renamed(plan[key]) for key in (*_ROLES, *_LISTS, "moderated_paths") if key in plan}
    plan |= {key: re.sub(rf"(?<![\w.]){re.escape(old)}(?![\w.])", new, plan[key]) for key in _MODELS}
    return design_from_data(data)


def without(design: StudyDesign, names: Collection[str]) -> Removal:
    """Removes these questions and scales, and whatever cannot stand without them."""
    data, gone = design_to_data(design), set(names)
    consequences = (
        *_prune_pages(data, gone),
        *_prune_scales(design, data, gone),
        *_prune_models(data["analysis"], gone),
        *_prune_plan(design, data["analysis"], gone),
    )
    return Removal(design_from_data(data), consequences)


def _prune_pages(data: dict[str, Any], gone: set[str]) -> Iterator[str]:
    for page in data["pages"]:
        page["questions"] = [question for question in page["questions"] if question["name"] not in gone]
        if not page["questions"]:
            yield f"The page '{page['name']}' goes, as no question is left on it."
    data["pages"] = [page for page in data["pages"] if page["questions"]]


def _prune_scales(design: StudyDesign, data: dict[str, Any], gone: set[str]) -> Iterator[str]:
    """Adds the scales that lose all their items to `gone`."""

    def left(items: list[str]) -> list[str]:
        return [item for item in items if item not in gone]

    for scale in data["scales"]:
        label, size, items = design.label(scale["name"]), len(scale["items"]), left(scale["items"])
        if not items:
            gone.add(scale["name"])
            yield f"The scale {label} goes, as none of its items is left."
        elif len(items) < size:
            yield f"The scale {label} is scored from {len(items)} of its {size} items."
        factors = {factor: left(members) for factor, members in scale["factors"].items() if left(members)}
        scale |= {"items": items, "reversed": left(scale["reversed"]), "factors": factors}
    data["scales"] = [scale for scale in data["scales"] if scale["name"] not in gone]


def _prune_models(plan: dict[str, Any], gone: set[str]) -> Iterator[str]:
    for key, title in _MODELS.items():
        before = parse_model(plan[key])
        after = _model_without(before, gone)
        if lost := [f"{t.left} {t.operator} {t.right}" for t in before.terms if t not in after.terms]:
            plan[key] = after.syntax
            yield f"The {title} is written anew, without {', '.join(lost)}."


def _model_without(model: ModelSpec, gone: set[str]) -> ModelSpec:
    gone = set(gone)
    for variable in reversed(model.causal_order):  # indicators before the factors that they measure
        if variable in model.loadings and gone.issuperset(model.loadings[variable]):
            gone.add(variable)
    terms = tuple(term for term in model.terms if not gone & {term.left, term.right})
    labels = {term.label for term in terms}
    equalities = tuple(pair for pair in model.equalities if labels.issuperset(pair))
    definitions = []
    for definition in model.definitions:
        if labels.issuperset(definition.labels):
            definitions.append(definition)
            labels.add(definition.name)
    return ModelSpec(terms, tuple(definitions), equalities)


def _prune_plan(design: StudyDesign, plan: dict[str, Any], gone: set[str]) -> Iterator[str]:
    paths = plan["moderated_paths"]
    has_moderator = plan.get("moderator") not in gone
    plan["moderated_paths"] = [path for path in paths if has_moderator and not gone & set(path.values())]
    if lost := [f"{p['cause']} → {p['effect']}" for p in paths if p not in plan["moderated_paths"]]:
        yield f"Moderation is no longer tested on {', '.join(lost)}."
    for role in _ROLES:
        if plan.get(role) in gone:
            yield f"{design.label(plan.pop(role))} is no longer the {role}."
    for key, analysis in _LISTS.items():
        yield from (f"{analysis} {design.label(name)} is dropped." for name in plan[key] if name in gone)
        plan[key] = [name for name in plan[key] if name not in gone]
