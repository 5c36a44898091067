"""Models as path diagrams: the main one, and the one that sets two groups side by side."""

from collections.abc import Mapping

from serendip.report.apa import STAR_NOTE, bounded, count, equals, significant, starred
from serendip.report.document import Figure
from serendip.report.figures.canvas import BLUE, DARK_ORANGE, GREY, INK, PALE_ORANGE
from serendip.report.figures.path_diagram import Edge, Node, Note, path_diagram
from serendip.report.sections.findings import outcomes
from serendip.report.study import Blocks, Study
from serendip.report.text import italic, see, sentences
from serendip.stats.results.models import Model, MultiGroup, PathEffect

MOST_ARROWS = 100


def drawn_paths(model: Model) -> dict[str, PathEffect]:
    """The structural paths, or the loadings of a model that has none. Nothing, if no page could hold them."""
    paths = model["paths"] or model["loadings"]
    return paths if len(paths) <= MOST_ARROWS else {}


def main_diagram(study: Study, model: Model) -> Blocks:
    paths = drawn_paths(model)
    if not paths:
        return
    moderation = study.analysis.get("moderation")
    terms = {(t["cause"], t["effect"]): t for t in moderation["interactions"].values()} if moderation else {}
    edges = []
    for path in paths.values():
        faint = path["p"] is not None and not significant(path["p"])
        notes = [Note(starred(path["standardized"], path["p"]), GREY if faint else INK)]
        if term := terms.get((path["cause"], path["effect"])):
            notes.append(interaction_note(starred(term["estimate"], term["p"])))
        edges.append(Edge(path["cause"], path["effect"], tuple(notes), path["standardized"], faint))
    nodes = _nodes(study, model, {name: (equals("R²", bounded(r2)),) for name, r2 in model["r2"].items()})
    moderated = any(len(edge.notes) > 1 for edge in edges)
    keys = [(interaction_note("β"), f"Interaction with {study.moderator}")] * moderated
    covariances = _covariances(model, {node.name for node in nodes})
    title = "The path model with standardised coefficients"
    note = sentences(
        "Thicker lines are stronger paths.",
        "Dashed paths are not significant." * any(edge.faint for edge in edges),
        "Interactions come from a second model that adds the products." * moderated,
        "Double arrows are correlations of residuals." * bool(covariances),
        f"Ovals are latent variables; {see('loadings')} gives their indicators." * bool(model["loadings"]),
        "Correlations between exogenous variables are not drawn.",
        STAR_NOTE,
    )
    drawing = path_diagram(nodes, edges + covariances, keys, title, study.facts.simulated)
    yield Figure("path-diagram", title, drawing, note)


def interaction_note(coefficient: str) -> Note:
    return Note(f"× {coefficient}", DARK_ORANGE, PALE_ORANGE)


def group_diagram(study: Study, test: MultiGroup) -> Blocks:
    high, low = test["groups"].get("high"), test["groups"].get("low")
    if not (high and low and high["paths"] and drawn_paths(high)):
        return
    sides = (("H", high, BLUE), ("L", low, DARK_ORANGE))
    edges = []
    for key, path in high["paths"].items():
        differs = key in test["differences"] and significant(test["differences"][key]["p_holm"])
        notes = tuple(
            Note(f"{letter} {starred(own['standardized'], own['p'])}", colour, bold=differs)
            for letter, model, colour in sides
            for own in [model["paths"][key]]
        )
        edges.append(Edge(path["cause"], path["effect"], notes, 0.5 if differs else 0.05))
    explained = {
        name: (f"{italic('R²')} H {bounded(r2)}, L {bounded(low['r2'].get(name))}",)
        for name, r2 in high["r2"].items()
    }
    keys = [
        (Note(letter, colour), f"{level} {study.moderator} ({equals('n', count(model['fit']['n']))})")
        for level, (letter, model, colour) in zip(("High", "Low"), sides, strict=True)
    ]
    title = f"The path model among people high and low in {study.moderator}"
    marked = any(edge.notes[0].bold for edge in edges)
    note = sentences(
        "Coefficients are standardised within each group, and their stars come from normal theory.",
        "Thick lines with bold numbers mark the paths that differ"
        if marked
        else "No single path differs significantly",
        "between the groups, by tests of the unstandardised weights with Holm’s correction.",
        STAR_NOTE,
    )
    drawing = path_diagram(_nodes(study, high, explained), edges, keys, title, study.facts.simulated)
    yield Figure("group-diagram", title, drawing, note)


def _nodes(study: Study, model: Model, details: Mapping[str, tuple[str, ...]]) -> list[Node]:
    paths = drawn_paths(model).values()
    names = sorted({name for path in paths for name in (path["cause"], path["effect"])})
    effects = {path["effect"] for path in paths}
    return [
        Node(
            name, study.label(name), details.get(name, ()) if name in effects else (), name in model["latent"]
        )
        for name in names
    ]


def _covariances(model: Model, drawn: set[str]) -> list[Edge]:
    """Those of residuals. Exogenous variables all covary, which would only crowd the picture."""
    edges = []
    for key, effect in model["covariances"].items():
        first, second = key.split(" ~~ ")
        if first != second and {first, second} <= drawn and {first, second} & set(outcomes(model)):
            note = Note(starred(effect["standardized"], effect["p"]), GREY)
            edges.append(Edge(first, second, (note,), two_headed=True))
    return edges
