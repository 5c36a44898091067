"""Simulated studies that between them reach every section of the report. Each is analysed once."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

import numpy as np
import pandas as pd

from serendip.design.document import design_from_data, design_hash, revise
from serendip.design.facts import StudyFacts
from serendip.design.paper import paper_design
from serendip.design.study import StudyDesign
from serendip.report.formats import render
from serendip.report.outline import compose
from serendip.report.study import Study
from serendip.results.plans import with_changes
from serendip.stats.analysis import analyse
from serendip.stats.population import Population, paper_population
from serendip.stats.simulation import simulate

AWKWARD = '惊喜 <script>alert("x")</script> =1+1 $x$ #import *a* _b_ \\n {{ 7*7 }} @ref & 100%'
LAUNCH = datetime(2026, 3, 2, 9, tzinfo=UTC)
LATENT_MODEL = """\
fit =~ relevance + timeliness + novelty
response =~ satisfaction + purchase_intention
unexpectedness ~ c*pur_diversity + d*rec_diversity + fit
serendipity ~ a*fit + unexpectedness
response ~ b*serendipity + fit
novelty ~~ unexpectedness
c == d
through := a*b"""
MODEL_RECORD = {
    "hash": "0123456789abcdef",
    "users": 3000,
    "items": 420,
    "clicks": 91_000,
    "ser_cf": {"exact": False, "co_clickers": 64, "seed": 1, "agreement": 0.97, "users_checked": 200},
}


@dataclass(frozen=True, eq=False)
class Case:
    responses: pd.DataFrame
    design: StudyDesign
    facts: StudyFacts

    @property
    def analysis(self):
        return _analysis(self)

    @property
    def document(self):
        return _document(self)

    def file(self, format):
        return _file(self, format)

    @property
    def prose(self):
        """The headings, paragraphs and lists, with ordinary spaces."""
        blocks = self.document.blocks
        texts = [text for block in blocks for text in getattr(block, "items", [getattr(block, "text", "")])]
        return "\n".join(map(self.document.plain, texts)).replace("\u00a0", " ")


_analysis = cache(lambda case: analyse(case.responses, case.design))
_document = cache(lambda case: compose(Study(case.analysis, case.design, case.facts)))
_file = cache(lambda case, format: render(format, case.analysis, case.design, case.facts, case.responses))


def with_careless_answers(rows):
    """One person in sixteen taps either end of the scale at random, which makes outliers."""
    names, careless = [statement.name for statement in paper_design().statements], rows.index[::16]
    rows.loc[careless, names] = np.random.default_rng(1).choice([1.0, 5.0], (len(careless), len(names)))
    return rows


def launched(design, **facts):
    return StudyFacts(source="pilot", launched_at=LAUNCH, plan_hash=design_hash(design), **facts)


@cache
def fielded(n=900):
    """A study as the survey records it: drop-outs, fallbacks, picks, times and ids."""
    design = with_changes(paper_design(), {"bootstrap": 200, "screening": {"minimum_seconds": 20}})
    random = np.random.default_rng(4)
    rows = with_careless_answers(simulate(design, n, seed=3))
    stopped = random.random(n) < 0.06
    rows.loc[stopped, [name for name in rows if name.startswith("cei_")]] = np.nan
    rows = rows.assign(
        participant=[f"secret-person-{number}" for number in range(n)],
        external_id=[f"secret-panel-{number}" for number in range(n)],
        item_name="secret item",
        started_at=pd.Timestamp(LAUNCH),
        finished=1.0 - stopped,
        last_step=np.where(stopped, "cei", "complete"),
        duration=random.gamma(4, 30, n),
        history_source=random.choice(["log", "picks"], n),
        history_size=random.integers(3, 30, n).astype(float),
        fallback=((rows["algorithm"] == "ser_cf") & (random.random(n) < 0.1)).astype(float),
        opened_item=(random.random(n) < rows["satisfaction"] / 12).astype(float),
        measure_novelty=rows["novelty"] + random.normal(0, 4, n),
        manual_exclusion=np.where(np.arange(n) == 7, "secret remark", None),
    )
    rows.loc[n - 1, "participant"] = rows.loc[0, "participant"]
    rows.loc[20:40, "algorithm"] = None
    facts = launched(design, simulated=True, declined=14, withdrawn=2, model=MODEL_RECORD)
    return Case(rows, design, facts)


@cache
def small(n=60, seed=2):
    """No arm differs from another, and curiosity moderates nothing."""
    design = with_changes(paper_design(), {"bootstrap": 200})
    paper = paper_population(design)
    null = Population(coefficients=paper.coefficients, correlations=paper.correlations)
    rows = simulate(design, max(n, 1), seed=seed, population=null).head(n)
    return Case(rows.drop(columns="simulated"), design, launched(design))


@cache
def latent():
    """A file from elsewhere, with the researcher's own model and other choices than the default."""
    changes = {
        "model": LATENT_MODEL,
        "moderated_paths": [{"cause": "unexpectedness", "effect": "serendipity"}],
        "groups": ["curiosity"],
        "cfa": ["curiosity"],
        "pairwise_test": "dunn",
        "correction": "holm",
        "bootstrap": 0,
        "screening": {"outliers": "p001"},
    }
    design = with_changes(paper_design(), changes)
    rows = with_careless_answers(simulate(paper_design(), 700, seed=5)).drop(columns="simulated")
    return Case(rows, design, StudyFacts(source="answers.csv"))


