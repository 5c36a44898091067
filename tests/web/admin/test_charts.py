from datetime import timedelta

import pytest

from serendip.design.paper import paper_design
from serendip.results.summary import Count, Distribution, Progression
from serendip.web.admin.charts import answer_groups, time_chart
from tests.support.responses import FIRST_DAY


def test_recruitment_is_drawn_against_round_numbers_in_the_studys_zone():
    counts = [(0, 1, 0), (1, 40, 20), (4, 70, 60)]
    points = [Progression(at=FIRST_DAY + timedelta(hours=h), started=s, finished=f) for h, s, f in counts]
    chart = time_chart(points, "Asia/Shanghai")
    assert chart.counts == [(100, 0), (75, 20), (50, 40), (25, 60), (0, 80)]
    assert chart.finished == "0,100 0.0,100.0 25.0,75.0 100.0,25.0"
    assert chart.times == ["2 Mar, 17:00", "2 Mar, 19:00", "2 Mar, 21:00"]


def test_the_first_participant_alone_makes_a_line():
    assert time_chart([Progression(at=FIRST_DAY, started=1, finished=0)], "UTC").started == "0,100 100.0,0.0"


@pytest.mark.parametrize(
    ("question", "shades"), [("novelty", [1, 3, 4, 5, 7]), ("tipi_1", [1, 2, 3, 4, 5, 6, 7])]
)
def test_likert_shades_are_symmetric_about_the_middle(question, shades):
    row = Distribution(
        question=question, answered=0, mean=None, answers=[Count(name="1", label="No", count=0)]
    )
    assert answer_groups(paper_design(tipi=True), [row])[0].shades == shades
