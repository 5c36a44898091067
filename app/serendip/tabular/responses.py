"""Responses collected anywhere, as the response table of a design."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from serendip.design.columns import RECORD_COLUMNS
from serendip.design.paper import paper_design
from serendip.design.questionnaire import Choice, Likert, Number
from serendip.design.study import StudyDesign
from serendip.tabular import limits
from serendip.tabular.answers import FLAG, Answers, meanings_of
from serendip.tabular.cells import Cells
from serendip.tabular.codebook import Entry, codebook
from serendip.tabular.fields import check_mapped_fields, key_of
from serendip.tabular.formulas import unguarded
from serendip.tabular.ids import read_ids
from serendip.tabular.labels import arm_labels
from serendip.tabular.numbers import Distinct
from serendip.tabular.options import Question, Source, UnclearFileError, choices
from serendip.tabular.response_fields import (
    CHANNEL,
    DIVERSITY,
    SIMILARITY,
    match_timings_and_measures,
    response_fields,
)
from serendip.tabular.table import Table, open_table
from serendip.tabular.times import as_timestamps, read_times

_TAOBAO_HEADER = [
    *("userid", "itemid", "categoryid", "clicked", "purchased", "relevance", "novelty", "purdiversity"),
    *("recdiversity", "unexpectedness", "serendipity", "timeliness", "usersatisfaction", "purchaseintention"),
    *(f"{letter}{number}" for letter in "cp" for number in range(1, 11)),
]
_TAOBAO_CREDIT = (
    "This is the Taobao Serendipity Dataset (Wang, Chen & Yang, UMAP 2020). Its terms allow non-commercial "
    "research with citation, and restrict redistribution. It comes from a longer run of the survey of Chen "
    "et al. (2019), so agreement with that paper is not an independent replication."
)
_IDS = ("participant", "item_id", "external_id")
_NAMED_IN_A_NOTE = 8


@dataclass(frozen=True)
class Responses:
    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    simulated: bool = False


def read_responses(source: Source, design: StudyDesign | None = None) -> Responses:
    design = design or paper_design(tipi=True)
    with open_responses(source, design) as table:
        return responses_of(table, design)


@contextmanager
def open_responses(source: Source, design: StudyDesign) -> Iterator[Table]:
    fields = response_fields(design)
    with open_table(source, fields, limits.MAX_RESPONSE_BYTES) as table:
        match_timings_and_measures(table)
        names = list(dict.fromkeys([*(field.name for field in fields), *table.positions]))
        check_mapped_fields(source, names, [*(page.name for page in design.pages), "*"])
        if DIVERSITY in table.positions and design.scale(DIVERSITY):
            table.positions.setdefault(SIMILARITY, table.positions[DIVERSITY])
        yield table


def responses_of(table: Table, design: StudyDesign) -> Responses:
    table.require_columns()
    notes, questions = table.notes + _notes_on_columns(table, design), list[Question]()
    is_taobao = [key_of(column.heading) for column in table.columns] == _TAOBAO_HEADER
    diversity = None
    if (
        DIVERSITY in table.positions
        and design.scale(DIVERSITY)
        and table.positions[DIVERSITY] == table.positions[SIMILARITY]
    ):
        diversity = table.source.options.rec_diversity or ("scored" if is_taobao else None)
        questions += [] if diversity else [_RAW_OR_SCORED]
    cells = table.read(whole_rows=True)
    names = [
        name for name in sorted(table.positions, key=table.positions.__getitem__) if not design.scale(name)
    ]
    columns = {}
    for entry in codebook(design, names):
        try:
            columns[entry.name] = _column(cells, entry, design, table.grid.format == "csv")
        except UnclearFileError as unclear:
            questions += unclear.questions
    if questions:
        raise table.unclear(_merged(questions, design, cells))
    order = [field.name for field in table.fields if field.name in columns]
    frame = pd.DataFrame({name: columns[name] for name in dict.fromkeys([*order, *sorted(columns)])})
    if diversity == "scored" and isinstance(similarity := design.questions[SIMILARITY], Likert):
        frame[SIMILARITY] = similarity.points + 1 - frame[SIMILARITY]
    if diversity:
        how = (
            "already reverse-scored"
            if diversity == "scored"
            else "the raw answer to the statement on similarity"
        )
        notes.append(f"The file's {DIVERSITY} was read as {how}.")
    if CHANNEL in frame and (previews := frame.pop(CHANNEL).str.lower().isin(["preview", "test"])).any():
        frame.loc[previews, "manual_exclusion"] = "A preview or test in Qualtrics"
        notes.append(f"Previews and tests in Qualtrics, which count as excluded by hand: {previews.sum():,}.")
    simulated = "simulated" in frame and bool((frame["simulated"] == 1).any())
    return Responses(frame, (*([_TAOBAO_CREDIT] if is_taobao else []), *notes), simulated)


_RAW_OR_SCORED = Question(
    key="rec_diversity",
    text=f'The file has {DIVERSITY} but no {SIMILARITY}. Is it the raw answer to "similar to the '
    "system's prior recommendations\", or already reverse-scored?",
    choices=choices(
        {"raw": "Raw: a high number means similar", "scored": "Scored: a high number means different"}
    ),
)


def _column(cells: Cells, entry: Entry, design: StudyDesign, from_csv: bool) -> "pd.Series[Any]":
    name, question = entry.name, design.questions.get(entry.name)
    if entry.kind == "time":
        return pd.Series(as_timestamps(read_times(cells, name)).to_pandas())
    if entry.kind == "text" and name != "algorithm" and not isinstance(question, Choice):
        return _text_column(cells, name, from_csv)
    page = next((page.name for page in design.pages if question in page.questions), name)
    # An SPSS label that is the design's own for its code adds nothing, and may be a misleading number.
    own = {str(code): label for code, label in entry.values.items()} if isinstance(question, Likert) else {}
    labels = {
        code: label
        for code, label in cells.columns[name].labels.items()
        if not own.get(code, "").startswith(label)
    }
    answers = Answers(
        Distinct.of(cells, name), (name, page, "*") if isinstance(question, Likert) else (name,), labels
    )
    stored: list[str | None] | list[float]
    if name == "algorithm":
        stored = answers.arms(arm_labels(design))
    elif isinstance(question, Likert | Choice):
        stored = answers.closed(meanings_of(question))
    elif entry.kind == "flag":
        stored = answers.closed(FLAG)
    else:
        stored = answers.numbers(question if isinstance(question, Number) else None)
    if answers.questions:
        raise UnclearFileError(cells.source, answers.questions)
    distinct = pd.Series(stored, dtype="str") if entry.kind == "text" else pd.Series(np.array(stored, float))
    return distinct.take(answers.column.codes).reset_index(drop=True)


def _text_column(cells: Cells, name: str, from_csv: bool) -> "pd.Series[Any]":
    if name in _IDS:
        codes, ids = read_ids(cells, name)
        written = [*ids.to_pylist(), ""]
        values = [written[code] for code in codes.tolist()]
    else:
        values = cells.text(name).to_pylist()
        # R writes NA for a missing text, and that must not exclude anyone. A participant's own words stay.
        if name in RECORD_COLUMNS:
            values = ["" if value.strip() in ("", "NA") else value for value in values]
    return pd.Series([(unguarded(value) if from_csv else value) or None for value in values], dtype="str")


def _merged(questions: list[Question], design: StudyDesign, cells: Cells) -> list[Question]:
    """One question for a value that puzzles in several columns of a page whose statements share a scale."""
    pages = {
        question.name: page.name
        for page in design.pages
        if page.name not in design.questions
        and len({str(q.anchors) for q in page.questions if isinstance(q, Likert)}) == 1
        for question in page.questions
        if isinstance(question, Likert)
    }
    groups: dict[str, list[Question]] = {}
    for question in questions:
        _, name, value = (*question.key.split(".", 2), "", "")[:3]
        # A code may have another SPSS label in each column, and a wrong mapping is mended where it was made.
        alone = (
            name not in pages
            or cells.columns[name].labels
            or value in cells.source.options.values.get(name, {})
        )
        groups.setdefault(question.key if alone else f"values.{pages[name]}.{value}", []).append(question)
    return [
        first.model_copy(update={"key": key, "text": f"{first.text} It is in {len(others) + 1} columns."})
        if others and key != first.key
        else first
        for key, (first, *others) in groups.items()
    ]


def _notes_on_columns(table: Table, design: StudyDesign) -> list[str]:
    known = {key_of(name) for name in (*(scale.name for scale in design.scales), "age_band")}
    unused = [
        column.heading[:40]
        for column in table.unmatched
        if column.names and key_of(column.heading) not in known
    ]
    if not unused:
        return []
    more = f" and {len(unused) - _NAMED_IN_A_NOTE} more" if len(unused) > _NAMED_IN_A_NOTE else ""
    return [f"Columns of the file that were not used: {', '.join(unused[:_NAMED_IN_A_NOTE])}{more}."]