@cache
def own_design():
    """Nothing of the paper's: other questions, scales and arms, and text that a format could mistake."""
    seven = [f"Level {point}" for point in range(1, 8)]

    def items(*names):
        return [{"kind": "likert", "name": name, "text": f"About {name}", "anchors": seven} for name in names]

    about = [
        *items("open_1", "open_2", "open_3"),
        {"kind": "text", "name": "remark", "text": "Anything else?", "required": False},
        {"kind": "number", "name": "postcode", "text": "Postcode", "maximum": 99_999},
    ]
    film = items("fun", "fresh", "trust_1", "trust_2", "trust_3", "watch")
    film[0]["label"] = "=1+1 趣味 $x$ <b>"
    design = design_from_data(
        {
            "title": AWKWARD,
            "languages": ["en"],
            "ethics": {"consent": "Agree?", "debriefing": "Thanks."},
            "arms": [
                {"name": "base", "algorithm": "random", "label": "#import 甲"},
                {"name": "ours", "algorithm": "http", "url": "https://example.org/?key=secret", "weight": 2},
            ],
            "allocation": {"refill_after_minutes": 30},
            "recruiting": {"open_link": False},
            "pages": [
                {"name": "film", "title": "The film", "shows_item": True, "questions": film},
                {"name": "about", "title": "You", "questions": about},
            ],
            "scales": [
                {"name": "trust", "items": ["trust_1", "trust_2", "trust_3"], "reversed": ["trust_2"]},
                {"name": "openness", "items": ["open_1", "open_2", "open_3"]},
            ],
            "analysis": {
                "model": "trust ~ fun + fresh\nwatch ~ trust + fun",
                "moderator": "openness",
                "moderated_paths": [{"cause": "fresh", "effect": "trust"}],
                "groups": ["openness"],
                "mediator": "trust",
                "outcome": "watch",
                "bootstrap": 200,
            },
        }
    )
    population = Population(
        coefficients={"trust": {"fun": 0.4, "fresh": -0.3}, "watch": {"trust": 0.5, "fun": 0.2}},
        arm_effects={"trust": {"ours": 0.7}},
    )
    rows = simulate(design, 400, seed=6, population=population).assign(remark="secret words")
    return Case(rows, design, launched(design, simulated=True, departures=("The seed changed from 2 to 1.",)))


def retitled(case, title):
    return Case(case.responses, revise(case.design, title=title), case.facts)


CASES = {"fielded": fielded, "small": small, "latent": latent, "own_design": own_design}
