"""Files that other libraries write go through the command, and come back with every cell as it was."""

import datetime as dt
import json
import struct
import subprocess
import sys
import uuid
import warnings
from decimal import Decimal

import dask
import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import tepui

ADDED = ["cluster", "probability", "glosh"]
X = np.random.default_rng(0).normal(np.repeat([[5.0], [-5.0]], 30, axis=0), 0.3, (60, 2))
NOTES = ["plain", 'say "hi"', "two\nlines", "a,b;c\td", "é 😀", '"']


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """Run the command in a scratch folder, and return its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(*args):
        sizes = ["--min-samples", "5", "--min-cluster-size", "20"]
        done = subprocess.run(
            [sys.executable, "-m", "tepui", "cluster", *args, *sizes, "--json"], capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    with dask.config.set(scheduler="synchronous"):
        yield run


def scores(rows):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "1 row takes no part")
        return tepui.HDBSCAN(20, min_samples=5).fit(rows).outlier_scores_


def assert_read_as(summary, rows):
    assert_array_equal(np.array(summary["results"]["glosh"], float), scores(rows))


def skipped(summary):
    return {column["name"]: column["reason"] for column in summary["skipped"]}


def write_arrow(table, path, new=pa.ipc.new_file):
    with new(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=7)


def copy(frame, options):
    duckdb.from_arrow(pa.table(frame)).query("t", f"COPY t TO 'in' ({options})")


WRITERS = {
    "pandas csv": lambda frame: frame.to_csv("in", index=False),
    "pandas tsv": lambda frame: frame.to_csv("in", index=False, sep="\t"),
    "pandas semicolons": lambda frame: frame.to_csv("in", index=False, sep=";", decimal=","),
    "pandas brotli": lambda frame: frame.to_parquet("in", compression="brotli"),
    "pandas feather": lambda frame: frame.to_feather("in"),
    "polars csv": lambda frame: pl.from_pandas(frame).write_csv("in"),
    "polars parquet": lambda frame: pl.from_pandas(frame).write_parquet("in"),
    "polars arrow": lambda frame: pl.from_pandas(frame).write_ipc("in"),
    "pyarrow csv": lambda frame: pa.csv.write_csv(pa.table(frame), "in"),
    "pyarrow stream": lambda frame: write_arrow(pa.table(frame), "in", pa.ipc.new_stream),
    "duckdb csv": lambda frame: copy(frame, "FORMAT csv"),
    "duckdb parquet": lambda frame: copy(frame, "FORMAT parquet"),
    "dask csv": lambda frame: dd.from_pandas(frame, 12).to_csv("in", index=False),
    "dask parquet": lambda frame: dd.from_pandas(frame, 12).to_parquet("in"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_cell_comes_back(cluster, writer):
    frame = pd.DataFrame(
        {"x": X[:, 0], "note": NOTES * 10, "y": X[:, 1], "code": ["1.10", "12E3", "007"] * 20}
    )
    frame.iloc[13] = None
    WRITERS[writer](frame)
    cluster("in", "--ignore", "code", "-o", "out.parquet")
    back = pq.read_table("out.parquet")
    assert back.select(list(frame)).to_pylist() == pa.table(frame).to_pylist()
    assert_array_equal(back["glosh"], scores(frame[["x", "y"]]))


@pytest.mark.parametrize("form", ["csv", "excel", "parquet", "dask"])
def test_the_index_of_a_filtered_frame_is_no_feature(cluster, form):
    frame = pd.DataFrame(X.round(6), columns=["x", "y"], index=np.arange(60) * 7 % 45 * 100)
    if form == "dask":
        dd.from_pandas(frame, 2, sort=False).to_parquet("in.xlsx")
    else:
        getattr(frame, f"to_{form}")("in.xlsx")
    summary = cluster("in.xlsx")
    assert (summary["columns"], list(skipped(summary).values())) == (["x", "y"], ["index"])


@pytest.mark.parametrize("batches", [[], ["--bubbles", "30"]])
def test_a_frame_comes_back_with_its_index_and_types(cluster, batches):
    frame = pd.DataFrame(X, columns=["x", " y "], index=pd.Index(np.arange(60) ** 2, name="visit")).assign(
        size=pd.Categorical(["l", "s"] * 30, ["s", "m", "l"], ordered=True),
        count=pd.array([1, None, 3] * 20, "Int8"),
        seen=pd.date_range("2024-01-01", periods=60, tz="Europe/Paris"),
    )
    frame.attrs["source"] = "survey"
    frame.to_parquet("in")
    summary = cluster("in", "--ignore", "count", "-o", "out.parquet", *batches)
    assert summary["columns"] == ["x", "y"]
    back = pd.read_parquet("out.parquet")
    # The order of categories cannot be written, and no wrong one is claimed.
    frame["size"] = pd.Categorical(["l", "s"] * 30)
    assert_frame_equal(back.drop(columns=ADDED), frame)
    assert back.attrs == frame.attrs


def test_a_column_that_passes_through_never_blocks_a_run(cluster):
    time = dt.datetime(2024, 1, 1, tzinfo=dt.UTC)
    cells = {
        "meta": {"at": time, "tags": [time]},
        "price": Decimal("1.10"),
        "blob": b"\x00\xff",
        "key": uuid.UUID(int=7),
        "nothing": None,
    }
    table = pa.table(
        {
            "x": X[:, 0],
            "y": X[:, 1],
            "input_ids": [[5, 6, 7]] * 59 + [[5]],
            "losses": [[0.5] * (1 + row % 5) for row in range(60)],
            "pairs": pa.array([[("a", time)]] * 60, pa.map_(pa.string(), pa.timestamp("us", "UTC"))),
            "never": pa.array([2**63 - 1] * 60, pa.timestamp("us")),
        }
        | {name: [cell] * 60 for name, cell in cells.items()}
    )
    schema = table.schema.set(0, pa.field("x", pa.float64(), False, {"unit": "m"})).with_metadata(
        {"by": "us"}
    )
    pq.write_table(table.cast(schema), "in")
    for name in ["out.csv", "out.parquet"]:
        assert cluster("in", "--ignore", "price", "-o", name)["columns"] == ["x", "y"]
    back = pq.read_table("out.parquet").drop_columns(ADDED)
    assert back.equals(pq.read_table("in"))
    assert (back.schema.metadata[b"by"], back.field("x").metadata) == (b"us", {b"unit": b"m"})


def test_types_that_only_parquet_has_come_back(cluster):
    rows = "SELECT range * 0.5::DOUBLE AS x, uuid() AS key, '{}'::JSON AS doc FROM range(60)"
    duckdb.sql(f"COPY ({rows}) TO 'in.parquet'")
    cluster("in.parquet", "-o", "out.parquet")
    given, back = (duckdb.sql(f"SELECT x, key, doc FROM '{name}.parquet'") for name in ["in", "out"])
    assert (back.types, back.fetchall()) == (given.types, given.fetchall())


def test_parts_may_differ_in_their_types_and_name_columns_in_their_folders(cluster, tmp_path):
    parts = {
        "year=2023": {"x": [1, 2] * 15, "note": [None] * 30},
        "year=2024": {"x": X[30:, 0], "note": ["a"] * 30},
    }
    for folder, columns in parts.items():
        (tmp_path / "in" / folder).mkdir(parents=True)
        pq.write_table(pa.table(columns), f"in/{folder}/0.parquet")
    for batches in [[], ["--bubbles", "30"]]:
        assert skipped(cluster("in", "-o", "out.parquet", *batches)) == {"note": "text", "year": "category"}
        assert pq.read_table("out.parquet").drop_columns(ADDED).to_pydict() == {
            "x": [1, 2] * 15 + list(X[30:, 0]),
            "note": [None] * 30 + ["a"] * 30,
            "year": [2023] * 30 + [2024] * 30,
        }


def test_an_embedding_is_found_in_every_form(cluster):
    rows = np.where(np.arange(60)[:, None] == 7, np.nan, X)
    lists = [[] if row == 7 else list(X[row]) for row in range(60)]
    pq.write_table(pa.table({"e": lists, "mask": [[1, 1, 0]] * 60, "words": np.arange(60) * 9}), "lists")
    assert_read_as(cluster("lists"), rows)
    cluster("lists", "-o", "text.csv")
    assert_read_as(cluster("text.csv"), rows)

    dense = [{"type": 1, "size": None, "indices": None, "values": list(row)} for row in X[1:]]
    table = pa.table({"features": [{"type": 0, "size": 2, "indices": [1], "values": [5.0]}, *dense]})
    key = "org.apache.spark.sql.parquet.row.metadata"
    pq.write_table(table.replace_schema_metadata({key: '{"fields": [{"name": "features"}]}'}), "spark")
    assert_read_as(cluster("spark"), np.vstack([[0, 5], X[1:]]))
    cluster("spark", "-o", "out.parquet")
    listed = json.loads(pq.read_metadata("out.parquet").metadata[key.encode()])["fields"]
    assert [column["name"] for column in listed] == ["features", *ADDED]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_npz_gives_its_matrix(cluster, save):
    save("in.npz", y=np.arange(60), X=X)
    assert_read_as(cluster("in.npz"), X)
    assert cluster("in.npz", "--bubbles", "30")["rows"] == 60


def test_geoparquet_gives_its_points_and_stays_geoparquet(cluster):
    points = [struct.pack("<BIdd", 1, 1, x + 100, y) for x, y in X]
    geo = json.dumps(
        {"version": "1.0.0", "primary_column": "place", "columns": {"place": {"encoding": "WKB"}}}
    )
    pq.write_table(pa.table({"other": points[::-1], "place": points}, metadata={"geo": geo}), "in")
    summary = cluster("in", "--metric", "haversine", "-o", "out.parquet")
    assert (summary["columns"], len(summary["clusters"])) == (["place"], 2)
    assert pq.read_metadata("out.parquet").metadata[b"geo"] == geo.encode()


def test_a_column_may_hold_over_two_gigabytes_of_text(cluster):
    text = pa.DictionaryArray.from_arrays(np.zeros(60, np.int32), ["a" * 36_000_000])
    pq.write_table(
        pa.table({"x": X[:, 0], "y": X[:, 1], "text": text}),
        "in",
        store_schema=False,
        dictionary_pagesize_limit=2**26,
    )
    assert pq.read_schema("in").field("text").type == pa.string()
    assert_read_as(cluster("in", "--ignore", "text"), X)
