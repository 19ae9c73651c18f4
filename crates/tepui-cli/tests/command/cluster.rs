//! `cluster`, `sweep` and `outliers`.

use serde_json::json;

use crate::{Folder, LINE, LINE_CLUSTERS, SIZES, blobs, column_of, per_blob};

#[test]
fn rows_come_back_unchanged_with_their_clusters() {
    let run = Folder::with(LINE).run(&format!("cluster in.csv {SIZES}"));
    assert!(run.stdout.starts_with("name,x,cluster,probability,glosh\na,0,0,1.0,0.0\n"));
    assert_eq!(run.clusters(), LINE_CLUSTERS);
    run.says(&["9 rows, 1 feature", "name (text)", "Clusters  2", "1 row (11.1%)", "Time"]);
    assert!(!run.summary.contains(['\r', '\x1b']), "a pipe gets no progress bar");
}

#[test]
fn the_sizes_in_the_summary_give_the_same_result_when_typed() {
    let folder = Folder::with(blobs(&[(0.0, ""), (10.0, "")]));
    let run = folder.run("cluster in.csv");
    assert_eq!(per_blob(&run.clusters()), ["0", "1"]);
    let sizes = run.summary.lines().find_map(|line| line.strip_prefix("Method    hdbscan ")).unwrap();
    assert_eq!(folder.run(&format!("cluster in.csv {sizes} --threads 1")).stdout, run.stdout);
}

#[test]
fn json_holds_the_results_unless_they_go_to_a_file() {
    let folder = Folder::with(LINE);
    let json = folder.run(&format!("cluster in.csv {SIZES} --json")).json();
    assert_eq!(json["results"]["cluster"], json!([0, 0, 0, 0, -1, 1, 1, 1, 1]));
    assert_eq!((&json["noise"], &json["clusters"][1]["rows"]), (&json!(1), &json!(4)));
    assert!(folder.run(&format!("cluster in.csv {SIZES} --json -o out.csv")).json()["results"].is_null());
    assert_eq!(column_of(&folder.read("out.csv"), "cluster"), LINE_CLUSTERS);
}

#[test]
fn no_added_column_becomes_a_feature_of_the_next_run() {
    let folder = Folder::with(blobs(&[(0.0, "a"), (10.0, "b")]));
    for first in [
        "cluster --method optics",
        "outliers",
        "sweep --min-samples 3..6",
        "classify --labels kind --suggest 40",
    ] {
        folder.run(&format!("{first} in.csv -o out.parquet"));
        assert_eq!(folder.run("cluster out.parquet --json").json()["columns"], json!(["x", "y"]), "{first}");
    }
}

#[test]
fn rows_with_missing_values_stay_and_are_counted() {
    let run =
        Folder::with(format!("{LINE}j,NA\nk,-999\n")).run(&format!("cluster in.csv {SIZES} --missing -999"));
    assert!(run.stdout.ends_with("j,NA,,,\nk,-999,,,\n"));
    run.says(&["2 rows with a missing", "line 11", "Noise     1 row"]);
}

#[test]
fn weights_count_as_repeated_rows() {
    let run = Folder::with("x,n\n0,3\n1,3\n20,3\n21,3\n50,1\n")
        .run("cluster in.csv --weights n --min-samples 4 --min-cluster-size 5");
    assert_eq!(run.clusters(), ["0", "0", "1", "1", "-1"]);
}

#[test]
fn labels_name_clusters_and_leave_others_new() {
    let run = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm"), (40.0, "")]))
        .run("cluster in.csv --labels kind --min-samples 5 --min-cluster-size 15");
    assert_eq!(per_blob(&run.clusters()), ["0", "1", "2"]);
    run.says(&["2 rows in 2 classes", "30 rows, separation 0.95  ash (1)", "30 rows, separation 0.99  new"]);
}

#[test]
fn constraints_join_clusters_and_violations_are_listed() {
    let folder = Folder::with(blobs(&[(0.0, ""), (10.0, ""), (40.0, "")]));
    for header in ["", "a,b,kind\n"] {
        folder.write("pairs.csv", format!("{header}0,30,must-link\n0,60,cannot-link\n61,62,cannot-link\n"));
        let command = "cluster in.csv --constraints pairs.csv --min-samples 5 --min-cluster-size 15";
        let clusters = folder.run(command).says(&["0 of 3 constraints"]).clusters();
        assert!(per_blob(&clusters[..60]) == ["0", "0"] && clusters[61] != clusters[62]);
        let run = folder.run(&format!("{command} --criterion bcubed"));
        assert_eq!(per_blob(&run.clusters()), ["0", "0", "1"]);
        run.says(&["1 of 3 constraints", "cannot-link (61, 62)"]);
    }
}

