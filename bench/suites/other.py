"""Work besides the plain fit."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..contenders import branches, classifiers, command, peaks, radius, reuse
from ..contenders.trees import fit
from ..data import Data, blobs, stored
from ..options import Options
from ..race import Row, race
from ..report import Table, verdict

SWEEP = Row(
    "sweep of min_samples 2 to 50, blobs 200k x 5", lambda: blobs(200_000, 5), reuse.SWEEP, [reuse.RERUNS], 30
)


def _labelled_blobs(n: int = 200_000, classes: int = 30) -> Data:
    return blobs(n, 5, classes).sparsely_labelled(0.01)


def _work(options: Options) -> list[Row]:
    five, held_out = partial(blobs, 200_000, 5), partial(blobs, 30_000, 5)
    auto = replace(fit(min_samples="auto", min_cluster_size="auto"), evidence=None)
    classify = (classifiers.OURS, classifiers.PEERS, 3)
    return [
        SWEEP,
        Row("new labels, blobs 200k x 5", _labelled_blobs, reuse.NEW_LABELS, [reuse.GUIDED_REFIT], 10),
        Row("new min_cluster_size, blobs 200k x 5", five, reuse.NEW_SIZE, [reuse.FIT_LABELS], 10),
        Row("auto sizes, blobs 200k x 5", five, auto, [fit("plain fit")], 1 / 5),
        Row(
            "auto sizes, MNIST",
            lambda: stored(options.data, "mnist_test10k"),
            auto,
            [fit("plain fit")],
            1 / 5,
        ),
        Row(
            "classify, MNIST",
            lambda: stored(options.data, "mnist_test10k").sparsely_labelled(0.01),
            *classify,
        ),
        Row("classify, blobs 200k x 5", _labelled_blobs, *classify),
        Row("DBSCAN, blobs 1M x 2", lambda: blobs(1_000_000, 2), radius.DBSCAN, radius.DBSCAN_PEERS, 2),
        Row("OPTICS, blobs 10k x 2", lambda: blobs(10_000, 2), radius.OPTICS, radius.OPTICS_PEERS, 200),
        Row(
            "branches, full, stars 20k x 2", lambda: branches.stars(20_000), *branches.contenders("full"), 10
        ),
        Row(
            "branches, core, stars 100k x 2",
            lambda: branches.stars(100_000),
            *branches.contenders("core"),
            10,
        ),
        Row("predict 10k rows from blobs 20k x 5", held_out, *reuse.PREDICT, 10),
        Row("memberships, blobs 20k x 5", held_out, *reuse.MEMBERSHIPS, 10),
        Row("DBCV, blobs 20k x 5", held_out, *reuse.DBCV, 10),
    ]


def _many_classes(options: Options) -> Table:
    sizes = {f"100 classes, blobs {n:,} x 5": n for n in (100_000, 1_000_000)}
    rows = [Row(name, partial(_labelled_blobs, n, 100), classifiers.OURS) for name, n in sizes.items()]
    table, results = race("many-classes", rows, options)
    if len(timings := [result.ours for result in results.values() if not result.ours.error]) == 2:
        growth, megabytes = timings[1].seconds / timings[0].seconds, timings[1].megabytes or 0
        table.notes += [
            f"Ten times the rows take {growth:.1f} times as long. {verdict('Target 15', growth <= 15)}.",
            f"Memory for a million rows. {verdict('Target under 2 GB', megabytes < 2000)}.",
        ]
    return table


def _peaks() -> list[Row]:
    return [
        Row("peaks, Gaussian, 10k x 2", lambda: blobs(10_000, 2), peaks.CHECKED_GAUSSIAN, [peaks.PYDPC], 100),
        Row("peaks, Gaussian, 40k x 2", lambda: blobs(40_000, 2), peaks.GAUSSIAN),
        Row("peaks, k-nearest, 1M x 2", lambda: blobs(1_000_000, 2), peaks.NEAREST, [peaks.HDBSCAN], 1),
    ]


def _commands(options: Options) -> list[Row]:
    sized, defaults = command.cluster(*command.SIZES), command.cluster()
    named = partial(stored, options.data)
    return [
        Row(
            "command, CSV of 1M x 2, fixed sizes",
            lambda: blobs(1_000_000, 2),
            sized,
            [reuse.FIT_LABELS],
            1 / 2,
        ),
        Row("command, CSV of 100 x 2", lambda: blobs(100, 2), defaults),
        Row("command, GeoNames CSV, haversine", lambda: named("geonames_cities500"), defaults),
        Row("command, LiDAR CSV", lambda: named("lidar_csite2"), defaults),
        Row(
            "command, banking77 .npy, cosine",
            lambda: named("banking77_minilm"),
            command.cluster(suffix="npy"),
        ),
    ]


def tables(options: Options) -> Iterator[Table]:
    """Yield the races."""
    yield race("other", _work(options), options)[0]
    yield _many_classes(options)
    yield race("peaks", _peaks(), options)[0]
    yield race("command", _commands(options), options)[0]
