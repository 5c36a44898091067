"""What is taken to be true of participants when responses are simulated or a sample size is planned."""

from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

import numpy as np

from serendip.design import paper
from serendip.design.study import CURIOSITY, StudyDesign
from serendip.errors import SerendipError
from serendip.stats.arrays import Floats, is_regular
from serendip.stats.scoring import points

# Chen et al. give no correlations. These are rounded from the data of Wang, Chen and Yang (UMAP 2020).
_CORRELATIONS = {
    ("relevance", "novelty"): 0.5,
    ("relevance", "pur_diversity"): 0.1,
    ("relevance", "rec_diversity"): -0.35,
    ("relevance", "timeliness"): 0.7,
    ("novelty", "pur_diversity"): 0.2,
    ("novelty", "rec_diversity"): -0.2,
    ("novelty", "timeliness"): 0.5,
    ("pur_diversity", "timeliness"): 0.1,
    ("rec_diversity", "timeliness"): -0.35,
    (CURIOSITY, "relevance"): 0.2,
    (CURIOSITY, "novelty"): 0.2,
    (CURIOSITY, "pur_diversity"): 0.1,
    (CURIOSITY, "rec_diversity"): -0.15,
    (CURIOSITY, "timeliness"): 0.25,
}
_ALGORITHMS = ("hot", "rel_cf", "nov_cf", "ser_cf")
_MEAN_RANKS = {  # Table 2 of Chen et al.
    "relevance": (1048, 1169, 1130, 1346),
    "novelty": (1079, 1148, 1182, 1285),
    "pur_diversity": (1202, 1164, 1182, 1151),
    "rec_diversity": (1392, 1204, 1092, 1018),
    "unexpectedness": (1301, 1178, 1102, 1122),
    "serendipity": (1062, 1143, 1183, 1306),
    "timeliness": (1003, 1111, 1182, 1396),
    "satisfaction": (1013, 1155, 1184, 1340),
    "purchase_intention": (1033, 1143, 1162, 1354),
}
_REVISIT_RATES = (0.0, 0.01, 0.061, 0.17)


@dataclass(frozen=True)
class Population:
    """All in standard deviations of the answers as scored. What is not named is zero."""

    coefficients: dict[str, dict[str, float]] = field(default_factory=dict)
    """As effect: {cause: beta}."""
    correlations: dict[tuple[str, str], float] = field(default_factory=dict)
    """Between variables that have no causes."""
    interactions: dict[tuple[str, str], float] = field(default_factory=dict)
    """As (cause, effect): the weight of the cause's product with the moderator."""
    moderator: str = CURIOSITY
    arm_effects: dict[str, dict[str, float]] = field(default_factory=dict)
    """As variable: {arm: mean}. A variable that is not named follows its causes."""
    revisit_rates: dict[str, float] = field(default_factory=dict)

    def order(self) -> tuple[str, ...]:
        """The named variables: first those without causes, then each effect after its causes."""
        sorter = TopologicalSorter(self.coefficients)
        for name in (*(name for pair in self.correlations for name in pair), *self.arm_effects):
            sorter.add(name)
        for cause, effect in self.interactions:
            sorter.add(effect, cause, self.moderator)
        try:
            return tuple(sorter.static_order())
        except CycleError as error:
            raise SerendipError(f"The paths {' -> '.join(error.args[1])} form a loop.") from None

    def correlation_matrix(self) -> Floats:
        """Of the variables in `order`, as the paths and correlations imply it."""
        place = {name: index for index, name in enumerate(self.order())}
        matrix = np.eye(len(place))
        for (first, second), value in self.correlations.items():
            matrix[place[first], place[second]] = matrix[place[second], place[first]] = value
        for effect, index in place.items():
            if causes := self.coefficients.get(effect):
                row = np.array(list(causes.values())) @ matrix[[place[cause] for cause in causes], :index]
                matrix[index, :index] = matrix[:index, index] = row
        if place and not is_regular(matrix):
            raise SerendipError(
                "These effects are impossible together: they explain more than all of a variable's variance."
            )
        return matrix


def paper_population(design: StudyDesign) -> Population:
    """The findings of Chen et al., for those of their variables and algorithms that the design has."""
    known = {name for name in design.variables if points(design, name)}
    columns = {a.name: _ALGORITHMS.index(a.algorithm) for a in design.arms if a.algorithm in _ALGORITHMS}
    rank_sd = paper.SAMPLE_SIZE / 12**0.5
    return Population(
        coefficients={
            effect: {cause: beta for cause, beta in causes.items() if cause in known}
            for effect, causes in paper.COEFFICIENTS.items()
            if effect in known
        },
        correlations={pair: value for pair, value in _CORRELATIONS.items() if known.issuperset(pair)},
        interactions={
            path: beta for path, beta in paper.CURIOSITY_INTERACTIONS.items() if known >= {*path, CURIOSITY}
        },
        arm_effects={
            name: {arm: (row[column] - paper.SAMPLE_SIZE / 2) / rank_sd for arm, column in columns.items()}
            for name, row in _MEAN_RANKS.items()
            if name in known
        },
        revisit_rates={arm: _REVISIT_RATES[column] for arm, column in columns.items()},
    )
