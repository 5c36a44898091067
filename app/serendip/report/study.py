"""Everything that a report is written from, and the names that it calls things by."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from serendip.design.facts import StudyFacts
from serendip.design.plan import AnalysisPlan
from serendip.design.study import StudyDesign
from serendip.report.apa import significant
from serendip.report.document import Block
from serendip.report.text import capital, listing
from serendip.stats.results import Analysis
from serendip.stats.results.models import Effect

Blocks = Iterator[Block]


@dataclass(frozen=True)
class Study:
    analysis: Analysis
    design: StudyDesign
    facts: StudyFacts

    @property
    def plan(self) -> AnalysisPlan:
        return self.design.analysis

    @property
    def run_here(self) -> bool:
        """Otherwise nothing is known of how people were allocated, or of what chose their items."""
        return self.facts.launched_at is not None

    @property
    def moderator(self) -> str:
        return self.name(self.plan.moderator or "")

    @property
    def correction(self) -> str:
        return self.plan.correction.capitalize()

    @property
    def pairwise_test(self) -> str:
        return "Dunn" if self.plan.pairwise_test == "dunn" else "Mann–Whitney"

    def label(self, variable: str) -> str:
        return self.analysis["labels"].get(variable) or self.design.label(variable)

    def name(self, variable: str) -> str:
        """The label within a sentence. It loses its capital only if it just spells out the variable."""
        label = self.label(variable)
        spelt_out = label == label.capitalize() and label.lower().rpartition(" ")[2] in variable.split("_")
        return label.lower() if spelt_out else label

    def names(self, variables: Iterable[str], conjunction: str = "and") -> str:
        return listing(map(self.name, variables), conjunction)

    def arm(self, name: str) -> str:
        return self.analysis["arm_labels"].get(name) or self.design.arm_label(name)

    def arms(self, names: Iterable[str]) -> str:
        return listing(map(self.arm, self.in_order(names)))

    def too_small(self, analysed: Iterable[str]) -> str:
        """Names the arms that an analysis had to leave out, if any."""
        absent = set(self.analysis["arms"]) - set(analysed)
        return f"Too few people saw {self.arms(absent)} for this analysis." * bool(absent)

    def in_order(self, arms: Iterable[str]) -> list[str]:
        order = {name: place for place, name in enumerate(self.analysis["arms"])}
        return sorted(arms, key=lambda name: order.get(name, len(order)))

    def group(self, variable: str, value: str) -> str:
        return self.design.group_label(variable, value)

    def arrow(self, key: str) -> str:
        """A key such as "curiosity x novelty -> serendipity", within a sentence."""
        return " → ".join(" × ".join(map(self.name, step.split(" x "))) for step in key.split(" -> "))

    def path(self, key: str) -> str:
        return capital(self.arrow(key))


def holds(effect: Effect) -> bool:
    """Whether an indirect effect differs from zero: by the bootstrap if there was one, as it is skewed."""
    return significant(effect.get("p_bootstrap", effect["p"]))
