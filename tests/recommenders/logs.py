"""Generated catalogues and click logs, as rows and as the tables that a build takes."""

import csv
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

START = datetime(2024, 1, 1, tzinfo=UTC)


def at(days):
    return START + timedelta(days=days)


def tables(catalog, clicks):
    """From {item: (domain, category)} and (user, item, time) rows."""
    domains, categories = zip(*catalog.values(), strict=True)
    users, items, times = zip(*clicks, strict=True)
    return (
        pa.table(
            {"item_id": list(catalog), "name": list(catalog), "category": categories, "domain": domains}
        ),
        pa.table(
            {
                "user_id": pa.array(users).dictionary_encode(),
                "item_id": pa.array(items).dictionary_encode(),
                "timestamp": pa.array(times, pa.timestamp("us", "UTC")),
            }
        ),
    )


def zipf_log(clicks, users, items, seed=0, baskets=False):
    """Few items get most clicks, and few users make most. In baskets, many clicks share a time."""
    generator = np.random.default_rng(seed)
    activity, appeal = generator.lognormal(0, 1, users), generator.permutation(1 / np.arange(1, items + 1))
    who = generator.choice(users, clicks, p=activity / activity.sum()).tolist()
    what = generator.choice(items, clicks, p=appeal / appeal.sum()).tolist()
    seconds = (
        generator.integers(0, 4, clicks) * 86_400 if baskets else generator.integers(0, 5_000_000, clicks)
    )
    catalog = {str(item): (f"domain {item % 4}", f"category {item % 13}") for item in range(items)}
    rows = zip(who, what, seconds.tolist(), strict=True)
    return catalog, [(f"u{user}", str(item), START + timedelta(seconds=time)) for user, item, time in rows]


def write_csv(folder, catalog, clicks):
    """The command's arguments for these files."""
    files = {
        "catalog": [("item_id", "name", "domain", "category")]
        + [(item, f"Item {item}", *place) for item, place in catalog.items()],
        "clicks": [("user_id", "item_id", "timestamp")]
        + [(user, item, f"{time:%Y-%m-%dT%H:%M:%S}") for user, item, time in clicks],
    }
    for name, rows in files.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return "--catalog", folder / "catalog.csv", "--clicks", folder / "clicks.csv"


@st.composite
def small_logs(draw):
    """Dense with ties and repeats; sometimes one category, one domain or one user."""
    ids = ["9", "10", "007", "7", "a", "B", "é", "书", "a b", "z"]
    items, users = ids[: draw(st.integers(1, 10))], ids[: draw(st.sampled_from([1, 2, 4, 7, 10]))]
    places = st.tuples(st.sampled_from(draw(st.sampled_from(["d", "de"]))), st.sampled_from("xyz"))
    places = draw(st.sampled_from([places, places, places, st.just(("d", "x"))]))
    times = st.sampled_from([0, 0.25, 1, 2, 30]) | st.integers(0, 10**6).map(lambda second: second / 86_400)
    rows = st.tuples(st.sampled_from(users), st.sampled_from(items), times.map(at))
    size = draw(st.sampled_from([1, 8, 25, 50]))
    return {item: draw(places) for item in items}, draw(st.lists(rows, min_size=size, max_size=size))
