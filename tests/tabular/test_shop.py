import subprocess
import sys
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from serendip.errors import SerendipError
from serendip.tabular.options import Source
from serendip.tabular.recommendations import read_recommendations
from serendip.tabular.shop import read_shop
from tests.support.outside import shared_file
from tests.tabular.samples import CATALOG, CLICKS, as_csv

WHEN = datetime(2024, 3, 25, 14, 5, tzinfo=UTC)


def log(*times):
    return as_csv([CLICKS[0], *(["u", "12", time] for time in times)])


def priced(*prices):
    rows = ([item, "Tea", "Tea", price] for item, price in enumerate(prices, 12))
    return as_csv([["id", "title", "category", "price"], *rows], delimiter=";")


@pytest.mark.parametrize(
    "written",
    [
        *(
            "2024-03-25 14:05",
            "2024-03-25T14:05:00.000000000Z",
            "2024-03-25T19:35:00+05:30",
            "2024-03-25 14:05:00 UTC",
        ),
        *("1711375500", "1711375500000", "1711375500000000", "1711375500000000000", "1711375500.0"),
        *("25.03.2024 14:05", "25/3/24, 14:05", "3/25/2024 2:05 PM", "2024/3/25 10:05:00 PM GMT+8"),
        *("25-Mar-24 14:05", "March 25th, 2024 at 2:05 p.m.", "Mon, 25 Mar 2024 09:05:00 -0500"),
        *(
            "2024年3月25日 下午2:05",
            "2024年03月25日14时05分",
            "20240325140500",
            "202403251405",
            "20240325T140500Z",
        ),
    ],
)
def test_spellings_of_one_time(file, written):
    assert read_shop(file(log(written))).clicks["timestamp"].to_pylist() == [WHEN]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)), min_size=1),  # noqa: DTZ001
    st.sampled_from(
        [("%d/%m/%Y %H:%M:%S.%f", "dmy"), ("%m-%d-%y %I:%M:%S.%f %p", "mdy"), ("%b %d %Y %T,%f", None)]
    ),
)
def test_times_read_back_from_strftime(file, times, spelling):
    source = file(log(*(time.strftime(spelling[0]) for time in times)), date_order=spelling[1])
    assert read_shop(source).clicks["timestamp"].to_pylist() == [time.replace(tzinfo=UTC) for time in times]


def test_the_zone_applies_to_times_that_have_none(file):
    source = file(log("25.03.2024 15:05", "2024-03-25T14:05Z", "1711375500"), time_zone="Europe/Berlin")
    assert read_shop(source).clicks["timestamp"].to_pylist() == [WHEN] * 3


def test_day_and_month_are_told_by_the_column_or_asked(file, asked):
    assert read_shop(file(log("03/04/2024", "03/25/2024"))).clicks["timestamp"][0].as_py().month == 3
    assert "Row 3" in asked(read_shop, file(log("04/04/2024", "03/04/2024")))["date_order"].text
    with pytest.raises(SerendipError, match="row 3 has the month first"):
        read_shop(file(log("25/03/2024", "03/25/2024")))


def test_excel_day_numbers_are_asked_about(file, asked):
    assert "time_unit" in asked(read_shop, file(log("45376.586805556")))
    assert read_shop(file(log("45376.586805556"), time_unit="excel")).clicks["timestamp"][0].as_py() == WHEN


@pytest.mark.parametrize(
    "written", ["yesterday", "2024-02-30", "2024-03-25 25:00", "1.71138E+12", "7", "14:05", "0001-01-01"]
)
def test_an_unreadable_time_is_named_with_its_row(file, written):
    with pytest.raises(SerendipError, match=r"Row 3, column 'timestamp', holds .* cannot be read as a time"):
        read_shop(file(log("2024-03-25", written)))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["$1,299.99", "1,299"], [1299.99, 1299]),
        (["1.299,99 €", "1.299"], [1299.99, 1299]),
        (["1 299,5", "CHF 1'299.50", "¥１２", "12,-", "", "n/a"], [1299.5, 1299.5, 12, 12, None, None]),
        (["0.125", "1.299", "₹1,29,999"], [0.125, 1.299, 129_999]),
    ],
)
def test_prices(file, written, meant):
    assert read_shop(file(log(1)), file(priced(*written))).catalog["price"].to_pylist() == meant


def test_unclear_prices_are_asked_about(file, asked):
    clicks = file(log(1))
    assert "1.299 or 1299" in asked(read_shop, clicks, file(priced("15", "1.299")))["decimal"].text
    assert "values.price.1.2k" in asked(read_shop, clicks, file(priced("1.2k")))
    answered = file(priced("1.299", "ask us"), decimal=",", values={"price": {"ask us": "missing"}})
    assert read_shop(clicks, answered).catalog["price"].to_pylist() == [1299, None]


