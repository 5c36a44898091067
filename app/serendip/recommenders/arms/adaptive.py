"""The curiosity-adaptive arm, which section 5.2 of the paper proposes: between Rel-CF and Ser-CF."""

from collections import defaultdict

from serendip.recommenders.arms.base import Ranked, Recommender, Request
from serendip.recommenders.arms.rel_cf import RelCF
from serendip.recommenders.arms.ser_cf import SerCF
from serendip.recommenders.model import History, Model

_DEPTH = 100


class Adaptive(Recommender):
    """(1 − c) · Rel-CF + c · Ser-CF over each one's best 100, each score as a share of that arm's best."""

    def __init__(self, model: Model, *, filtered: bool = True) -> None:
        super().__init__(model, filtered=filtered)
        self._ends = RelCF(model, filtered=filtered), SerCF(model, filtered=filtered)

    def rank(self, request: Request) -> Ranked:
        curiosity = 0.5 if request.curiosity is None else min(max(request.curiosity, 0.0), 1.0)
        blend: dict[int, float] = defaultdict(float)
        for end, weight in zip(self._ends, (1 - curiosity, curiosity), strict=True):
            ranked = end.rank(Request(request.history, max(_DEPTH, request.length))) if weight else []
            for item, score in ranked:
                blend[item] += weight * score / ranked[0][1]
        return sorted(blend.items(), key=lambda entry: (-entry[1], entry[0]))[: request.length]

    def can_serve(self, history: History, length: int) -> bool:
        """Both ends must, or some people would get one algorithm whatever their curiosity."""
        return all(end.can_serve(history, length) for end in self._ends)
