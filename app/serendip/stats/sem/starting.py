"""First estimates of a model's parameters: least squares, a rough guess, or semopy's solution."""

import logging
import warnings

import numpy as np
import pandas as pd

from serendip.design.model_syntax import Term
from serendip.stats.arrays import Floats
from serendip.stats.sem.structure import Structure


def least_squares(structure: Structure, sample: Floats) -> Floats:
    """Each equation on its own. Where the model has a closed form, this is the maximum of the likelihood."""
    direct, residual = np.zeros_like(sample), sample.copy()
    for name, cause_names in structure.spec.regressions.items():
        effect, causes = structure.place[name], [structure.place[cause] for cause in cause_names]
        shared = sample[..., causes, effect]
        weights = np.linalg.solve(sample[..., causes, :][..., causes], shared[..., None])[..., 0]
        direct[..., effect, causes] = weights
        residual[..., effect, :] = residual[..., :, effect] = 0
        residual[..., effect, effect] = sample[..., effect, effect] - (weights * shared).sum(axis=-1)
    rows, columns = structure.cells.rows, structure.cells.columns
    values = np.where(structure.cells.directed, direct[..., rows, columns], residual[..., rows, columns])
    return structure.parameters(values)


def rough_values(structure: Structure, sample: Floats) -> Floats:
    """A value for each term, such that Σ is positive definite. A factor looks like its first indicator."""
    loadings = structure.spec.loadings
    indicators = {name for names in loadings.values() for name in names}

    def stand_in(name: str) -> int:
        return stand_in(loadings[name][0]) if name in loadings else structure.place[name]

    def guess(term: Term) -> float:
        left, right = stand_in(term.left), stand_in(term.right)
        if term.operator == "=~":
            return float(np.copysign(np.sqrt(sample[right, right] / sample[left, left]), sample[left, right]))
        if term.operator == "~":
            return float(0.1 * sample[left, right] / sample[right, right])
        if term.left == term.right:
            return float(
                sample[left, left] * (0.5 if term.left in indicators or term.left in loadings else 1)
            )
        return float(0.02 * sample[left, right])

    return np.array([guess(term) for term in structure.terms])


def semopy_values(structure: Structure, sample: Floats, n: int) -> dict[tuple[str, ...], float]:
    """semopy's estimates by the key of each term; none if it fails. Importing it takes seconds."""
    import semopy

    # Its syntax has reserved words, and its defaults are not lavaan's: rename, and spell out every term.
    alias = {name: f"v{place}" for name, place in structure.place.items()}
    slots = list(zip(structure.terms, structure.table.slots, strict=True))
    lines = [
        f"{alias[t.left]} {t.operator} {f'{t.fixed:f}' if slot is None else f'p{slot}'}*{alias[t.right]}"
        for t, slot in slots
    ]
    # Its own search for starting values never ends when a factor has no fixed loading, so give it ours.
    guesses = structure.parameters(rough_values(structure, sample))
    lines += [f"START({guess:.10f}) p{slot}" for slot, guess in enumerate(guesses)]
    columns = [alias[name] for name in structure.spec.observed]
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            model = semopy.Model("\n".join(lines), cov_diag=True)
            model.fit(cov=pd.DataFrame(sample, columns, columns), n_samples=n)
    except (ArithmeticError, LookupError, SyntaxError, ValueError):
        return {}
    finally:
        logging.disable(level)
    names = [name for name, parameter in model.parameters.items() if parameter.active]
    found = dict(zip(names, model.param_vals, strict=True))
    return {term.key: float(found[f"p{slot}"]) for term, slot in slots if f"p{slot}" in found}
