"""The planned results in plain sentences. Each claim is chosen by a test, and a null result says so."""

from collections import defaultdict
from collections.abc import Iterator

from serendip.design.model_syntax import parse_model
from serendip.report.apa import bounded, ci_is, equals, number, p_is, percent, significant
from serendip.report.sections.arm_behaviour import behaviour_findings
from serendip.report.sections.pairs import leader, oriented
from serendip.report.study import Study
from serendip.report.text import bold, capital, counted, listing, out_of, sentences, spelt, was
from serendip.stats.results.arms import RankTest
from serendip.stats.results.models import Interaction, Model, PathEffect

_SMALL_INTERACTION = 0.1
_SMALL_GROUP = 100


def main_findings(study: Study) -> list[str]:
    found = [
        *_algorithms(study),
        *behaviour_findings(study),
        *_drivers(study),
        *_moderation(study),
        *_replication(study),
    ]
    sample = study.analysis["sample"]
    return found or [
        f"{bold('There are no findings yet.')} Of {counted(sample['received'], 'response')} received, "
        f"{spelt(sample['analysed'])} could be used, and none of the planned tests could be run on them."
    ]


def focus(study: Study, available: list[str]) -> list[str]:
    """The variables that the study is about: its mediator and outcome, or in their place the last ones."""
    planned = (study.plan.mediator, study.plan.outcome)
    chosen = [*(name for name in planned if name and name in available), *reversed(available)]
    return sorted(list(dict.fromkeys(chosen))[:2], key=available.index)


def _algorithms(study: Study) -> Iterator[str]:
    tests = study.analysis.get("comparison")
    if not tests:
        return
    main = focus(study, list(tests))
    if not any(significant(test["p"]) for test in tests.values()):
        gaps = " ".join(_widest_gap(study, variable, tests[variable]) for variable in main)
        yield (
            f"{bold('There was no evidence that the algorithms differ')} in any of the "
            f"{counted(len(tests), 'perception')} compared. {gaps}"
        )
        return
    for variable in main:
        yield _winner(study, variable, tests[variable])
    if others := {variable: test for variable, test in tests.items() if variable not in main}:
        yield _other_perceptions(study, others)


def _winner(study: Study, variable: str, test: RankTest) -> str:
    name, best = study.name(variable), leader(test)
    if not significant(test["p"]):
        claim = bold(f"There was no evidence that the algorithms differ in {name}")
        return f"{claim} ({p_is(test['p'])}). {_widest_gap(study, variable, test)}"
    beaten = test["outperforms"].get(best, [])
    level = [arm for arm in test["mean_ranks"] if arm != best and arm not in beaten]
    if not beaten:
        claim = bold(f"The algorithms differed in {name}") + f" ({p_is(test['p'])}), with no clear winner."
        return sentences(claim, _widest_gap(study, variable, test), _fragile(test))
    gaps = listing(
        f"{study.arm(arm)} by {number(pair.points)} points ({ci_is(pair.points_ci)})"
        for arm in study.in_order(beaten)
        for pair in [oriented(test, best, arm)]
    )
    rank = "highest" if len(test["mean_ranks"]) > 2 else "higher"
    rated = f"was rated {rank}" if significant(test["p_holm"]) else "may have the edge"
    return sentences(
        bold(f"{study.arm(best)} {rated} in {name}")
        + f" ({equals('M', number(test['groups'][best]['mean']))}).",
        f"It led {gaps}.",
        f"It was not reliably ahead of {listing(map(study.arm, study.in_order(level)), 'or')}." * bool(level),
        _fragile(test),
    )


def _fragile(test: RankTest) -> str:
    if significant(test["p_holm"]):
        return ""
    return "This may be chance: it does not survive a correction for testing several perceptions."


def _widest_gap(study: Study, variable: str, test: RankTest) -> str:
    means = {arm: group["mean"] for arm, group in test["groups"].items()}
    order = sorted(means, key=means.__getitem__)
    pair = oriented(test, order[-1], order[0])
    return (
        f"The widest gap in {study.name(variable)}, {study.arm(order[-1])} over {study.arm(order[0])}, was "
        f"{number(pair.points)} points ({ci_is(pair.points_ci)}, unadjusted)."
    )


def _other_perceptions(study: Study, tests: dict[str, RankTest]) -> str:
    won: dict[str, list[str]] = defaultdict(list)
    unclear, level, fragile = [], [], []
    for variable, test in tests.items():
        best = leader(test)
        if not significant(test["p"]):
            level.append(variable)
        elif not significant(test["p_holm"]):
            fragile.append(variable)
        elif len(test["outperforms"].get(best, [])) == len(test["mean_ranks"]) - 1:
            won[best].append(variable)
        else:
            unclear.append(variable)
    above = "above every other algorithm" if len(study.analysis["arms"]) > 2 else "rated higher"
    return sentences(
        bold("Other perceptions."),
        *(f"{study.arm(arm)} was {above} in {study.names(names)}." for arm, names in won.items()),
        f"The algorithms differed in {study.names(unclear)}, without one above all others."
        if unclear
        else "",
        f"The evidence of a difference in {study.names(fragile)} did not survive a correction for multiple "
        "tests."
        if fragile
        else "",
        f"There was no evidence of a difference in {study.names(level, 'or')}." if level else "",
    )


def _drivers(study: Study) -> Iterator[str]:
    if model := study.analysis.get("path_model"):
        for outcome in focus(study, outcomes(model)):
            yield drivers_of(study, model, outcome)


def outcomes(model: Model) -> list[str]:
    """Each after its causes."""
    explained = {path["effect"] for path in model["paths"].values()}
    return [name for name in parse_model(model["syntax"]).causal_order if name in explained]