def test_rows_left_out_are_counted_by_reason(file):
    extra = [
        ["", "12", "1"],
        ["NULL", "12", "1"],
        ["x", "", "1"],
        ["x", "7", "1"],
        ["x", "12", ""],
        ["02.0", " 12.0", 1e9],
    ]
    shop = read_shop(file(as_csv(CLICKS + extra)), file(as_csv([*CATALOG, CATALOG[1]])))
    assert shop.left_out == {
        "catalogue rows that repeat an earlier one": 1,
        "rows with no user": 2,
        "rows with no item": 1,
        "clicks on an item that is not in the catalogue": 1,
        "rows with no time": 1,
    }
    assert shop.clicks["user_id"].chunk(0).dictionary.to_pylist() == ["u1", "02"]
    assert shop.clicks["item_id"].chunk(0).indices.to_pylist() == [0, 1, 2, 1]
    assert "'7' in row 8" in shop.summary[-1]


@pytest.mark.parametrize(
    ("clicks", "catalog", "cause"),
    [
        ([row[:2] for row in CLICKS], CATALOG, "The column timestamp is missing"),
        (CLICKS, [*CATALOG, ["12", "Other", "Tea"]], "as row 3 does, but with another name"),
        ([*CLICKS, ["1.23457E+11", "12", "1"]], CATALOG, "a spreadsheet has rounded"),
        ([CLICKS[0], ["u", "7", "1"]], CATALOG, "no clicks that can be used.*ids are like '007'"),
        ([["uid", "visitor id", "item", "time"], ["1", "2", "12", "1"]], CATALOG, "could be user_id"),
    ],
)
def test_faults_are_named(file, clicks, catalog, cause):
    with pytest.raises(SerendipError, match=cause):
        read_shop(file(as_csv(clicks)), file(as_csv(catalog)))


@pytest.mark.parametrize(
    ("clicks", "catalog"),
    [
        (
            "userId,movieId,rating,timestamp\n1,5,4.0,1711375500\n",
            'movieId,title,genres\n5,"Up, Up: 2",Drama|War\n',
        ),
        ("1::5::4::1711375500\n", "5::Up, Up: 2::Drama|War\n"),
        ("1\t5\t4\t1711375500\n", "5::Up, Up: 2::Drama\n"),
        (
            "user_id:token\titem_id:token\trating:float\ttimestamp:float\n1\t5\t4\t1711375500\n",
            "item_id:token\tmovie_title:token_seq\tclass:token_seq\n5\tUp, Up: 2\tDrama War\n",
        ),
    ],
)
def test_movielens_and_recbole(file, clicks, catalog):
    shop = read_shop(file(clicks), file(catalog))
    assert shop.clicks.to_pylist() == [{"user_id": "1", "item_id": "5", "timestamp": WHEN}]
    assert shop.catalog.select(["name", "category"]).to_pylist() == [
        {"name": "Up, Up: 2", "category": "Drama"}
    ]


def test_taobao_user_behavior_counts_page_views_unless_told(file):
    content = "1,50,9,pv,1711375500\n1,51,8,buy,1711375501\n2,50,9,cart,1711375502\n"
    shop = read_shop(file(content))
    assert shop.left_out == {"rows whose behaviour is not pv": 2}
    assert shop.catalog.select(["name", "category"]).to_pylist() == [{"name": "50", "category": "9"}]
    assert read_shop(file(content, behaviours=["buy", "pv"])).clicks["item_id"].to_pylist() == ["50", "51"]


def test_coded_behaviours_and_headerless_columns_are_asked_about(file, asked):
    assert asked(read_shop, file("user,item,action,time\n1,2,1,5\n1,3,4,6\n"))["behaviours"].multiple
    assert "columns.user_id" in asked(read_shop, file("5,1,1711375500\n6,1,1711375501\n"))
    mapped = file(
        "5,1,1711375500\n6,1,1711375501\n", columns={"user_id": "#2", "item_id": "#1", "timestamp": "#3"}
    )
    assert read_shop(mapped).clicks["item_id"].to_pylist() == ["5", "6"]


