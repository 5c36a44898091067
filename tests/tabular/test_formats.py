import csv
import gzip
import io
import json
import sys
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from serendip.errors import SerendipError
from serendip.tabular import delimited
from serendip.tabular.fields import Field
from serendip.tabular.shop import read_shop
from serendip.tabular.table import open_table
from tests.support.outside import shared_file
from tests.tabular.samples import CATALOG, CLICKS, as_csv, as_workbook, as_zip

REUSING_FILES = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def as_parquet(rows):
    return pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()


SAVED = {
    "plain": as_csv,
    **{name: lambda rows, name=name: as_csv(rows).encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "semicolons": lambda rows: "sep=;\n" + as_csv(rows, delimiter=";"),
    "tabs and CRLF": lambda rows: as_csv(rows, delimiter="\t").replace("\n", "\r\n"),
    "CR": lambda rows: as_csv(rows).replace("\n", "\r"),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "title and gaps": lambda rows: as_csv(
        [["Export"], ["Made", "today"], [], *rows[:2], [], [" "], ["", "-"], *rows[2:], ["", ""]]
    ),
    "shouting": lambda rows: as_csv([[f" {name.upper().replace('_', ' ')} " for name in rows[0]], *rows[1:]]),
    "trailing separators": lambda rows: as_csv([rows[0], *([*row, ""] for row in rows[1:])]),
    "two files joined": lambda rows: as_csv([*rows[:2], rows[0], *rows[2:]]),
    "total": lambda rows: as_csv([*rows, ["Total"]]),
    "gzip": lambda rows: gzip.compress(as_csv(rows).encode()),
    "zip": lambda rows: as_zip({"README.txt": "Hi", "__MACOSX/._a.csv": "x", "data/a.csv": as_csv(rows)}),
    "later sheet": lambda rows: as_workbook(About=[["Notes", "More"]], Data=[[], ["Title"], *rows]),
    "zipped workbook": lambda rows: as_zip({"a.xlsx": as_workbook(Data=rows)}),
    "parquet": as_parquet,
    "json lines": lambda rows: "\n".join(
        json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:]
    ),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_shop_reads_the_same_however_it_was_saved(file, save):
    shop = read_shop(file(save(CLICKS)), file(save(CATALOG)))
    assert [list(item.values()) for item in shop.catalog.select(CATALOG[0]).to_pylist()] == [
        [*row[:-1], float(row[-1])] for row in CATALOG[1:]
    ]
    assert [list(click.values()) for click in shop.clicks.to_pylist()] == [
        [user, item, datetime.fromisoformat(time).replace(tzinfo=UTC)] for user, item, time in CLICKS[1:]
    ]
    assert shop.left_out == {}


def test_chinese_headings_and_names_in_gb18030(file):
    catalog = "商品编号,商品名称,类别,价格\n12,西湖龙井绿茶,饮料,12.5元\n".encode("gb18030")
    item = read_shop(file(as_csv(CLICKS)), file(catalog)).catalog.to_pylist()[0]
    assert (item["name"], item["price"], item["currency"]) == ("西湖龙井绿茶", 12.5, "CNY")


def catalog_of(names):
    rows = ([number, name, "all"] for number, name in enumerate(names.split(",") * 10))
    return as_csv([["item_id", "name", "category"], *rows])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("shift_jis", "緑茶ティーバッグ,ワイヤレスイヤホン,木綿のシャツ,子供用の靴"),
        ("cp1252", "Caffè,Tiramisù,Tè verde,Ragù,Pasta,Olio,Pane,Qualità oro,Latte,Babà"),
        ("cp949", "무선 이어폰,녹차 티백,어린이 운동화"),
    ],
)
def test_legacy_encodings_are_read_right(file, encoding, names):
    shop = read_shop(file(as_csv(CLICKS)), file(catalog_of(names).encode(encoding)))
    assert set(shop.catalog["name"].to_pylist()) == set(names.split(","))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", "Чайник электрический,Зелёный чай,Детские кроссовки"),
        ("big5hkscs", "無線藍牙耳機,夏季連衣裙,兒童運動鞋,不鏽鋼保溫杯"),
        ("iso8859-2", "Książka kucharska,Żółty ser,Masło świeże,Mąka pszenna"),
    ],
)
def test_other_code_pages_are_asked_about(file, asked, encoding, names):
    clicks, content = file(as_csv(CLICKS)), catalog_of(names).encode(encoding)
    offered = asked(read_shop, clicks, file(content))["encoding"].choices
    assert encoding in [choice.value for choice in offered]
    shop = read_shop(clicks, file(content, encoding=encoding))
    assert set(shop.catalog["name"].to_pylist()) == set(names.split(","))


