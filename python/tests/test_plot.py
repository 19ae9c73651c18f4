"""tepui.plot, by what it puts on the axes."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from helpers import blobs, few, groups, run_python
from tepui import DBSCAN, HDBSCAN, SSDBSCAN, DensityClassifier, DensityGraph, DensityPeaks, plot
from tepui._palette import NOISE, colour_of
from tepui.compat import hdbscan


def dots(ax):
    """The places drawn in each colour."""
    return {to_hex(line.get_color()).upper(): line.get_xydata() for line in ax.lines if len(line.get_xdata())}


def texts(owner):
    return [text.get_text() for text in owner.texts]


def rendered(ax):
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(page := io.StringIO(), format="svg")
    return page.getvalue()


def test_the_scatter_draws_each_row_in_its_clusters_colour(noisy):
    model, given = HDBSCAN(20).fit(noisy), plt.subplots()[1]
    assert plot.scatter(noisy, model, ax=given) is given
    assert texts(given.get_legend()) == ["0", "1", "2", "noise"]
    for label in (-1, 0, 1, 2):
        assert_array_equal(dots(given)[colour_of(label)], noisy[model.labels_ == label])


def test_scores_go_on_a_scale_and_a_missing_one_is_grey(two_blobs):
    ax = plot.scatter(two_blobs, np.append(np.linspace(2, 5, 59), np.nan))
    assert ax.figure.axes[1].get_ylim() == (2, 5)
    assert_array_equal(dots(ax)[NOISE], two_blobs[-1:])
    assert sum(map(len, dots(ax).values())) == 60


def test_many_groups_are_named_where_they_are():
    X = blobs([(10 * (at % 4), 10 * (at // 4)) for at in range(12)])
    ax = plot.scatter(X, np.repeat(list("abcdefghijkl"), 30))
    assert ax.get_legend() is None
    assert texts(ax) == list("abcdefghijkl")
    assert_allclose(ax.texts[5].xy, (10, 10), atol=1)


def test_names_stay_text(two_blobs):
    names, X = ["$\\nonsense{$", "_hidden"], pd.DataFrame(two_blobs, columns=["$x^$", "a\nb"])
    page = rendered(plot.scatter(X, DensityClassifier().fit(X, few(60, {0: names[0], 59: names[1]}, None))))
    assert all(f">{name}<" in page for name in [*names, "$x^$", "a b"])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_wide_rows_are_sampled_and_laid_out_with_their_clusters_apart(form):
    ax = plot.scatter(form(blobs(20 * np.eye(6)[:2], 200)), groups(200, 200), max_rows=300)
    first, second = dots(ax).values()
    assert (len(first) + len(second), ax.get_xlabel()) == (300, "300 of 400 rows")
    assert np.linalg.norm(first.mean(axis=0) - second.mean(axis=0)) > 2 * first.std(axis=0).max()


def test_wide_rows_are_laid_out_for_a_model_whose_metric_is_a_function():
    X = blobs(20 * np.eye(4)[:2], 30)
    ax = plot.scatter(X, HDBSCAN(10, metric=lambda a, b: np.abs(a - b).sum()).fit(X))
    assert [len(group) for group in dots(ax).values()] == [30, 30]


def test_places_are_drawn_as_a_map(two_blobs):
    X = np.radians(two_blobs)
    drawn = dots(plot.scatter(X, HDBSCAN(metric="haversine").fit(X)))
    assert_allclose(np.sort(np.vstack(list(drawn.values())), axis=0), np.sort(two_blobs[:, ::-1], axis=0))


def test_the_tree_colours_and_numbers_the_selection(four_blobs):
    tree = DensityGraph().fit(four_blobs).hierarchy(5, 20)
    for epsilon, labels in (0, "0123"), (5, "01"):
        ax = plot.condensed_tree(tree.clusters(cluster_selection_epsilon=epsilon))
        colours = {to_hex(colour).upper() for colour in ax.collections[0].get_facecolor()}
        assert texts(ax) == list(labels)
        assert colours == {"#BBBBBB", *map(colour_of, range(len(labels)))}
    assert texts(plot.condensed_tree(tree)) == []
    assert plot.condensed_tree(tree.clusters(), max_leaves=3).get_xlabel() == "3 of 4 clusters"


def test_the_compatible_tree_has_the_same_clusters_at_their_lambdas(four_blobs):
    tree = hdbscan.HDBSCAN(20, 4).fit(four_blobs).condensed_tree_
    ax, table = tree.plot(select_clusters=True, label_clusters=True), tree.to_numpy()
    corners = np.vstack([path.vertices for path in ax.collections[0].get_paths()])
    assert texts(ax) == list("0123")
    assert set(table["lambda_val"][table["child_size"] > 1]) < set(corners[:, 1]) <= {0, *table["lambda_val"]}


@pytest.mark.parametrize("rows", [30, 3000])
def test_the_reachability_plot_keeps_every_peak(rows):
    model = HDBSCAN(rows // 2, 5).fit(blobs([(0, 0), (10, 0), (40, 0)], rows))
    ax, radii = plot.reachability(model), model.hierarchy_.reachability
    heights = np.nanmax([patch.get_data().values for patch in ax.patches], axis=0)
    assert len(heights) == min(3 * rows, 2000)
    assert_array_equal(np.sort(heights)[-2:], np.sort(radii[np.isfinite(radii)])[-2:])
    assert sorted(texts(ax)) == list("012")


def test_the_decision_graph_marks_the_centres_and_the_thresholds(two_blobs):
    model = DensityPeaks(min_delta=5).fit(two_blobs)
    ax, places = plot.decision_graph(model), np.column_stack([model.density_, model.delta_])
    assert_array_equal(ax.lines[0].get_xydata(), places)
    assert_array_equal(ax.collections[0].get_offsets(), places[model.centers_])
    assert list(ax.lines[1].get_ydata()) == [5, 5]


def test_the_agreement_map_puts_the_settings_in_order(noisy):
    sweep = DensityGraph().fit(noisy).sweep([9, 2, 5])
    ax, order = plot.agreement_map(sweep, index="ari"), [1, 2, 0]
    assert_array_equal(ax.images[0].get_array(), sweep.rand_indices[order][:, order])
    assert [label.get_text() for label in ax.get_xticklabels()] == ["2", "5", "9"]
    assert ax.lines[1].get_xdata() == [order.index(sweep.best)]


AWKWARD = {
    "one row": [[1.0, 2]],
    "equal rows": [[1.0, 2]] * 20,
    "a pile and a missing row": [*blobs([(0, 0), (9, 0)]), *[[4, 4]] * 12, [np.nan, 0]],
    "one column": blobs([(0,), (9,)]),
    "huge values": blobs([(0, 0), (9, 0)]) * 1e30,
}


@pytest.mark.filterwarnings("ignore:1 row takes no part")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_rows_give_finite_pictures(name):
    X, grid = np.array(AWKWARD[name]), plt.subplots(2, 3)[1].ravel()
    model = HDBSCAN().fit(X)
    plot.scatter(X, model, ax=grid[0])
    plot.condensed_tree(model, ax=grid[1])
    plot.reachability(model, ax=grid[2])
    plot.decision_graph(DensityPeaks(kernel="knn").fit(X), ax=grid[3])
    plot.agreement_map(DensityGraph().fit(X).sweep([2]), ax=grid[4])
    plot.condensed_tree(DBSCAN().fit(X), ax=grid[5], log_size=True)
    grid[0].figure.draw_without_rendering()
    assert all(np.isfinite(ax.dataLim.get_points()).all() for ax in grid)


def test_a_graph_in_pieces_gives_finite_pictures(two_blobs):
    distances = np.linalg.norm(two_blobs - two_blobs[:, None], axis=2)
    model = HDBSCAN(metric="precomputed").fit(sparse.csr_array(distances * (distances < 4)))
    for ax in plot.condensed_tree(model), plot.reachability(model):
        assert np.isfinite(ax.dataLim.get_points()).all()
        assert sorted(texts(ax)) == ["0", "1"]


def test_what_cannot_be_drawn_is_refused_by_name(two_blobs):
    model, y = HDBSCAN().fit(two_blobs), few(60, {0: 0, 59: 1})
    assert texts(plot.reachability(SSDBSCAN().fit(two_blobs, y))) == ["0", "1"]
    for error, message, draw in [
        (ValueError, "HDBSCAN is not fitted", lambda: plot.condensed_tree(HDBSCAN())),
        (ValueError, "color has 60 rows, but X has 9", lambda: plot.scatter(two_blobs[:9], model)),
        (ValueError, "max_leaves must be at least 1", lambda: plot.condensed_tree(model, max_leaves=0)),
        (
            TypeError,
            "DensityPeaks has no hierarchy",
            lambda: plot.reachability(DensityPeaks().fit(two_blobs)),
        ),
        (TypeError, "decision graph, not HDBSCAN", lambda: plot.decision_graph(model)),
        (TypeError, "DensityGraph.sweep, not HDBSCAN", lambda: plot.agreement_map(model)),
        (TypeError, "a model with clusters or classes", lambda: plot.scatter(two_blobs, model.hierarchy_)),
    ]:
        with pytest.raises(error, match=message):
            draw()


def test_without_matplotlib_only_the_plots_are_missing():
    code = """
import sys
sys.modules["matplotlib"] = None
from tepui import *
import tepui
HDBSCAN().fit([[0], [1]])._repr_mimebundle_()
try:
    tepui.plot
except ImportError as error:
    print(error)
"""
    assert run_python(code) == "tepui.plot needs Matplotlib: pip install 'tepui[plot]'"


def test_a_stream_is_drawn_under_its_own_numbers(overtaken):
    model, batch = overtaken
    assert list(dots(plot.scatter(batch, model))) == [colour_of(2)]
    ax = plot.condensed_tree(model)
    places = {text.get_text(): text.xy for text in ax.texts}
    widest = max(ax.collections[0].get_paths()[1:], key=lambda bar: bar.get_extents().width)
    assert places["2"][0] == pytest.approx(widest.get_extents().intervalx.mean())
    assert plot.reachability(model).get_xlabel() == "bubbles in order"