def drivers_of(study: Study, model: Model, outcome: str) -> str:
    paths = [path for path in model["paths"].values() if path["effect"] == outcome and path["p"] is not None]
    paths.sort(key=lambda path: -abs(path["standardized"]))
    real = [path for path in paths if significant(path["p"])]
    null = [path["cause"] for path in paths if path not in real]
    share = model["r2"].get(outcome)
    explained = "" if share is None else f"The model explains {percent(share, 0)} of its variance."
    if not real:
        return sentences(bold(f"No predictor was reliably related to {study.name(outcome)}."), explained)
    # One predictor is called the strongest only if its interval overlaps no other's.
    first, *others = real
    reach = min(map(abs, first["standardized_ci"]))
    rivals = [path for path in others if max(map(abs, path["standardized_ci"])) >= reach]
    clear = bool(others) and not rivals
    name = capital(study.name(outcome))
    if clear or not others:
        verb = ("rose" if first["standardized"] > 0 else "fell") + " most" * clear
        size = f"{equals('β', bounded(first['standardized']))}, {ci_is(first['standardized_ci'], unit=True)}"
        claim = bold(f"{name} {verb} with {study.name(first['cause'])}") + f" ({size})."
        alike = all(path["standardized"] * first["standardized"] > 0 for path in others)
        claim += f" It {'also ' * alike}{_directions(study, others)}." * clear
    elif rivals == others:
        claim = f"{bold(name)} {_directions(study, real)}, with no clearly strongest predictor."
    else:
        leaders = study.names(path["cause"] for path in (first, *rivals))
        claim = f"{bold(f'{name} was most closely tied to {leaders}.')} It {_directions(study, real)}."
    absent = f"There was no evidence of a direct path from {study.names(null, 'or')}." * bool(null)
    return sentences(claim, absent, explained)


def _directions(study: Study, paths: list[PathEffect]) -> str:
    signs: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        size = equals("β", bounded(path["standardized"]))
        signs["rose" if path["standardized"] > 0 else "fell"].append(f"{study.name(path['cause'])} ({size})")
    return ", and ".join(f"{verb} with {listing(causes)}" for verb, causes in signs.items())


def _moderation(study: Study) -> Iterator[str]:
    if text := sentences(_interactions(study), algorithm_by_moderator(study)):
        yield text
    if tests := study.analysis.get("multi_group"):
        differing = [name for name, test in tests.items() if significant(test["p"])]
        alike = [name for name in tests if name not in differing]
        evidence = listing(f"{study.name(name)} ({p_is(tests[name]['p'])})" for name in differing)
        yield sentences(
            bold("Groups."),
            f"The paths as a whole differed by {evidence}." * bool(differing),
            "In groups this small, that may be chance."
            * any(min(tests[name]["sizes"].values()) < _SMALL_GROUP for name in differing),
            f"There was no evidence that the paths differ by {study.names(alike, 'or')}." * bool(alike),
        )


def _interactions(study: Study) -> str:
    moderation = study.analysis.get("moderation")
    if not moderation or not (planned := list(moderation["interactions"].values())):
        return ""
    moderator = study.moderator
    if real := [term for term in planned if significant(term["p"])]:
        small = max(abs(term["estimate"]) for term in real) < _SMALL_INTERACTION
        return sentences(
            bold(f"{capital(moderator)} moderated {out_of(len(real), len(planned), 'path')} tested."),
            f"With higher {moderator}, {listing(_shift(study, term) for term in real)}.",
            f"{'These interactions are' if len(real) > 1 else 'The interaction is'} small." * small,
        )
    low, high = min(term["ci"][0] for term in planned), max(term["ci"][1] for term in planned)
    tested = f"any of the {spelt(len(planned))} paths" if len(planned) > 1 else "the path"
    return sentences(
        bold(f"There was no evidence that {moderator} moderates {tested} tested."),
        f"The data are compatible with interactions from {bounded(low)} to {bounded(high)}.",
    )


def _shift(study: Study, term: Interaction) -> str:
    low, *_, high = (slope["slope"] for slope in term["simple_slopes"])
    change = "stronger" if abs(high) > abs(low) else "weaker"
    if low * high < 0:
        change = "more positive" if high > low else "more negative"
    link = f"the path from {study.name(term['cause'])} to {study.name(term['effect'])}"
    return f"{link} was {change} (interaction {equals('β', bounded(term['estimate']))}, {p_is(term['p'])})"


def algorithm_by_moderator(study: Study) -> str:
    tests = study.analysis.get("arm_by_moderator")
    if not tests:
        return ""
    arms = {arm for test in tests.values() for arm in test["slopes"]}
    gaps = f"the differences between {study.arms(arms) if study.too_small(arms) else 'algorithms'}"
    if varying := [variable for variable, test in tests.items() if significant(test["p_holm"])]:
        return f"{capital(gaps)} in {study.names(varying)} depended on {study.moderator}."
    return f"There was no evidence that {gaps} depend on {study.moderator}."


def _replication(study: Study) -> Iterator[str]:
    replication = study.analysis.get("replication")
    if not replication or not (paths := replication["paths"].values()):
        return
    same, close = sum(path["replicated"] for path in paths), sum(path["paper_in_ci"] for path in paths)
    yield sentences(
        f"{bold('Against Chen et al. (2019),')} {out_of(same, len(paths), 'path')} in common "
        f"{was(same)} significant with the same sign. The published value lay within the 95% interval "
        f"for {out_of(close, len(paths), 'path')}.",
        "The two models have different predictors, so their values are not strictly comparable."
        * (not all(path["same_equation"] for path in paths)),
    )
