"""Responses made by a program, from a population whose coefficients are known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from serendip.design.questionnaire import Choice, Likert, Number, Question
from serendip.design.study import StudyDesign
from serendip.errors import SerendipError
from serendip.stats.answer_noise import AnswerNoise
from serendip.stats.arrays import Floats, Integers, is_regular
from serendip.stats.population import Population, paper_population
from serendip.stats.scoring import items_of, points, reverse_keyed

_PILOT_SIZE = 40_000
_ITEM_CORRELATION = 0.42
_OTHER_REVISIT_RATE = 0.05


@dataclass
class _Equation:
    """How one variable follows from the arm and earlier variables, in standard deviations."""

    name: str
    items: int
    points: int
    weights: dict[str, float]
    products: dict[str, float]
    by_arm: Floats
    shared_sd: float = 0.0
    noise: AnswerNoise | None = None

    @property
    def middle(self) -> float:
        return (self.points + 1) / 2

    @property
    def sd(self) -> float:
        """Single statements spread wider than the items of a trait scale, as in real answers."""
        if self.items == 1:
            return (self.points - 1) * (0.325 if self.points > 2 else 0.5)
        item_sd = (self.points - 1) * (0.275 if self.points > 2 else 0.5)
        return item_sd * float(np.sqrt((1 + (self.items - 1) * _ITEM_CORRELATION) / self.items))


@dataclass(frozen=True)
class Draw:
    arms: Integers
    scores: dict[str, Floats]
    """Standardised by the population's mean and standard deviation."""
    items: dict[str, Floats]
    """For each variable its answers, one item a column, before any is reversed."""