@pytest.mark.parametrize("step", [1, -1])
def test_an_order_table_is_its_own_catalogue(file, step):
    orders = [
        ["c1", "Tea", "Drinks", "£2.00", 1, "2024-03-01", "09:00"],
        ["c2", "Tea", "Drinks", "£2.50", 1, "2024-03-25", "14:05"],
        ["c3", "Tea", "Drinks", "£2.40", 2, "2024-03-25", "14:05"],
        ["c2", "Jam", "Food", "£3", -1, "2024-03-26", "10:00"],
    ]
    header = ["Customer ID", "Product", "Category", "Unit Price", "Quantity", "Date", "Time"]
    shop = read_shop(file(as_csv([header, *orders[::step]])))
    assert shop.catalog.select(["item_id", "price", "currency"]).to_pylist() == [
        {"item_id": "Tea", "price": 2.5, "currency": "GBP"}
    ]
    assert max(shop.clicks["timestamp"].to_pylist()) == WHEN
    assert shop.left_out == {"returns and rows with a quantity of 0": 1}


@pytest.mark.parametrize(
    ("content", "scores"),
    [
        ("user,item,score,rank\n1,007,0.5,1\n1,8,1e-3,2\n", [0.5, 0.001]),
        ("user_id:token\titem_id:token\trank:float\n1\t007\t2\n1\t8\t1\n", [-2, -1]),
        ("user_id;item_id;prediction\n1;007;0,5\n1;8;1,25\n", [0.5, 1.25]),
        ("user_id,item_id\n1,007\n1,8\n", [-1, -2]),
    ],
)
def test_precomputed_recommendations(file, content, scores):
    expected = {"user_id": ["1", "1"], "item_id": ["007", "8"], "score": scores}
    assert read_recommendations(file(content)).to_pydict() == expected


def test_a_real_shop_with_progress():
    shares = []
    clicks, catalog = (
        Source(shared_file(f"data/complete-journey/{name}.csv.gz")) for name in ("clicks", "catalog")
    )
    shop = read_shop(clicks, catalog, lambda share, step: shares.append(share))
    assert (len(shop.catalog), len(shop.clicks), shop.summary) == (67_872, 1_458_111, ())
    assert shares == sorted(shares)
    assert len(set(shares)) > 8


def test_reading_a_shop_does_not_load_pandas(file):
    code = (
        "import sys, pathlib; from serendip.tabular import shop, export, preview\n"
        "shop.read_shop(*(shop.Source(pathlib.Path(name)) for name in sys.argv[1:]))\n"
        "sys.exit('pandas' in sys.modules)"
    )
    clicks = file(as_csv([*CLICKS, ["", "1", ""], ["u", "12", "25.3.2024"]]))
    assert (
        subprocess.run([sys.executable, "-c", code, clicks.path, file(as_csv(CATALOG)).path]).returncode == 0
    )


def test_a_product_s_name_outranks_the_name_of_a_customer_or_an_order(file):
    orders = "Name,Customer ID,Created at,Lineitem name,Lineitem sku\n#1001,7,2024-03-25,Mug,M1\n"
    assert read_shop(file(orders)).catalog["name"].to_pylist() == ["Mug"]


@pytest.mark.parametrize("product", ["product", "item", "product_id"])
def test_customers_names_never_become_the_names_of_items(file, asked, product):
    orders = f"customer_id,name,{product},date\n1,Ann,Tea,2024-03-25\n2,Bo,Tea,2024-03-26\n"
    assert "columns.name" in asked(read_shop, file(orders))
    assert (
        read_shop(file(orders, columns={"name": product, "item_id": product})).catalog["name"][0].as_py()
        == "Tea"
    )


def test_a_plain_name_that_goes_with_the_item_is_its_name(file):
    orders = "user,item,name,date\n1,7,Tea,2024-03-25\n1,8,Jam,2024-03-25\n2,7,Green tea,2024-03-26\n"
    assert read_shop(file(orders)).catalog["name"].to_pylist() == ["Green tea", "Jam"]


@pytest.mark.parametrize(
    ("headings", "written"),
    [
        ("date,time", "2024-03-25 00:00:00,14:05"),
        ("date,time", "3/25/2024 12:00:00 AM,2:05 PM"),
        ("date,time", "2024-03-25,1711375500"),
        ("order_date,order_time", "25.03.2024,14:05"),
        ("order_date,order_time", "2024-03-25,2024-03-25 14:05"),
        ("order_time,note", "2024-03-25 14:05,"),
    ],
)
def test_a_time_beside_a_date_is_not_lost(file, headings, written):
    shop = read_shop(file(f"user,item,{headings}\nu,12,{written}\n"))
    assert shop.clicks["timestamp"].to_pylist() == [WHEN]


def test_small_numbers_for_times_are_remarked_on(file):
    assert any("times in 1970" in note for note in read_shop(file(log(2023, 2024))).notes)


def test_genres_are_mentioned_only_where_an_item_has_several(file):
    assert not any("genres" in note for note in read_shop(file("1,22,33,pv,1511544070\n")).notes)