def test_ascii_with_the_end_mark_of_dos_raises_no_question(file):
    shop = read_shop(file(as_csv(CLICKS) + "\x1a"), file(catalog_of("Tea,Ice") + "\x1a"))
    assert (shop.catalog.num_rows, shop.clicks.num_rows) == (20, 2)


def test_commas_alone_need_no_dialect_detector(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "clevercsv", None)
    assert read_shop(file(as_csv(CLICKS)), file(catalog_of("Tea,Ice"))).clicks.num_rows


def test_text_that_is_ascii_for_megabytes_goes_on_as_utf8_or_asks(file, asked):
    catalog = as_csv(
        [CATALOG[0], *([f"x{n}", "Ice - Crushed", "Frzn Ice", "y" * 999, 1] for n in range(4500)), CATALOG[2]]
    )
    clicks = file(as_csv(CLICKS))
    assert read_shop(clicks, file(catalog)).catalog["name"][-1].as_py() == "Thé à la menthe"
    assert "encoding" in asked(read_shop, clicks, file(catalog.encode("cp1252")))
    assert read_shop(clicks, file(catalog.encode("cp1252"), encoding="cp1252")).clicks.num_rows == 1


@pytest.mark.parametrize("save", [lambda rows: as_workbook(Data=rows), as_parquet])
def test_typed_cells_keep_their_meaning(file, save):
    when = datetime(2024, 3, 5, 10, 15)  # noqa: DTZ001
    rows = [["user", "sku", "product", "price", "date"], [123456789012.0, 12.0, "Tea", 1.234, when]]
    shop = read_shop(file(save(rows), time_zone="Asia/Shanghai"))
    click = {"user_id": "123456789012", "item_id": "12", "timestamp": when.replace(hour=2, tzinfo=UTC)}
    assert shop.clicks.to_pylist() == [click]
    assert shop.catalog["price"].to_pylist() == [1.234]


def test_rows_of_a_sheet_are_numbered_as_excel_does(file):
    rows = [[], [], *([None, *row] for row in CLICKS), [None, "u", "12", "soon"]]
    with pytest.raises(SerendipError, match="Row 7, column 'timestamp', holds 'soon'"):
        read_shop(file(as_workbook(Data=rows)))


@pytest.mark.parametrize(
    "content",
    [as_workbook(a=CLICKS, b=CLICKS[:2]), as_zip({"a": as_csv(CLICKS), "b": as_csv(CLICKS[:2])})],
    ids=["sheets", "zip"],
)
def test_two_tables_that_fit_are_asked_about(file, asked, content):
    assert [choice.value for choice in asked(read_shop, file(content))["sheet"].choices] == ["a", "b"]
    assert read_shop(file(content, sheet="b")).clicks.num_rows == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (bytes(range(256)) * 9, "is not a CSV"),
        (gzip.compress(as_csv(CLICKS).encode())[:-12], "cut short"),
        (as_workbook(Data=CLICKS)[:900], "damaged"),
        (as_workbook(Data=CLICKS).replace(b"docProps", b"docProp", 1), "damaged"),
        (as_parquet(CLICKS)[:-9], "Parquet"),
        (b"$FL2 and no more", "SPSS"),
        ('{"user": 1, "item": 2, "time": 3}\n{"user": ', "line 2"),
        ('[{"user": 1}]', "JSON Lines"),
        (as_csv([*CLICKS, ["u", "1", "2", "2024-01-01"]]), "row 5: it has 4 cells"),
        (
            'user,item,time,name\n1,2,3,"Big\n1,3,4,Tea\n1,4,5,Jam\n',
            "row 2: a cell starts with a quotation mark",
        ),
        ('user,item,time,name\n1,2,3,"Big\n1,3,4,Tea\n', "quotation mark"),
        ('user,item,name,time\n1,2,"Big,3\n1,3,"Tea",4\n1,4,Jam,5\n', "quotation mark"),
        ('user,item,time,name,category\n1,2,3,Tea,Drinks\n1,3,4,"Big,Food', "row 3: a cell starts"),
    ],
    ids=range(14),
)
def test_a_broken_file_names_its_fault(file, content, cause):
    with pytest.raises(SerendipError, match=cause):
        read_shop(file(content))