class Simulator:
    """Draws the population's variables, and any others asked for as unrelated to them."""

    def __init__(self, design: StudyDesign, population: Population, others: Iterable[str] = ()) -> None:
        self._moderator = population.moderator
        self._block = np.repeat(np.arange(len(design.arms)), [arm.weight for arm in design.arms])
        self._equations = _equations(design, population, others)
        rng = np.random.default_rng(0)
        self._answer(self._equations, self.allocate(_PILOT_SIZE, rng), rng)

    def allocate(self, n: int, rng: np.random.Generator) -> Integers:
        """Shuffled blocks, by the arms' weights."""
        blocks = np.tile(self._block, (-(-n // len(self._block)), 1))
        return np.asarray(rng.permuted(blocks, axis=1).ravel()[:n])

    def draw(self, arms: Integers, rng: np.random.Generator, only: Iterable[str] | None = None) -> Draw:
        """With `only`, just those variables and what they depend on."""
        needed = {equation.name for equation in self._equations} if only is None else set(only)
        for equation in reversed(self._equations):
            if equation.name in needed:
                needed |= {*equation.weights, *equation.products}
                needed |= {self._moderator} if equation.products else set()
        return self._answer([each for each in self._equations if each.name in needed], arms, rng)

    def _answer(self, equations: list[_Equation], arms: Integers, rng: np.random.Generator) -> Draw:
        draw = Draw(arms, {}, {})
        for equation in equations:
            expected = equation.by_arm[arms]
            for cause, weight in equation.weights.items():
                expected += weight * draw.scores[cause]
            for cause, weight in equation.products.items():
                expected += weight * draw.scores[cause] * draw.scores[self._moderator]
            noise = equation.noise or _calibrate(equation, expected, rng)
            if equation.shared_sd:
                expected += equation.shared_sd * rng.standard_normal(len(arms))
            means = equation.middle + equation.sd * expected
            answers = np.stack([noise.draw(means, rng) for _ in range(equation.items)]).T
            draw.items[equation.name] = answers
            draw.scores[equation.name] = (answers.mean(axis=1) - equation.middle) / equation.sd
        return draw


def simulate(
    design: StudyDesign,
    n: int,
    *,
    seed: int = 1,
    population: Population | None = None,
    arms: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Complete responses to every question. The default population is the one that the paper describes."""
    population = population or paper_population(design)
    simulator = Simulator(design, population, _unrelated_variables(design, population))
    rng = np.random.default_rng(seed)
    names = [arm.name for arm in design.arms]
    assigned = simulator.allocate(n, rng) if arms is None else np.array([*map(names.index, arms)], np.intp)
    draw = simulator.draw(assigned, rng)
    answers: dict[str, Floats] = {}
    for variable, items in draw.items.items():
        scale = design.scale(variable)
        given = reverse_keyed(items, scale, points(design, variable)) if scale else items
        answers |= zip(items_of(design, variable), given.T, strict=True)
    questions = {
        name: answers[name] if name in answers else _background_answers(question, n, rng)
        for name, question in design.questions.items()
    }
    rates = np.array([population.revisit_rates.get(name, _OTHER_REVISIT_RATE) for name in names])
    eagerness = (1 + 0.5 * draw.scores.get(design.analysis.outcome or "", np.zeros(n))).clip(0)
    revisited = rng.random(n) < rates[assigned] * eagerness
    return pd.DataFrame(
        {
            "participant": [f"simulated-{number}" for number in range(1, n + 1)],
            "algorithm": np.array(names)[assigned],
            **questions,
            "revisited": revisited.astype(float),
            "purchased": (revisited & (rng.random(n) < 0.25)).astype(float),
            "simulated": np.ones(n),
        }
    )


def _unrelated_variables(design: StudyDesign, population: Population) -> list[str]:
    """Scales, then single items, that share no item with a variable that is already drawn."""
    taken = {item for name in population.order() for item in items_of(design, name)}
    singles = [name for name, q in design.questions.items() if isinstance(q, Likert) and q.expected is None]
    others = []
    for name in (*(scale.name for scale in design.scales), *singles):
        if taken.isdisjoint(items_of(design, name)):
            taken.update(items_of(design, name))
            others.append(name)
    return others


def _equations(design: StudyDesign, population: Population, others: Iterable[str]) -> list[_Equation]:
    named = population.order()
    for name in named:
        if name not in design.variables or not points(design, name):
            raise SerendipError(f"'{name}' is not a Likert item or a scale of this study.")
    weights = np.array([arm.weight for arm in design.arms])
    shares = weights / weights.sum()
    correlations = population.correlation_matrix()
    means: dict[str, Floats] = {}
    equations = []
    for index, name in enumerate((*named, *others)):
        causes = population.coefficients.get(name, {})
        inherited = sum((beta * means[cause] for cause, beta in causes.items()), np.zeros(len(shares)))
        given = population.arm_effects.get(name)
        mean = inherited if given is None else np.array([given.get(arm.name, 0.0) for arm in design.arms])
        means[name] = mean - shares @ mean
        if (given or not causes) and index < len(named) and correlations[index, :index].any():
            causes = _weights_for(correlations[: index + 1, : index + 1], means, shares)
        direct = means[name] - sum(beta * means[cause] for cause, beta in causes.items())
        products = {cause: b for (cause, effect), b in population.interactions.items() if effect == name}
        size = len(items_of(design, name))
        equations.append(_Equation(name, size, points(design, name), causes, products, direct))
    return equations


def _weights_for(correlations: Floats, means: dict[str, Floats], shares: Floats) -> dict[str, float]:
    """The weights on earlier variables that give the last one its correlations, arm differences included."""
    by_arm = np.array(list(means.values()))
    within = correlations - (by_arm * shares) @ by_arm.T
    if not is_regular(within):
        raise SerendipError("These differences between arms are too large for the assumed correlations.")
    weights = np.linalg.solve(within[:-1, :-1], within[:-1, -1]).tolist()
    return {name: weight for name, weight in zip(means, weights, strict=False) if abs(weight) > 1e-9}


def _calibrate(equation: _Equation, expected: Floats, rng: np.random.Generator) -> AnswerNoise:
    """On the pilot sample: centre the variable, and give it the noise that brings its variance to one."""
    equation.by_arm = equation.by_arm - expected.mean()
    expected -= expected.mean()
    residual = 1 - float(expected.var())
    if residual < 0.05:
        raise SerendipError(f"These effects explain too much of '{equation.name}' for Likert answers.")
    item_share = (1 - _ITEM_CORRELATION) / (1 + (equation.items - 1) * _ITEM_CORRELATION)
    own = residual if equation.items == 1 else min(residual, item_share)
    equation.shared_sd = float(np.sqrt(residual - own))
    means = equation.middle + equation.sd * (expected + rng.normal(0, equation.shared_sd, len(expected)))
    equation.noise = AnswerNoise.with_variance(equation.points, means, own * equation.items * equation.sd**2)
    return equation.noise


def _background_answers(question: Question, n: int, rng: np.random.Generator) -> object:
    match question:
        case Likert(expected=None):
            return rng.integers(1, question.points + 1, n).astype(float)
        case Likert():
            return np.full(n, question.expected, dtype=float)
        case Number():
            values = question.minimum + (question.maximum - question.minimum) * rng.beta(6, 24, n)
            return values.round(0 if question.whole else 2).clip(question.minimum, question.maximum)
        case Choice():
            odds = np.array(
                [0.08 if o.value == "other" else 1 / i for i, o in enumerate(question.options, 1)]
            )
            return rng.choice([option.value for option in question.options], n, p=odds / odds.sum())
    return ["Simulated answer"[: question.max_length]] * n
