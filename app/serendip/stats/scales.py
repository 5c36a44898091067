"""Whether a scale's items measure one thing: reliability, principal components and factor analysis."""

import numpy as np
from scipy.special import fdtri

from serendip.design.model_syntax import ModelSpec, Term
from serendip.design.questionnaire import Scale
from serendip.stats.arrays import Floats, correlation, covariance, diagonal
from serendip.stats.cases import Cases
from serendip.stats.inference import chi_square
from serendip.stats.notes import NotComputableError, listed, require_responses
from serendip.stats.results.models import FactorAnalysis, FactorModel
from serendip.stats.results.sample import Components, ScaleQuality
from serendip.stats.scoring import points, reverse_keyed
from serendip.stats.sem.estimation import fit_model
from serendip.stats.sem.fit_indices import modification_indices
from serendip.stats.sem.summary import summarise

_ACCEPTABLE_ALPHA = 0.7


def scale_quality(cases: Cases) -> dict[str, ScaleQuality]:
    """Of each scale with several items, of which the data have any."""
    scales = {
        scale.name: scale
        for scale in cases.design.scales
        if len(scale.items) > 1 and any(item in cases.numbers for item in scale.items)
    }
    if not scales and (absent := [cases.label(s.name) for s in cases.design.scales if len(s.items) > 1]):
        raise NotComputableError(f"The data have no answers to the items of {listed(absent)}.")
    return cases.notes.each(scales, lambda name: _quality(cases, scales[name]))


def _quality(cases: Cases, scale: Scale) -> ScaleQuality:
    """Cronbach's alpha with Feldt's interval, on the rows that have every item. Checked against psych."""
    label = cases.label(scale.name)
    values = reverse_keyed(cases.complete(scale.items), scale, points(cases.design, scale.name))
    n, size = values.shape
    require_responses(n, 10, f"the reliability of {label}")
    cases.require_variation(np.column_stack([values, values.sum(axis=1)]), [*scale.items, scale.name])
    covariances = covariance(values)
    variances, with_total = diagonal(covariances), covariances.sum(axis=1)
    rest_variances = covariances.sum() - 2 * with_total + variances
    item_total = (with_total - variances) / np.sqrt(variances * rest_variances)
    alpha = float(size / (size - 1) * (1 - variances.sum() / covariances.sum()))
    eigenvalues, vectors = (each[..., ::-1] for each in np.linalg.eigh(correlation(covariances)))
    result: ScaleQuality = {
        "n": n,
        "alpha": alpha,
        "alpha_ci": (1 - (1 - alpha) * fdtri(n - 1, (n - 1) * (size - 1), [0.975, 0.025])).tolist(),
        "item_total": dict(zip(scale.items, item_total.tolist(), strict=True)),
        "alpha_if_deleted": {},
        "eigenvalues": eigenvalues.clip(0).tolist(),
    }
    if size > 2:
        without = (size - 1) / (size - 2) * (1 - (variances.sum() - variances) / rest_variances)
        result["alpha_if_deleted"] = dict(zip(scale.items, without.tolist(), strict=True))
        result["pca"] = _components(scale, eigenvalues, vectors)
    if against := [cases.label(item) for item, r in result["item_total"].items() if r < 0]:
        verb = "correlates" if len(against) == 1 else "correlate"
        cases.notes.warn(
            f"{listed(against)} {verb} negatively with the rest of {label}. Nothing was reversed beyond what "
            "the design says; check the wording and the coding."
        )
    if size > 2 and alpha < _ACCEPTABLE_ALPHA:
        shown = f"{alpha:.2f}".replace("0.", ".") if alpha > -1 else f"{alpha:.2f}"
        cases.notes.warn(f"{label} has a low reliability (α = {shown}), which weakens its effects.")
    return result


def _components(scale: Scale, eigenvalues: Floats, vectors: Floats) -> Components:
    """In order of the variance explained after rotation, each with a positive sum of loadings."""
    count = max(1, int((eigenvalues > 1).sum()))
    loadings = varimax(vectors[:, :count] * np.sqrt(eigenvalues[:count]))
    loadings = loadings[:, np.argsort(-np.square(loadings).sum(axis=0), kind="stable")]
    loadings *= np.where(loadings.sum(axis=0) < 0, -1, 1)
    return {
        "count": count,
        "loadings": dict(zip(scale.items, loadings.tolist(), strict=True)),
        "variance_shares": np.square(loadings).mean(axis=0).tolist(),
    }


def varimax(loadings: Floats) -> Floats:
    """Kaiser's (1958) rotation of one pair of components at a time, with his normalisation of the rows."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12)
    rotated = loadings / lengths
    for _ in range(200):
        largest = 0.0
        for first, second in zip(*np.triu_indices(loadings.shape[1], 1), strict=True):
            plane = rotated[:, first] + 1j * rotated[:, second]
            angle = np.angle(np.mean(plane**4) - np.mean(plane**2) ** 2) / 4
            plane *= np.exp(-1j * angle)
            rotated[:, first], rotated[:, second] = plane.real, plane.imag
            largest = max(largest, abs(angle))
        if largest < 1e-9:
            break
    return np.asarray(rotated * lengths)


def factor_analyses(cases: Cases) -> dict[str, FactorAnalysis]:
    scales = {scale.name: scale for scale in cases.design.scales}
    return cases.notes.each(cases.design.analysis.cfa, lambda name: _factor_analysis(cases, scales[name]))


def _factor_analysis(cases: Cases, scale: Scale) -> FactorAnalysis:
    """One factor against the scale's published subscales, on items that all point the same way."""
    label = cases.label(scale.name)
    if len(scale.items) < 3:
        raise NotComputableError(f"A factor analysis needs three items, and {label} has {len(scale.items)}.")
    keyed = reverse_keyed(cases.matrix(scale.items), scale, points(cases.design, scale.name))
    items = Cases(cases.design, cases.n, dict(zip(scale.items, keyed.T, strict=True)), {}, cases.notes)
    single = _factor_model(items, {scale.name: scale.items}, f"the one-factor model of {label}")
    result: FactorAnalysis = {"one_factor": single}
    if len(scale.factors) > 1:
        subject = f"the model of the subscales of {label}"
        if split := cases.notes.attempt("subscales", _factor_model, items, scale.factors, subject):
            result["subscales"] = split
            nested = sorted(item for each in scale.factors.values() for item in each) == sorted(scale.items)
            if nested and (df := single["fit"]["df"] - split["fit"]["df"]) > 0:
                result["difference"] = chi_square(single["fit"]["chi2"] - split["fit"]["chi2"], df)
    return result


def _factor_model(items: Cases, factors: dict[str, tuple[str, ...]], subject: str) -> FactorModel:
    if clash := [name for name in factors if name in items.numbers]:
        raise NotComputableError(f"The subscale '{clash[0]}' has the name of an item; give it another.")
    terms = tuple(Term(factor, "=~", item) for factor, names in factors.items() for item in names)
    solution = fit_model(items, ModelSpec(terms))
    return {
        **summarise(solution, items.notes, subject, keyed=True),
        "modification_indices": modification_indices(solution),
    }
