"""What a fitted model shows in a notebook."""

from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn import config_context

import tepui
from helpers import blobs, few


def shown(model):
    """The lines of text above and below the table, and the table's cells."""
    estimator = hasattr(model, "fit")
    html = model._repr_mimebundle_()["text/html"] if estimator else model._repr_html_()
    page = ElementTree.fromstring(html.replace("<br>", "<br/>"))
    assert {tag.tag for tag in page.iter()} <= {"div", "p", "b", "br", "table", "tr", "th", "td", "span"}
    lines = [text for paragraph in page.iter("p") for text in paragraph.itertext()]
    return lines, [[(cell.text or "").strip() for cell in row] for row in page.iter("tr")]


def test_a_clusterer_shows_its_clusters_and_their_known_classes():
    X = np.vstack([blobs([(0, 0)], 49), blobs([(10, 0)], 30), [[99, 99]]])
    lines, table = shown(tepui.GuidedHDBSCAN(20).fit(X, few(80, {0: "<script>", 1: "<script>"}, None)))
    assert lines[0] == "GuidedHDBSCAN(min_cluster_size=20)"
    assert lines[1] == "80 rows · 2 clusters · 1.2% noise · min_samples=20 · min_cluster_size=20"
    assert table[0] == ["cluster", "rows", "share", "stability", "known classes"]
    assert [row[:3] + row[4:] for row in table[1:]] == [
        ["0", "49", "61.3%", "<script> (2)"],
        ["1", "30", "37.5%", ""],
    ]


def test_the_table_stays_short():
    lines, table = shown(tepui.DBSCAN(2).fit(blobs([(10 * at, 0) for at in range(20)])))
    assert (len(table), lines[-1]) == (9, "and 12 more")


def test_a_classifier_shows_its_classes_as_text(two_blobs):
    lines, table = shown(
        tepui.SSDBSCAN().fit(two_blobs, few(60, {0: "a & <b>", 59: "\0\n" + "c" * 99}, None))
    )
    assert lines[1] == "60 rows · 2 classes · 0.0% unknown"
    assert [row[:2] for row in table[1:]] == [["c" * 29 + "…", "30"], ["a & <b>", "30"]]


def test_peaks_and_sweeps_show_their_choices(noisy):
    peaks, sweep = tepui.DensityPeaks(3).fit(noisy), tepui.DensityGraph().fit(noisy).sweep(range(2, 12))
    assert [int(row[3]) for row in shown(peaks)[1][1:]] == peaks.centers_.tolist()
    assert f"{sweep.min_samples[sweep.best]} (best)" in [row[0] for row in shown(sweep)[1]]


@pytest.mark.parametrize("name", [name for name in tepui.__all__ if hasattr(getattr(tepui, name), "fit")])
def test_every_estimator_shows_something_once_fitted(name, two_blobs):
    model = getattr(tepui, name)()
    assert "sk-container" in model._repr_mimebundle_()["text/html"]
    assert shown(model.fit(two_blobs, few(60, {0: 0, 1: 0, 59: 1})))[0][0] == f"{name}()"
    with config_context(display="text"):
        assert model._repr_mimebundle_() == {"text/plain": f"{name}()"}


def test_a_stream_shows_its_rows_under_its_own_numbers(overtaken):
    lines, table = shown(overtaken[0])
    assert lines[1].startswith("1,400 rows · 3 clusters")
    assert "approximate" in lines[1]
    assert [row[:2] for row in table[1:]] == [["2", "1,000"], ["0", "300"], ["1", "100"]]


def test_a_hierarchy_shows_its_sizes(two_blobs):
    lines, table = shown(tepui.DensityGraph().fit(two_blobs).hierarchy(3, 7))
    assert (lines, table) == (["Hierarchy", "60 rows · min_samples=3 · min_cluster_size=7"], [])
