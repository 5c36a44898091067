"""The fields that a kind of file has, and which of a file's columns each one is."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from serendip.errors import SerendipError
from serendip.tabular.grid import Column
from serendip.tabular.options import NO_COLUMN, Question, Source, choices

# Not cents, minutes or "reversed": those change what the values mean.
_PLAIN_UNITS = r"(?!MIN|REV)[A-Z]{3}|[$€£¥￥元岁秒]|s|sec|seconds|years|1 ?[-–] ?[57]"
# RecBole's types, LimeSurvey's sub-question codes, units, and the numbers of questions.
_DECORATIONS = (
    re.compile(r"(.+):(?:token|float)(?:_seq)?"),
    re.compile(r"\w+\[(\w+)\].*"),
    re.compile(rf"(.+?)\s*[(\[（](?:in )?(?:{_PLAIN_UNITS})[)\]）]"),
    re.compile(r"[Qq]?\d+\s*[.、:)]\s*(.+)"),
    re.compile(r"(\w+)\. .+"),
    re.compile(r"(.+) - Selected Choice"),
)
# Qualtrics repeats a question over its "Other" box and its display order, which are not its answer.
_ASIDE = re.compile(r".+ - .+ - Text|.+ - Display Order(?: - .+)?")
_LONG_STATEMENT_BYTES = 12


@lru_cache(maxsize=20_000)
def key_of(words: str) -> str:
    """What is left of a heading or label without case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", words).casefold())


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    required: bool = False
    aliases: Sequence[str] = ()
    """Other headings, the surest first. Those in one string, parted by commas, are equally sure."""
    statements: Sequence[str] = ()
    """The question as it is asked, in each language."""
    vague: bool = False
    """Its own name may head something else, so it counts only as one of the aliases."""

    @cached_property
    def ranks(self) -> dict[str, int]:
        tiers = list(enumerate((self.name, *self.aliases), start=1))[self.vague :]
        return {key_of(alias): rank for rank, tier in reversed(tiers) for alias in tier.split(",")}


def _keys(column: Column) -> list[str]:
    names = [name.strip()[:2000] for name in column.names if not _ASIDE.fullmatch(name[-500:].strip())]
    bare = [
        found[1] for name in names for pattern in _DECORATIONS if (found := pattern.fullmatch(name[:300]))
    ]
    return [key for name in (*names, *bare) if (key := key_of(name))]


def claims(column: Column, fields: Sequence[Field]) -> dict[str, float]:
    """The fields that the column could be, each with a rank: the lower, the surer."""
    keys = _keys(column)
    named = {
        wanted.name: min(ranks)
        for wanted in fields
        if (ranks := [wanted.ranks[key] + (key != keys[0]) / 2 for key in keys if key in wanted.ranks])
    }
    quoted = {
        wanted.name: len(statement)
        for wanted in fields
        for statement in map(key_of, wanted.statements)
        if any(
            key == statement or (len(statement.encode()) >= _LONG_STATEMENT_BYTES and statement in key)
            for key in keys
        )
    }
    if not quoted or any(named.get(name) == 1 for name in quoted):
        return named
    # The wording outweighs a code: what Qualtrics calls P1 or rec_diversity may be any question.
    return {name: 1.75 for name, length in quoted.items() if length == max(quoted.values())}


def position_of(heading: str, columns: Sequence[Column]) -> int | None:
    if re.fullmatch(r"#\d{1,5}", heading) and 1 <= int(heading[1:]) <= len(columns):
        return int(heading[1:]) - 1
    exact = [at for at, column in enumerate(columns) if column.heading == heading]
    alike = exact or [at for at, column in enumerate(columns) if key_of(heading) in _keys(column)]
    return alike[0] if len(alike) == 1 else None


@dataclass
class Matching:
    positions: dict[str, int] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)


def match_columns(source: Source, columns: Sequence[Column], fields: Sequence[Field]) -> Matching:
    chosen = {name: heading.strip() for name, heading in source.options.columns.items()}
    matching = Matching()
    for wanted in fields:
        if chosen.get(wanted.name, "") not in ("", NO_COLUMN):
            if (position := position_of(chosen[wanted.name], columns)) is None:
                asked = f"No single column is headed '{chosen[wanted.name]}'. Which one is {wanted.name}?"
                matching.questions.append(column_question(wanted, asked, columns))
            else:
                matching.positions[wanted.name] = position
    taken = set(matching.positions.values())
    claimed = {at: claims(column, fields) for at, column in enumerate(columns) if at not in taken}
    for wanted in fields:
        ranks = {at: found[wanted.name] for at, found in claimed.items() if wanted.name in found}
        best = [at for at, rank in ranks.items() if rank == min(ranks.values())]
        if wanted.name in chosen or not best:
            continue
        if len(best) == 1 and list(claimed[best[0]].values()).count(ranks[best[0]]) == 1:
            matching.positions[wanted.name] = best[0]
            continue
        rivals = " and ".join(f"'{columns[at].heading}'" for at in best[:4])
        asked = f"{rivals} could be {wanted.name}. Which column is it?"
        matching.questions.append(column_question(wanted, asked, columns))
    return matching


def column_question(
    wanted: Field, text: str, columns: Sequence[Column], suggested: str | None = None
) -> Question:
    offered = {column.heading: column.heading for column in columns}
    if not wanted.required:
        offered[NO_COLUMN] = "Not in this file"
    return Question(key=f"columns.{wanted.name}", text=text, choices=choices(offered), suggested=suggested)


def missing_column_question(wanted: Field, columns: Sequence[Column], free: Sequence[Column]) -> Question:
    from difflib import get_close_matches

    headings = {key[-200:]: column.heading for column in free for key in _keys(column)}
    spellings = [key_of(spelling) for spelling in (*wanted.statements, wanted.name)]
    near = [headings[key] for spelling in spellings for key in get_close_matches(spelling, headings, 1, 0.75)]
    others = ", ".join(f"'{column.heading[:40]}'" for column in free[:6]) + (", …" if len(free) > 6 else "")
    hint = f" Is it '{near[0]}'?" if near else f" Is it one of {others}?" if free else ""
    return column_question(
        wanted, f"The column {wanted.name} is missing.{hint}", columns, next(iter(near), None)
    )


def check_mapped_fields(source: Source, fields: Sequence[str], groups: Sequence[str] = ()) -> None:
    """A mapping under a mistyped name would otherwise be passed over in silence."""
    for mapped, known in ((source.options.columns, fields), (source.options.values, [*groups, *fields])):
        if unknown := [name for name in mapped if name not in known]:
            raise SerendipError(f"The mapping names '{unknown[0]}', which is not one of {', '.join(known)}.")
