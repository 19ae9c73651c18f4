"""The manual's examples run and print what it says, and its links lead somewhere."""

import doctest
import gzip
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import tepui
from helpers import blobs, shared

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(
    r"^(?P<left_out><!-- not run: [^\n]+ -->\n)?```(?P<language>python|sh)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
# The installed command stands in for a release build. The other two would wait for Ctrl-C.
SHELL = """
cargo() { while [ "$1" != -- ]; do shift; done; shift; tepui "$@"; }
tail() { cat "${@: -1}"; }
tepui() { if [ "$1" = explore ]; then set -- "$@" --report explored.html; fi; command tepui "$@"; }
"""


def name(page):
    return str(page.relative_to(ROOT))


def examples(page):
    return [block for block in EXAMPLE.finditer(page.read_text("utf-8")) if not block["left_out"]]


def write_public_data():
    """The files that docs/examples.md has its reader download."""
    places = np.load(shared("data/sets/geonames_cities500.npz"))["X"]
    pd.DataFrame(places, columns=["latitude", "longitude"]).to_csv("places.csv", index=False)
    for table in ("telco.csv", "quakes.csv"):
        Path(table).write_bytes(gzip.decompress(shared(f"data/tables/{table}.gz").read_bytes()))
    questions = pd.read_csv(shared("data/text/banking77.csv")).rename(columns={"label": "category"})
    questions[-3080:].to_csv("questions.csv", index=False)
    np.save("questions.npy", np.load(shared("data/sets/banking77_minilm.npz"))["X"][-3080:])


def write_stand_ins():
    """Small files and arrays, for those that the reference pages suppose their reader to have."""
    X = blobs([(10, 0, 0), (0, 10, 0), (0, 0, 10), (10, 10, 10)], 100)
    table = pd.DataFrame(X, columns=["x", "y", "z"])
    Path("points").mkdir()
    table.to_parquet("points/0.parquet")
    table.to_parquet("texts.parquet")
    table.to_csv("readings.csv", index=False)
    table[["x", "y"]].to_csv("places.csv", index=False)
    Path("places.csv.labels.csv").write_text("row,label\n0,east\n")
    shutil.copy("examples/ecoli.csv", "new.csv")
    np.save("points.npy", X)
    np.save("embeddings.npy", X)
    return {"tepui": tepui, "X": X, "y": None, "texts": ["text"] * len(X)}


def write_embeddings():
    """Embeddings of eight topics in two broad ones, with texts that name them."""
    topics = np.arange(400) % 8
    X = (
        np.random.default_rng(0).standard_normal((400, 48))
        + 8 * np.eye(48)[topics]
        + 9 * np.eye(48)[8 + topics % 2]
    )
    texts = [f"about subject{topic}" for topic in topics]
    pd.DataFrame({"text": texts, "embedding": list(X)}).to_parquet("embeddings.parquet")
    return {"X": X, "texts": texts}


def run_shell(code):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-eo", "pipefail", "-c", SHELL + code]
    done = subprocess.run(
        command, env=os.environ | {"PATH": path}, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, f"{code}{done.stderr}"
    return done.stdout + done.stderr


@pytest.mark.parametrize("page", filter(examples, PAGES), ids=name)
def test_examples_run(page, tmp_path, monkeypatch, capsys, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tepui, "explore", partial(tepui.explore, block=False, open_browser=False))
    shutil.copytree(ROOT / "examples", "examples")
    names = {"__name__": "__main__"}
    if page.name == "examples.md":
        write_public_data()
    elif page.name == "topics.md":
        names |= write_embeddings()
    elif page.name in ("command-line.md", "dask.md", "explorer.md", "places.md"):
        names |= write_stand_ins()
    if page.name == "dask.md":  # Worker processes would take seconds to start for each fit.
        client = Client(processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0")
        request.addfinalizer(client.close)

    for block in examples(page):
        if block["language"] == "sh":
            printed = run_shell(block["code"])
        else:
            lines_above = "\n" * block.string.count("\n", 0, block.start("code"))
            exec(compile(lines_above + block["code"], page, "exec"), names)
            printed = capsys.readouterr().out
        if block["output"]:
            assert doctest.OutputChecker().check_output(block["output"], printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere_and_no_command_escapes(page):
    text = page.read_text("utf-8")
    assert not re.findall(r"^    .*\btepui \w+.*", text, re.MULTILINE), "put commands in an sh block"
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in headings]
