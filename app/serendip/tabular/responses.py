"""Responses collected anywhere, as the response table of a design."""

from dataclasses import dataclass

import pandas as pd

from serendip.design.study import StudyDesign
from serendip.tabular.options import Source


@dataclass(frozen=True)
class Responses:
    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    simulated: bool = False


def read_responses(source: Source, design: StudyDesign | None = None) -> Responses:
    table = pd.read_csv(source.path, dtype={"participant": str, "UserId": str}).rename(columns=str.lower)
    if "userid" in table:
        names = {"userid": "participant", "clicked": "revisited", "user satisfaction": "satisfaction"}
        names |= {"purchase intention": "purchase_intention"}
        names |= {
            f"{old}{n}": f"{new}_{n}" for old, new in (("c", "cei"), ("p", "tipi")) for n in range(1, 11)
        }
        table = table.rename(columns=names).drop(columns=["itemid", "categoryid"])
        table["rec_similarity"] = 6 - table.pop("rec_diversity")
    return Responses(table.astype(dict.fromkeys(table.select_dtypes("number"), float)))
