"""Every parameter of a model: those written, and those that lavaan's `sem(fixed.x = FALSE)` adds."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations

from serendip.design.model_syntax import ModelError, ModelSpec, Term, check_model

MAX_PARAMETERS = 1200


@dataclass(frozen=True)
class ModelTable:
    spec: ModelSpec
    terms: tuple[Term, ...]
    slots: tuple[int | None, ...]
    """Each term's place among the free parameters: None if it is fixed, shared if constrained equal."""

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.spec.observed, *self.spec.loadings)

    @property
    def free(self) -> int:
        return len(set(self.slots) - {None})

    @property
    def df(self) -> int:
        observed = len(self.spec.observed)
        return observed * (observed + 1) // 2 - self.free


@dataclass(frozen=True)
class ModelSummary:
    observed: tuple[str, ...]
    latent: tuple[str, ...]
    paths: int
    parameters: int
    df: int
    warnings: tuple[str, ...]


def summarise_model(syntax: str, variables: tuple[str, ...]) -> ModelSummary:
    """What can be said of a model before there is data."""
    spec = check_model(syntax, variables)
    table = build_table(spec)
    warnings = model_warnings(table, variables)
    if table.df < 0:
        warnings.insert(0, too_many_parameters(table))
    return ModelSummary(
        spec.observed, tuple(spec.loadings), len(spec.paths), table.free, table.df, tuple(warnings)
    )


def build_table(spec: ModelSpec) -> ModelTable:
    written = {term.key for term in spec.terms}
    markers = {(factor, indicators[0]) for factor, indicators in spec.loadings.items()}
    terms = [
        replace(term, fixed=1.0)
        if term.operator == "=~"
        and (term.left, term.right) in markers
        and term.fixed is None
        and not term.freed
        else term
        for term in spec.terms
    ]
    terms += [term for term in _implied_terms(spec) if term.key not in written]
    if len(terms) > MAX_PARAMETERS:
        raise ModelError(f"the model has {len(terms):,} parameters, and may have at most {MAX_PARAMETERS:,}")

    group_of = _label_groups(spec)
    fixed = {group_of[term.label]: term.fixed for term in terms if term.label and term.fixed is not None}
    terms = [
        replace(term, fixed=fixed.get(group_of[term.label])) if term.label and term.fixed is None else term
        for term in terms
    ]
    places: dict[object, int] = {}
    slots = [
        places.setdefault(group_of[term.label] if term.label else row, len(places))
        if term.fixed is None
        else None
        for row, term in enumerate(terms)
    ]
    return ModelTable(spec, tuple(terms), tuple(slots))


def too_many_parameters(table: ModelTable) -> str:
    return (
        f"The model is not identified: it has {table.free} free parameters, but its variables have only "
        f"{table.free + table.df} variances and covariances."
    )


def model_warnings(table: ModelTable, variables: tuple[str, ...]) -> list[str]:
    """What is valid, but may not be what its author meant."""
    spec = table.spec
    warnings = []
    if spec.terms and table.df == 0:
        warnings.append("The model has no degrees of freedom, so it fits any data and its fit says nothing.")
    linked = {term.key for term in table.terms}
    unexplained = [name for name in spec.causal_order if name not in _explained(spec)]
    apart = [pair for pair in combinations(unexplained, 2) if Term(pair[0], "~~", pair[1]).key not in linked]
    if apart:
        first, second = apart[0]
        more = f", one of {len(apart)} such pairs of causes," if len(apart) > 1 else ""
        warnings.append(
            f"As in lavaan, the model holds {first} and {second}{more} uncorrelated. To let them correlate, "
            f"add lines such as '{first} ~~ {second}'."
        )
    if confusing := [term for term in spec.terms if term.label in variables]:
        warnings.append(
            f"In '{confusing[0].label}*{confusing[0].right}', {confusing[0].label} only labels the path. To "
            "test an interaction, set a moderator in the analysis plan."
        )
    return warnings


def _explained(spec: ModelSpec) -> set[str]:
    return {*spec.regressions, *(name for names in spec.loadings.values() for name in names)}


def _implied_terms(spec: ModelSpec) -> list[Term]:
    uses = Counter(name for names in spec.loadings.values() for name in names)
    sole_indicators = {names[0] for names in spec.loadings.values() if len(names) == 1 == uses[names[0]]}
    causes = {cause for cause, _ in spec.paths}
    explained = _explained(spec)
    # lavaan stops treating a cause as exogenous once a `~~` line mentions it.
    mentioned = {name for pair in spec.covariances for name in pair}
    blocks = (
        [name for name in spec.observed if name in causes - explained - mentioned],
        [name for name in spec.loadings if name not in explained],
        [name for name in spec.regressions if name not in causes and name not in uses],
    )
    variances = [Term(name, "~~", name, 0.0 if name in sole_indicators else None) for name in spec.observed]
    variances += [Term(name, "~~", name) for name in spec.loadings]
    return variances + [Term(a, "~~", b) for block in blocks for a, b in combinations(block, 2)]


def _label_groups(spec: ModelSpec) -> dict[str, str]:
    group_of = {term.label: term.label for term in spec.terms if term.label}
    for first, second in spec.equalities:
        kept, merged = group_of[first], group_of[second]
        group_of = {label: kept if group == merged else group for label, group in group_of.items()}
    return group_of
