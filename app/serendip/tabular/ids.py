"""Ids are text: 007 keeps its zeros, and the 12.0 that a spreadsheet makes of 12 is 12."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from serendip.tabular.arrays import factorised, from_numpy, is_among, matches
from serendip.tabular.cells import EMPTY_WORDS, Cells

NO_ID = -1
_MAX_ID_CHARACTERS = 500
_FAULTS = {
    r"^\d(?:[.,]\d+)?[eE]\+\d\d$": "an id that a spreadsheet has rounded. Export the column again as text.",
    r"[\x00\n]": "an id with a line break or a null character. Look for a stray quotation mark.",
    rf"^.{{{_MAX_ID_CHARACTERS + 1}}}": f"an id of more than {_MAX_ID_CHARACTERS} characters.",
}


def read_ids(cells: Cells, field: str) -> tuple[NDArray[np.int32], pa.Array]:
    """Each row's index among the distinct ids, or NO_ID, and those ids."""
    codes, written = factorised(cells.text(field))
    ids = pc.utf8_trim_whitespace(written)
    if not pc.all(pc.ascii_is_alnum(ids)).as_py():
        ids = pc.replace_substring_regex(ids, r'^(?:(-?\d+)[.,]00?|="(.*)")$', r"\1\2")
    if (
        matches(ids, "|".join(list(_FAULTS)[:2])).any()
        or (pc.max(pc.utf8_length(ids)).as_py() or 0) > _MAX_ID_CHARACTERS
    ):
        for pattern, why in _FAULTS.items():
            if (faulty := matches(ids, pattern)).any():
                raise cells.fault(field, int(faulty[codes].argmax()), why)
    absent = is_among(pc.ascii_lower(ids), EMPTY_WORDS) | is_among(ids, cells.source.options.missing)
    if not absent.any() and ids.equals(written):
        return codes, ids
    merged = np.full(len(ids), NO_ID, np.int32)
    merged[~absent], distinct = factorised(ids.filter(from_numpy(~absent)))
    return merged[codes], distinct
