//! The novelty that `predict` adds, and `--numbers-from`.

use serde_json::json;

use crate::{Folder, blobs, per_blob};

#[test]
fn every_kind_of_model_turns_a_foreign_row_away() {
    let folder = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm")]));
    folder.write("new.csv", "x,y\n10.01,0.02\n10,90\n");
    for (fit, column, nothing) in [
        ("cluster --assign-noise", "cluster", "-1"),
        ("cluster --smooth", "cluster", "-1"),
        ("cluster --bubbles 20 --assign-noise", "cluster", "-1"),
        ("cluster --method peaks", "cluster", "-1"),
        ("cluster --method peaks --smooth", "cluster", "-1"),
        ("classify --labels kind", "predicted", ""),
        ("classify --labels kind --method expansion", "predicted", ""),
        ("classify --labels kind --smooth", "predicted", ""),
    ] {
        folder.run(&format!("{fit} in.csv --save model.tepui"));
        let run = folder.run("predict model.tepui new.csv");
        let (labels, novelty) =
            (run.says(&["1 row (50.0%) above 0.9"]).column(column), run.column("novelty"));
        assert!(labels[0] != nothing && labels[1] == nothing, "{fit}: {labels:?}");
        assert!(novelty[0].parse::<f64>().unwrap() < 0.5, "{fit}: {novelty:?}");
        if fit != "cluster --smooth" {
            assert_ne!(
                folder.run("predict model.tepui new.csv --max-novelty 1").column(column)[1],
                nothing,
                "{fit}"
            );
        }
    }
    folder.refuses("predict model.tepui new.csv --max-novelty 2", &["--max-novelty must be from 0 to 1"]);
}

#[test]
fn a_refit_keeps_the_numbers_of_a_saved_model() {
    let folder = Folder::with(blobs(&[(0.0, ""), (10.0, ""), (20.0, "")]));
    folder.write("later.csv", blobs(&[(-10.0, ""), (20.0, ""), (0.0, "")]));
    let sizes = "--min-samples 3 --min-cluster-size 20";
    for method in [
        format!("{sizes} --scale --assign-noise"),
        format!("{sizes} --bubbles 90"),
        "--method peaks --n-clusters 3".to_owned(),
    ] {
        let first = folder.run(&format!("cluster in.csv {sizes} --save model.tepui")).column("cluster");
        let (first, refit) =
            (per_blob(&first), format!("cluster later.csv {method} --numbers-from model.tepui"));
        let changes = &folder.run(&format!("{refit} --json")).json()["changes"];
        let gone = json!({"kind": "gone", "before": [first[1].parse::<i32>().unwrap()], "after": []});
        assert_eq!(*changes, json!([{"kind": "new", "before": [], "after": [3]}, gone]), "{method}");

        let run = folder.run(&format!("{refit} --save model.tepui"));
        let numbers = run.says(&["new: 3\n", "3: 30 rows"]).column("cluster");
        assert_eq!(per_blob(&numbers), ["3", first[2], first[0]], "{method}");
        assert_eq!(folder.run("predict model.tepui later.csv").column("cluster"), numbers, "{method}");
        // The number of the cluster that was gone is not given out again.
        let back =
            folder.run(&format!("cluster in.csv {sizes} --numbers-from model.tepui")).column("cluster");
        assert_eq!(per_blob(&back), [first[0], "4", first[2]], "{method}");
    }
    folder.run(&format!("cluster later.csv {sizes} --numbers-from model.tepui --describe lines.csv"));
    assert!(crate::column_of(&folder.read("lines.csv"), "cluster").contains(&"3".to_owned()));
    folder.run("outliers in.csv --save outliers.tepui");
    folder.refuses("cluster in.csv --numbers-from outliers.tepui", &["needs a model of clusters"]);
}

#[test]
fn a_row_is_judged_within_its_own_group() {
    let table = blobs(&[(0.0, ""), (10.0, "")]);
    let named = table
        .lines()
        .skip(1)
        .enumerate()
        .map(|(row, line)| format!("{line}{}\n", ["west", "east"][row / 30]));
    let folder = Folder::with("x,y,side\n".to_owned() + &String::from_iter(named));
    folder.run("cluster in.csv --by side --assign-noise --save model.tepui");
    folder.write("new.csv", "x,y,side\n10,0,east\n10,0,west\n");
    let run = folder.run("predict model.tepui new.csv");
    assert_eq!(run.column("cluster"), ["0", "-1"]);
    assert!(run.column("novelty")[1].parse::<f64>().unwrap() > 0.9);
    assert_eq!(folder.run("predict model.tepui new.csv --max-novelty 1").column("cluster"), ["0", "1"]);
}