@REUSING_FILES
@given(st.sampled_from(list(SAVED)), st.integers(0, 10_000), st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(file, name, place, damage):
    content = file(SAVED[name](CLICKS)).path.read_bytes()
    place %= len(content)
    try:
        outcome = read_shop(file(content[:place] + damage + content[place + 2 :])).clicks.num_rows
    except SerendipError as error:
        outcome = str(error)
    assert outcome


@REUSING_FILES
@given(
    st.lists(st.lists(st.text('ab"\n中 ', max_size=5), min_size=2, max_size=2), min_size=1),
    st.integers(1, 60),
)
def test_any_block_size_gives_the_rows_that_were_written(file, monkeypatch, rows, size):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", size)
    rows = [[str(number), *row] for number, row in enumerate(rows, 2)]
    source = file(as_csv([["n", "a", "b"], *rows], quoting=csv.QUOTE_ALL), encoding="utf-8", separator=",")
    with open_table(source, [Field(name, name) for name in "nab"]) as table:
        cells = table.read()
    assert [
        list(row) for row in zip(*(cells.arrays[name].to_pylist() for name in "nab"), strict=True)
    ] == rows
    assert cells.rows.tolist() == [int(row[0]) for row in rows]


def read_export(file, name, **columns):
    source = file(shared_file(f"data/exports/{name}").read_bytes(), columns=columns)
    with open_table(source, [Field(name, name) for name in columns]) as table:
        table.require_columns()
        cells = table.read(whole_rows=True)
    return table, {name: cells.text(name).to_pylist() for name in columns}


@pytest.mark.parametrize(
    ("name", "depth", "count", "heading"),
    [
        ("qualtrics-two-headers.csv", 2, 15, "Q1: Indicate how you feel about squash"),
        ("qualtrics-three-headers.csv", 3, 15, "Q1: Indicate how you feel about squash"),
        ("surveymonkey-star-wars.csv", 2, 1186, "Gender"),
    ],
)
def test_real_exports_of_survey_tools(file, name, depth, count, heading):
    table, columns = read_export(file, name, first="#1", answer=heading)
    rows = list(csv.reader(io.StringIO(table.source.path.read_bytes().decode("latin-1"), newline=None)))[
        depth:
    ]
    assert table.header.depth == depth
    assert len(rows) == count
    assert columns == {name: [row[at] for row in rows] for name, at in table.positions.items()}


def test_surveymonkey_sub_headings_belong_to_their_question(file):
    table, columns = read_export(file, "surveymonkey-star-wars.csv", yoda="Yoda")
    assert table.columns[table.positions["yoda"]].heading.endswith("unfamiliar with him/her.: Yoda")
    assert columns["yoda"][:2] == ["Very favorably", ""]


@pytest.mark.parametrize(
    ("name", "column", "expected", "label"),
    [
        ("sample.zsav", "myord", ["1", "2", "3", "1", "1"], "low"),
        ("sample_missing.sav", "myord", ["1", "2", "3", "1", "1", ""], "low"),
        ("sample_missing.sav", "mynum", ["1.1", "1.2", "-1000.3", "-1.4", "1000.3", ""], None),
        ("simple_alltypes.sav", "x", ["1", "2", "3", "4", "", "9"], "red"),
        ("simple_alltypes.sav", "z", ["", "", "1.2340", "", "3.14159", ""], None),
    ],
)
def test_real_spss_files_with_user_missing_codes_and_ranges(file, name, column, expected, label):
    table, columns = read_export(file, name, answer=column)
    assert columns["answer"] == expected
    assert table.columns[table.positions["answer"]].labels.get("1") == label
