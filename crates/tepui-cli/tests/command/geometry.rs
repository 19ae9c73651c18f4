//! Metrics, units and scaling.

use crate::{Folder, LINE_CLUSTERS, SIZES, blobs, in_disc, per_blob};

/// Two places a degree of the equator apart across the date line, and one far away.
const PLACES: [(f64, f64); 3] = [(0.0, 179.5), (0.0, -179.5), (60.0, 100.0)];

#[test]
fn names_tell_the_latitude_from_the_longitude() {
    let table = |header: &str, row: fn(f64, f64) -> String| {
        PLACES.iter().fold(format!("{header}\n"), |table, place| table + &row(place.0, place.1) + "\n")
    };
    for (table, options) in [
        (table("lat,lon", |lat, lon| format!("{lat},{lon}")), ""),
        (table("pickupLng,fare,pickupLat", |lat, lon| format!("{lon},9.5,{lat}")), ""),
        (table("Longitude,Latitude", |lat, lon| format!("{lon},{lat}")), "--columns 1,2"),
        (table("x,y", |lat, lon| format!("{lon},{lat}")), ""),
    ] {
        let folder = Folder::with(&table);
        let dbscan = format!("cluster in.csv {options} --metric haversine --method dbscan --min-samples 2");
        for (eps, first) in [("1.01", "0"), ("0.99", "-1"), ("112km", "0"), ("111000m", "-1")] {
            let clusters = folder.run(&format!("{dbscan} --eps {eps}")).clusters();
            assert_eq!(clusters, [first, first, "-1"], "{eps} in {table}");
        }
    }
    Folder::with("lat,lon\n1,2\n3,5\n").run("cluster in.csv").says(&["--metric haversine"]);
    Folder::with("a,b\n1,2\n120,5\n").refuses(
        "cluster in.csv --metric haversine",
        &["in.csv: line 3, column \"a\": 120 is not a latitude"],
    );
}

#[test]
fn a_matrix_of_distances_keeps_columns_that_count_like_rows() {
    let matrix = |points: &[i32], index: bool| -> String {
        let row = |(row, a): (usize, &i32)| {
            let distances = points.iter().map(|b| (a - b).abs().to_string());
            index.then(|| row.to_string()).into_iter().chain(distances).collect::<Vec<_>>().join(",") + "\n"
        };
        points.iter().enumerate().map(row).collect()
    };
    let run =
        |table| Folder::with(table).run(&format!("cluster in.csv --metric precomputed --no-header {SIZES}"));
    for index in [false, true] {
        assert_eq!(run(matrix(&[0, 1, 2, 3, 8, 13, 14, 15, 16], index)).clusters(), LINE_CLUSTERS);
        run(matrix(&[0, 1, 2, 3, 4], index)).says(&["5 rows, 5 features"]);
    }
}

#[test]
fn minkowski_with_a_power_of_one_is_manhattan() {
    let folder = Folder::with(blobs(&[(0.0, ""), (10.0, "")]));
    let rows = |metric| folder.run(&format!("cluster in.csv --metric {metric}")).stdout;
    assert_eq!(rows("minkowski -p 1"), rows("manhattan"));
    assert_ne!(rows("minkowski -p 3"), rows("manhattan"));
}

#[test]
fn a_dominant_column_is_named_and_scaling_undoes_it() {
    let row = |row: usize| {
        let (x, y) = in_disc(row % 30, 30);
        format!("{},{}\n", x + (row / 30 * 40) as f64, 1e5 * y)
    };
    let folder = Folder::with("age,income\n".to_owned() + &(0..60).map(row).collect::<String>());
    for command in ["cluster in.csv", "cluster in.csv --bubbles 60"] {
        let run = folder.run(&format!("{command} --save model --assign-noise"));
        let clusters = run.says(&["income and age are in different units"]).column("cluster");
        assert_eq!(clusters, folder.run(&format!("{command} --scale --assign-noise")).column("cluster"));
        assert_eq!(folder.run("predict model in.csv").column("cluster"), clusters, "{command}");
    }
    folder.run("cluster in.csv --min-samples 3").says(&["income dominates", "--scale"]);
    let scaled = folder.run("cluster in.csv --scale --min-samples 3 --min-cluster-size 20");
    assert_eq!(per_blob(&scaled.clusters()), ["0", "1"]);
    assert!(!scaled.summary.contains("dominates"));
}

#[test]
fn persistence_is_a_density_and_needs_no_unit() {
    let folder = Folder::with("lat,lon,t\n0,0,1\n0,0.1,1\n0,0.2,1\n0,5,1\n0,5.1,1\n0,5.2,1\n");
    for geometry in ["--metric haversine", "--time t --within 50km,1"] {
        let command = format!("cluster in.csv {SIZES} {geometry} --cluster-selection-persistence 20");
        assert_eq!(folder.run(&command).clusters(), ["0", "0", "0", "1", "1", "1"], "{geometry}");
    }
}
