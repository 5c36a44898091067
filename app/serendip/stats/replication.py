"""A study's coefficients beside those that Chen et al. (2019) published."""

from serendip.design import paper
from serendip.design.study import CURIOSITY
from serendip.stats.inference import ALPHA
from serendip.stats.moderation import interaction_key
from serendip.stats.notes import NotComputableError
from serendip.stats.results.models import Model, Moderation, Replicated, Replication
from serendip.stats.results.sample import Interval
from serendip.stats.sem.summary import path_key


def replication(model: Model, moderation: Moderation | None) -> Replication:
    same = {
        effect: set(causes) == {path["cause"] for path in model["paths"].values() if path["effect"] == effect}
        for effect, causes in paper.COEFFICIENTS.items()
    }
    paths = {
        key: _beside(beta, path["standardized"], path["standardized_ci"], path["p"], same[effect])
        for effect, causes in paper.COEFFICIENTS.items()
        for cause, beta in causes.items()
        if (path := model["paths"].get(key := path_key(cause, effect)))
    }
    if not paths:
        raise NotComputableError("The model has none of the paths that the paper reports.")
    found = moderation["interactions"] if moderation else {}
    interactions = {
        key: _beside(beta, product["estimate"], product["ci"], product["p"], same[effect])
        for (cause, effect), beta in paper.CURIOSITY_INTERACTIONS.items()
        if (product := found.get(key := interaction_key(CURIOSITY, cause, effect)))
    }
    return {
        "paper_n": paper.SAMPLE_SIZE,
        "paths": paths,
        "interactions": interactions,
        "r2": {
            effect: {"paper": share, "value": model["r2"][effect]}
            for effect, share in paper.R_SQUARED.items()
            if effect in model["r2"] and any(path["effect"] == effect for path in model["paths"].values())
        },
    }


def _beside(published: float, value: float, ci: Interval, p: float | None, same_equation: bool) -> Replicated:
    return {
        "paper": published,
        "value": value,
        "ci": ci,
        "p": p,
        "replicated": p is not None and p < ALPHA and published * value > 0,
        "paper_in_ci": ci[0] <= published <= ci[1],
        "same_equation": same_equation,
    }
