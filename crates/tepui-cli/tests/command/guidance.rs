//! `cluster`, guided by labels and pairs.

use serde_json::json;

use crate::{Folder, blobs, per_blob};

#[test]
fn each_row_has_the_class_of_its_cluster_or_that_it_is_new() {
    let folder = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm"), (20.0, ""), (40.0, "ash")]));
    let run = folder.run("cluster in.csv --labels kind --assign-noise --save model.tepui");
    assert_eq!(per_blob(&run.column("cluster_class")), ["ash", "elm", "new", "ash"]);
    assert_eq!(per_blob(&run.clusters()), ["0", "1", "2", "0"]);
    assert_eq!(folder.run("predict model.tepui in.csv").column("cluster_class"), run.column("cluster_class"));
    assert!(!folder.run("cluster in.csv").stdout.contains("cluster_class"));

    let taken = Folder::with(blobs(&[(0.0, "new"), (10.0, "used"), (20.0, "")]));
    let classes = taken.run("cluster in.csv --labels kind --assign-noise").column("cluster_class");
    assert_eq!(per_blob(&classes), ["new", "used", "(new)"]);
}

#[test]
fn a_pair_that_is_not_met_is_listed_with_its_cause() {
    let folder = Folder::with(blobs(&[(0.0, ""), (10.0, "")]) + "0.3,0.3,\n0.3,0.3,\n,1,\n");
    folder.write("pairs.csv", "a,b,kind\n60,61,cannot-link\n0,62,must-link\n1,2,cannot-link\n");
    let command = "cluster in.csv --constraints pairs.csv --min-samples 3 --min-cluster-size 20";
    folder.run(command).says(&[
        "2 of 3 constraints",
        "must-link (0, 62): one of its rows has a missing value",
        "cannot-link (60, 61): its rows are equal",
    ]);
    let facts = folder.run(&format!("{command} --criterion bcubed --json")).json();
    assert_eq!(facts["violated"]["cannot_link"], json!([[60, 61], [1, 2]]));
    assert_eq!(facts["violation_causes"][2], "this criterion only selects clusters of the tree");
}