#[test]
fn selection_options_reach_the_core() {
    let folder = Folder::with(blobs(&[(0.0, ""), (4.0, ""), (40.0, ""), (44.0, "")]));
    let run =
        |options| folder.run(&format!("cluster in.csv --min-samples 5 --min-cluster-size 20 {options}"));
    for options in ["", "--cluster-selection-method leaf", "--max-cluster-size 40"] {
        assert_eq!(per_blob(&run(options).clusters()), ["0", "1", "2", "3"], "{options}");
    }
    for options in ["--cluster-selection-epsilon 8", "--n-clusters 2"] {
        assert_eq!(per_blob(&run(options).clusters()), ["0", "0", "1", "1"], "{options}");
    }
    assert_ne!(run("--core-distance all_points").column("glosh"), run("").column("glosh"));
    run("--n-clusters 9").says(&["Warning", "no selection has 9 clusters; the nearest has 4"]);
    let assigned = Folder::with(LINE).run(&format!("cluster in.csv {SIZES} --assign-noise"));
    assert!(!assigned.clusters().contains(&"-1".to_owned()));
}

#[test]
fn all_noise_suggests_a_single_cluster() {
    let folder = Folder::with(blobs(&[(0.0, "")]));
    let fit = "cluster in.csv --min-samples 5 --min-cluster-size 20";
    folder.run(fit).says(&["Clusters  0", "--allow-single-cluster"]);
    folder.run(&format!("{fit} --allow-single-cluster")).says(&["Clusters  1"]);
    folder.run("cluster in.csv").says(&["Clusters  1", "no separate groups"]);
    folder.run("cluster in.csv --allow-single-cluster").says(&["Clusters  1"]);
    assert_eq!(Folder::with("x,y\n1.5,2\n").run("cluster in.csv").clusters(), ["-1"]);
}

#[test]
fn dbscan_and_optics() {
    let folder = Folder::with(LINE);
    let clusters = |options| folder.run(&format!("cluster in.csv --min-samples 3 {options}")).clusters();
    assert_eq!(clusters("--method dbscan --eps 1"), LINE_CLUSTERS);
    assert_eq!(
        clusters("--method dbscan --eps 1 --no-border"),
        ["-1", "0", "0", "-1", "-1", "-1", "1", "1", "-1"]
    );
    assert_eq!(clusters("--method optics"), LINE_CLUSTERS);
    assert_eq!(folder.run("cluster in.csv --min-samples 3 --method optics").column("reachability")[4], "5.0");
}

#[test]
fn ssdbscan_and_hissclu_add_classes() {
    let folder = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm")]));
    for method in ["ssdbscan", "hissclu"] {
        let run = folder.run(&format!("cluster in.csv --labels kind --method {method}"));
        assert_eq!(per_blob(&run.column("predicted")), ["ash", "elm"]);
        assert_eq!(per_blob(&run.clusters()), ["0", "1"]);
    }
}

#[test]
fn a_sweep_equals_separate_fits() {
    let folder = Folder::with(blobs(&[(0.0, ""), (3.0, "")]));
    let run = folder.run("sweep in.csv --min-samples 2..4,9 --all-settings -o out.csv");
    assert_eq!(run.column("min_samples"), ["2", "3", "4", "9"]);
    for (size, mark) in run.column("min_samples").iter().zip(run.column("mark")) {
        let alone = folder
            .run(&format!("cluster in.csv --min-samples {size} --min-cluster-size {size}"))
            .column("cluster");
        assert_eq!(column_of(&folder.read("out.csv"), &format!("cluster_at_{size}")), alone);
        assert!(!mark.contains("recommended") || column_of(&folder.read("out.csv"), "cluster") == alone);
    }
    assert_eq!(run.stdout.matches("recommended").count(), 1);
    assert_eq!(folder.run("sweep in.csv --json").json()["settings"][48]["min_samples"], 50);
}

#[test]
fn the_far_row_is_the_first_outlier() {
    let run = Folder::with(blobs(&[(0.0, ""), (10.0, "")]) + "5,40,\n5,NA,\n").run("outliers in.csv");
    assert_eq!(run.says(&["line 62", "1 row with a missing"]).column("outlier_rank")[60..], ["1", ""]);
}
