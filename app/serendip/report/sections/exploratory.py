"""What the plan did not foresee: searches through models and paths, and perceptions against behaviour."""

from collections.abc import Iterator

from serendip.report.apa import (
    bounded,
    chi_square,
    count,
    equals,
    interval,
    number,
    p_value,
    significant,
)
from serendip.report.document import Paragraph, Table
from serendip.report.sections.arm_behaviour import BEHAVIOURS
from serendip.report.sections.comparison_details import HOLM
from serendip.report.sections.model_tables import paths_table
from serendip.report.study import Blocks, Study
from serendip.report.text import capital, counted, italic, listing, out_of, see, sentences, spelt
from serendip.stats.results.models import Modification
from serendip.stats.results.sample import Behaviour, OddsRatio

_MOST_NAMED = 4
_MEASURES = (
    "Relevance is the item’s co-click similarity to the person’s history, novelty its rarity in the log, "
    "unexpectedness the unfamiliarity of its category and domain, and timeliness how close in time others "
    "clicked it and the person’s recent items. Serendipity weights these four by the published paths."
)


def exploratory_findings(study: Study) -> list[str]:
    return [*_behaviour(study), *_screen(study), *_group_paths(study)]


def overview(study: Study) -> Blocks:
    texts = [sentences(*_searches(study)), sentences(*_logistic_fits(study)), sentences(*_offline(study))]
    if any(texts):
        yield Paragraph(
            "Nothing in this section was planned as a test. It can suggest hypotheses for a new sample."
        )
        yield from (Paragraph(text) for text in texts if text)


def details(study: Study) -> Blocks:
    analysis = study.analysis
    if (trimmed := analysis.get("trimmed_model")) and trimmed["paths"]:
        removed = f"Removed, in order: {listing(map(study.arrow, trimmed['removed']))}." * bool(
            trimmed["removed"]
        )
        note = sentences(removed, f"The {italic('p')} values ignore the search, so they are too small.")
        yield paths_table(
            study, "trimmed-paths", "Coefficients of the trimmed model (exploratory)", trimmed, note
        )
    yield from _modification_table(study)
    yield from _screen_table(study)
    for action, model in analysis.get("behaviour", {}).items():
        yield _behaviour_table(study, action, model)
    if measures := analysis.get("measures"):
        rows = [
            [
                study.label(row["perception"]),
                count(row["n"]),
                bounded(row["rho"]),
                interval(row["ci"], unit=True),
                p_value(row["p"]),
            ]
            for row in measures.values()
        ]
        header = ["Perception", italic("n"), "ρ", "95% CI", italic("p")]
        note = sentences(
            "ρ is the Spearman correlation of a perception with the offline measure of the same name.",
            _MEASURES * study.run_here,
        )
        yield Table(
            "offline-measures",
            "Offline measures against what people perceived (exploratory)",
            header,
            rows,
            note,
        )


def _some(items: list[str]) -> str:
    rest = len(items) - _MOST_NAMED
    return listing(items if rest <= 1 else [*items[:_MOST_NAMED], f"{spelt(rest)} others"])


def _behaviour(study: Study) -> Iterator[str]:
    null, diffuse = [], []
    for action, model in study.analysis.get("behaviour", {}).items():
        odds = {name: row["adjusted"] for name, row in model["predictors"].items()}
        signs: dict[str, list[str]] = {}
        for name in sorted(odds, key=lambda name: odds[name]["p"]):
            if significant(odds[name]["p_holm"]):
                ratio = odds[name]["odds_ratio"]
                named = f"{study.name(name)} ({equals('OR', number(ratio))})"
                signs.setdefault("rose" if ratio > 1 else "fell", []).append(named)
        if not significant(model["p"]):
            null.append(f"who {BEHAVIOURS[action]}")
        elif not signs:
            diffuse.append(f"who {BEHAVIOURS[action]}")
        else:
            directions = ", and ".join(f"{verb} with {_some(names)}" for verb, names in signs.items())
            yield (
                f"The odds that someone {BEHAVIOURS[action]} {directions}. Each ratio is for one standard "
                "deviation, with the other perceptions held constant."
            )
    if diffuse:
        yield (
            f"Together the perceptions predicted {listing(diffuse)}, but with the others held constant no "
            "single one passed Holm’s correction."
        )
    if null:
        yield f"There was no evidence that the perceptions predict {listing(null, 'or')}."


def _screen(study: Study) -> Iterator[str]:
    moderation = study.analysis.get("moderation")
    others = [term for term in moderation["screen"].values() if not term["planned"]] if moderation else []
    found = [
        f"{study.name(term['cause'])} → {study.name(term['effect'])} "
        f"(interaction {equals('β', bounded(term['estimate']))})"
        for term in sorted(others, key=lambda term: -abs(term["estimate"]))
        if significant(term["p_holm"])
    ]
    if found:
        yield (
            f"In a screen with Holm’s correction, {study.moderator} moderated "
            f"{counted(len(found), 'further path')}: {_some(found)}."
        )
    elif others:
        yield (
            f"A screen of the other paths found none that {study.moderator} moderates, after Holm’s "
            "correction."
        )


