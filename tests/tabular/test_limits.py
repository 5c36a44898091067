import gzip
import io
import json
import struct
import subprocess
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pyreadstat
from pyarrow import parquet

from serendip.tabular import limits
from tests.support.outside import ROOT
from tests.tabular.samples import CLICKS, as_csv, as_workbook, as_zip

_UNDER_A_CAP = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000, 1_500_000_000))
from serendip.errors import TooLargeError
from serendip.tabular.shop import Source, read_shop
refusals = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_shop(Source(path))
    except TooLargeError as error:
        refusals[path.name] = str(error)
print(json.dumps(refusals))
"""
HEADER, LINE = as_csv(CLICKS[:1]).encode(), as_csv(CLICKS[1:2]).encode()


def workbook_with(cells, **more):
    with zipfile.ZipFile(io.BytesIO(as_workbook(Data=CLICKS))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    name = "xl/worksheets/sheet2.xml"
    return as_zip(parts | {name: parts[name].replace(b"</sheetData>", cells + b"</sheetData>")} | more)


def parquet_of_one_long_text():
    column = pa.DictionaryArray.from_arrays([0] * 100_000, ["x" * 100_000])
    written = io.BytesIO()
    parquet.write_table(pa.table(dict.fromkeys(CLICKS[0], column)), written, store_schema=False)
    return written.getvalue()


def zsav_claiming(rows, path):
    pyreadstat.write_sav(pd.DataFrame(CLICKS[1:], columns=CLICKS[0]), path, compress=True)
    content = path.read_bytes()
    content = content[:80] + struct.pack("<i", rows) + content[84:]
    return content.replace(struct.pack("<qq", 1, len(CLICKS) - 1), struct.pack("<qq", 1, rows))


def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    shared = {"xl/sharedStrings.xml": f"<sst><si><t>{'x' * 1_000_000}</t></si></sst>"}
    files = {
        "columns": ("," * 5000 + "a\n", "2,000 columns"),
        "line": (HEADER + LINE * 200 + b"x" * 9_000_000, "characters in a line"),
        "gzip": (gzip.compress(HEADER) + gzip.compress(LINE * 300_000) * 1000, "200 times its size"),
        "zip": (as_zip({"a.csv": HEADER + LINE * 2_600_000}), "200 times its size"),
        "far cell": (workbook_with(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), "cells"),
        "shared text": (
            workbook_with(b'<row r="9">' + b'<c r="A9" t="s"><v>0</v></c>' * 9000 + b"</row>", **shared),
            "unpacked",
        ),
        "parquet": (parquet_of_one_long_text(), "200 times its size"),
        "zsav": (zsav_claiming(100_000_000, tmp_path / "zsav"), "rows for an SPSS file"),
        "size": (HEADER, "4,096 MiB"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with (tmp_path / "size").open("ab") as sparse:
        sparse.truncate(limits.MAX_FILE_BYTES + 1)
    refusals = json.loads(subprocess.check_output([sys.executable, "-c", _UNDER_A_CAP, tmp_path]))
    assert [name for name, (_, cause) in files.items() if cause not in refusals.get(name, "")] == [], refusals


def test_the_docs_state_every_limit():
    page = (ROOT / "docs/files.md").read_text()
    for name, limit in vars(limits).items():
        if name.startswith(("MAX_", "ANY_")):
            assert (f"{limit // limits.MIB:,} MiB" if name.endswith("BYTES") else f"{limit:,}") in page, name
