"""Few dimensions: the whole fit against quitefastmst's tree alone."""

from collections.abc import Iterator
from statistics import geometric_mean

from ..contenders.trees import fit, hdbscan_rs, quitefastmst
from ..data import blobs, stored, unit_vectors
from ..options import Options
from ..phases import phases
from ..race import Row, race
from ..report import Table, verdict


def large_rows(options: Options) -> list[Row]:
    """Return the races that the target is for."""
    sets = {
        "blobs, 1M x 2": lambda: blobs(1_000_000, 2),
        "LiDAR, 487k x 3": lambda: stored(options.data, "lidar_csite2"),
        "GeoNames as unit vectors, 235k x 3": lambda: unit_vectors(
            stored(options.data, "geonames_cities500")
        ),
        "skin, 245k x 3": lambda: stored(options.data, "skin"),
        "blobs, 200k x 5": lambda: blobs(200_000, 5),
        "blobs, 50k x 16": lambda: blobs(50_000, 16),
    }
    peers = [quitefastmst(), quitefastmst(algorithm="single_kd_tree")]
    return [Row(name, data, fit(), peers, 2.5) for name, data in sets.items()]


def tables(options: Options) -> Iterator[Table]:
    """Yield the race and the stages."""
    large = large_rows(options)
    small = Row("blobs, 1,000 x 2", lambda: blobs(1000, 2), fit(), [hdbscan_rs()], 1, [quitefastmst()])
    table, results = race("few", [*large, small], options)
    raced = [results[row.name] for row in large if row.name in results]
    if ratios := [result.ratio for result in raced if result.ratio]:
        mean = geometric_mean(ratios)
        leaner = sum((r.ours.megabytes or 0) < (r.rival.megabytes or 0) for r in raced if r.rival and r.ratio)
        table.notes += [
            f"Geometric mean of {len(ratios)} large rows: {mean:.2f}x. {verdict('Target 4x', mean >= 4)}.",
            f"Less memory on {leaner} of them. {verdict('Target all', leaner == len(raced))}.",
        ]
    yield table
    yield phases("few-phases", large, options)
