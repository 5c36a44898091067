"""The algorithms that need nothing but the model."""

from serendip.recommenders.arms.adaptive import Adaptive
from serendip.recommenders.arms.base import Recommender
from serendip.recommenders.arms.hot import Hot
from serendip.recommenders.arms.nov_cf import NovCF
from serendip.recommenders.arms.random import Random
from serendip.recommenders.arms.rel_cf import RelCF
from serendip.recommenders.arms.ser_cf import SerCF

BUILT_IN: dict[str, type[Recommender]] = {
    "hot": Hot,
    "rel_cf": RelCF,
    "nov_cf": NovCF,
    "ser_cf": SerCF,
    "random": Random,
    "adaptive": Adaptive,
}
