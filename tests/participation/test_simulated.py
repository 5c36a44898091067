import math

import pytest

from serendip.errors import ConflictError
from serendip.participation.simulated import store_simulated
from serendip.results.table import response_table
from tests.support.fieldwork import people, tally_of
from tests.support.study import open_study

RECORDS = [
    {
        "algorithm": "hot",
        "relevance": 4.0,
        "age": math.nan,
        "item_id": "i001",
        "revisited": 1.0,
        "seconds_cei": 9,
    },
    {"algorithm": "hot", "gender": "male", "item_id": "i002", "revisited": 0.0},
    {"algorithm": "ser_cf", "last_step": "perceptions"},
]


@pytest.mark.both_databases
def test_simulated_responses_come_back_as_they_were_given(site):
    study = open_study(site, simulated=True)
    assert store_simulated(site, study, RECORDS) == 3
    table = response_table(site, study).select_dtypes("number").fillna(-1)
    assert table["relevance"].tolist() == [4, -1, -1]
    assert table["revisited"].tolist() == [1, 0, -1]
    assert table["purchased"].tolist() == [-1] * 3
    assert table["simulated"].tolist() == [1] * 3
    tally = tally_of(site, study)
    assert (tally.assigned_by_arm, tally.finished_by_arm) == ({"hot": 2, "ser_cf": 1}, {"hot": 2})


def test_a_real_study_refuses_them(site):
    with pytest.raises(ConflictError, match="real one"):
        store_simulated(site, open_study(site), RECORDS)
    assert people(site) == []