def _group_paths(study: Study) -> Iterator[str]:
    for variable, test in study.analysis.get("multi_group", {}).items():
        if paths := [
            study.arrow(key) for key, row in test["differences"].items() if significant(row["p_holm"])
        ]:
            yield (
                f"After Holm’s correction, {counted(len(paths), 'path')} differed by "
                f"{study.name(variable)}: {_some(paths)}."
            )


def _searches(study: Study) -> Iterator[str]:
    analysis = study.analysis
    if (trimmed := analysis.get("trimmed_model")) and trimmed["paths"]:
        main = analysis["path_model"]["paths"] if "path_model" in analysis else {}
        yield (
            "Starting from all possible paths and dropping the least significant one at a time left "
            f"{counted(len(trimmed['paths']), 'path')} ({see('trimmed-paths')}). The main model has "
            f"{out_of(len(trimmed['paths'].keys() & main.keys()), len(trimmed['paths']), 'path')}."
        )
    if indices := _modifications(study).get("Path model"):
        yield (
            "Among the additions examined, the largest modification index was "
            f"{number(indices[0]['index'])}, for {_change(study, indices[0])} "
            f"({see('modification-indices')})."
        )
    if (moderation := analysis.get("moderation")) and (screen := moderation["screen"].values()):
        real = sum(significant(term["p_holm"]) for term in screen)
        yield (
            f"In a screen for moderation by {study.moderator}, {out_of(real, len(screen), 'path')} "
            f"passed Holm’s correction ({see('moderation-screen')})."
        )


def _logistic_fits(study: Study) -> Iterator[str]:
    for action, model in study.analysis.get("behaviour", {}).items():
        yield (
            f"Of {model['n']:,} people, {model['events']:,} {BEHAVIOURS[action]}. A logistic regression on "
            f"the perceptions gave {chi_square(model['chi2'], model['df'], model['p'])}, McFadden’s "
            f"{equals('R²', bounded(model['mcfadden_r2'], 3))} and an area under the ROC curve of "
            f"{bounded(model['auc'])} ({see(f'predicting-{action}')})."
        )


def _offline(study: Study) -> Iterator[str]:
    if measures := study.analysis.get("measures"):
        values = sorted(row["rho"] for row in measures.values())
        spread = bounded(values[0]) if len(values) == 1 else f"{bounded(values[0])} to {bounded(values[-1])}"
        yield (
            f"Measures computed from the click log correlated at {spread} with the perceptions that they "
            f"stand for ({see('offline-measures')})."
        )


def _modifications(study: Study) -> dict[str, list[Modification]]:
    main = study.analysis.get("path_model")
    found = {"Path model": main["modification_indices"] if main else []}
    for name, analysis in study.analysis.get("cfa", {}).items():
        found[f"{study.label(name)}, one factor"] = analysis["one_factor"]["modification_indices"]
        if "subscales" in analysis:
            found[f"{study.label(name)}, subscales"] = analysis["subscales"]["modification_indices"]
    return {title: indices for title, indices in found.items() if indices}


def _change(study: Study, modification: Modification) -> str:
    left, operator, right = modification["syntax"].split()
    left, right = study.name(left), study.name(right)
    changes = {"~": f"a path from {right} to {left}", "~~": f"a covariance of {left} and {right}"}
    return changes.get(operator, f"a loading of {right} on {left}")


def _modification_table(study: Study) -> Blocks:
    rows: list[list[str]] = []
    for title, indices in _modifications(study).items():
        rows.append([title])
        rows += [
            [capital(_change(study, row)), number(row["index"]), number(row["expected_change"], 3)]
            for row in indices
        ]
    if rows:
        note = "An index estimates the fall in χ² if this one parameter were added."
        header = ["Addition", "Index", "Expected change"]
        yield Table("modification-indices", "Modification indices (exploratory)", header, rows, note)


def _screen_table(study: Study) -> Blocks:
    moderation = study.analysis.get("moderation")
    if not moderation or not moderation["screen"]:
        return
    rows = [
        [
            study.path(f"{term['cause']} -> {term['effect']}"),
            bounded(term["estimate"], 3),
            interval(term["ci"], 3, unit=True),
            p_value(term["p"]),
            p_value(term["p_holm"]),
            "Yes" if term["planned"] else "No",
        ]
        for term in moderation["screen"].values()
    ]
    title = f"Every path screened for moderation by {study.moderator} (exploratory)"
    note = "Each interaction was added on its own. Holm’s correction is over the paths."
    yield Table("moderation-screen", title, ["Path", "β", "95% CI", italic("p"), HOLM, "Planned"], rows, note)


def _behaviour_table(study: Study, action: str, model: Behaviour) -> Table:
    def cells(odds: OddsRatio) -> list[str]:
        return [number(odds["odds_ratio"]), interval(odds["ci"]), p_value(odds["p_holm"])]

    return Table(
        f"predicting-{action}",
        f"Perceptions as predictors of who {BEHAVIOURS[action]} (exploratory)",
        ["Perception", "AUC", *[italic("OR"), "95% CI", HOLM] * 2],
        [
            [study.label(name), bounded(row["auc"]), *cells(row["alone"]), *cells(row["adjusted"])]
            for name, row in model["predictors"].items()
        ],
        f"{italic('OR')} is the odds ratio for one standard deviation, and AUC the area under the ROC curve. "
        "Holm’s correction is over the perceptions; the intervals are not adjusted.",
        [("", 1), ("Alone", 4), ("With the others held constant", 3)],
    )
