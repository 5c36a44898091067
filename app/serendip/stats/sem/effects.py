"""Any function of a model's parameters, with its standard error and interval."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from serendip.design.model_syntax import Definition
from serendip.stats.arrays import Floats, diagonal
from serendip.stats.bootstrap import FEWEST_SAMPLES, bias_corrected, count_failures, resampled_covariances
from serendip.stats.cases import Cases
from serendip.stats.inference import Z95, around, normal_p
from serendip.stats.results.models import Bootstrap, Effect
from serendip.stats.sem.estimation import Solution
from serendip.stats.sem.structure import Implied, Structure

Quantities = Callable[[Implied], Floats]
"""Gives (2, samples, quantities): as estimated, then standardised."""

_CELLS_AT_ONCE = 1_000_000
_OPERATIONS: dict[type[ast.AST], Callable[[Floats, Floats], Floats]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}


@dataclass(frozen=True)
class Draws:
    parameters: Floats
    record: Bootstrap


def resample(cases: Cases, solution: Solution, values: Floats, subject: str) -> Draws | None:
    """The model's parameters in each bootstrap sample of these rows, if there are enough for intervals."""
    samples = cases.design.analysis.bootstrap
    if not samples:
        return None
    stacks = resampled_covariances(values, samples, cases.generator(cases.notes.section))
    parameters = np.concatenate([solution.refit(stack) for stack in stacks])
    if not solution.structure.has_closed_form:
        variances = _evaluate(solution.structure, lambda each: diagonal(each.covariances)[None], parameters)
        parameters = parameters[(variances[0] > 0).all(axis=1)]
    record = count_failures(samples, len(parameters), cases.notes, subject)
    return Draws(parameters, record) if len(parameters) >= FEWEST_SAMPLES else None


def estimate(solution: Solution, quantities: Quantities, draws: Draws | None = None) -> list[Effect]:
    """Standard errors by the delta method; intervals from the bootstrap where there is one."""
    structure, centre, spread = solution.structure, solution.parameters, solution.sampling_covariance
    steps = np.diag(1e-4 * np.sqrt(diagonal(spread)))
    evaluated = _evaluate(structure, quantities, np.vstack([centre, centre + steps, centre - steps]))
    values, (up, down) = evaluated[:, 0], np.split(evaluated[:, 1:], 2, axis=1)
    slopes = (up - down) / (2 * diagonal(steps)[:, None])
    errors = np.sqrt(((spread @ slopes) * slopes).sum(axis=1).clip(0))
    effects = [_normal_effect(*each) for each in np.vstack([values, errors]).T.tolist()]
    if draws:
        resampled = _evaluate(structure, quantities, draws.parameters)
        raw, standardised = (bias_corrected(values[kind], resampled[kind]) for kind in (0, 1))
        for index in np.flatnonzero(np.isfinite(resampled).all(axis=(0, 1))):
            effect = effects[index]
            effect["standardized_ci"] = standardised.limits[index].tolist()
            if effect["se"]:
                effect["ci"], effect["p_bootstrap"] = raw.limits[index].tolist(), float(raw.p[index])
    return effects


def term_values(structure: Structure) -> Quantities:
    """Every term, and after them every definition."""
    labelled = {term.label: row for row, term in enumerate(structure.terms) if term.label}

    def quantities(implied: Implied) -> Floats:
        values = np.stack([implied.values, structure.standardised(implied)])
        known = {label: values[..., row] for label, row in labelled.items()}
        for definition in structure.spec.definitions:
            result = _calculate(definition.tree, definition, known)
            known[definition.name] = np.broadcast_to(result, values.shape[:-1])
        return np.dstack([values, *(known[each.name] for each in structure.spec.definitions)])

    return quantities


def _evaluate(structure: Structure, quantities: Quantities, parameters: Floats) -> Floats:
    batches = np.array_split(parameters, 1 + len(parameters) * len(structure.place) ** 2 // _CELLS_AT_ONCE)
    return np.concatenate([quantities(structure.implied(batch)) for batch in batches], axis=1)


def _normal_effect(value: float, standardised: float, se: float, standardised_se: float) -> Effect:
    return {
        "estimate": value,
        "se": se,
        "z": value / se if se else None,
        "p": normal_p(value / se) if se else None,
        "ci": around(value, Z95 * se),
        "standardized": standardised,
        "standardized_se": standardised_se,
        "standardized_ci": around(standardised, Z95 * standardised_se),
    }


def _calculate(node: ast.expr, definition: Definition, known: dict[str, Floats]) -> Floats:
    match node:
        case ast.BinOp(left, operator, right):
            operands = _calculate(left, definition, known), _calculate(right, definition, known)
            return _OPERATIONS[type(operator)](*operands)
        case ast.UnaryOp(operand=operand):
            return -_calculate(operand, definition, known)
        case ast.Call(func=ast.Name(id=function), args=[argument]):
            return np.asarray(getattr(np, function)(_calculate(argument, definition, known)))
        case ast.Name(id=placeholder):
            return known[definition.labels[int(placeholder[1:])]]
    return np.array(ast.literal_eval(node), dtype=float)
