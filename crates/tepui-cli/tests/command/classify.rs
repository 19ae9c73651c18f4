//! `classify`.

use serde_json::json;

use crate::{Folder, blobs, per_blob};

#[test]
fn every_method_spreads_two_labels() {
    let folder = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm")]));
    let weighted =
        ["expansion --weighting tree", "expansion --weighting pairwise --core-distance all_points"];
    for method in tepui::methods::classify::Method::NAMES.iter().chain(&weighted) {
        let run = folder.run(&format!("classify in.csv --labels kind --method {method}"));
        assert_eq!(per_blob(&run.column("predicted")), ["ash", "elm"], "{method}");
        assert_eq!(run.says(&["ash (30), elm (30)"]).column("confidence")[0], "1.0");
    }
}

#[test]
fn classes_come_back_as_given() {
    for (labels, first) in
        [(["10", "2"], json!(10)), (["007", "7"], json!("007")), (["1.0", "2.5"], json!("1.0"))]
    {
        let folder = Folder::with(blobs(&[(0.0, labels[0]), (10.0, labels[1])]));
        assert_eq!(per_blob(&folder.run("classify in.csv --labels kind").column("predicted")), labels);
        assert_eq!(
            folder.run("classify in.csv --labels kind --json").json()["results"]["predicted"][1],
            first
        );
    }
}

#[test]
fn suggestions_reach_the_groups_without_labels() {
    let blobs_suggested = |folder: &Folder, options: &str| {
        let ranks = folder.run(&format!("classify in.csv {options}")).column("suggested_rank");
        (0..ranks.len()).filter(|&row| !ranks[row].is_empty()).map(|row| row / 30).collect::<Vec<_>>()
    };
    let some = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm"), (40.0, "")]));
    assert_eq!(blobs_suggested(&some, "--labels kind --suggest 1"), [2]);
    let none = Folder::with(blobs(&[(0.0, ""), (10.0, ""), (40.0, "")]));
    assert_eq!(blobs_suggested(&none, "--labels kind --suggest 3"), [0, 1, 2]);
    assert_eq!(blobs_suggested(&none, "--suggest 3"), [0, 1, 2]);
    none.refuses("classify in.csv --labels kind", &["in.csv: no row is labelled"]);
}

#[test]
fn the_audit_names_a_wrong_label_and_its_likelier_class() {
    let table = blobs(&[(0.0, ""), (10.0, "")]);
    let label = |row: usize| if (row < 30) != (row == 7) { "ash" } else { "elm" };
    let lines = table.lines().skip(1).enumerate().map(|(row, line)| format!("{line}{}\n", label(row)));
    let folder = Folder::with("x,y,kind\n".to_owned() + &lines.collect::<String>());
    let run = folder.run("classify in.csv --labels kind --audit");
    assert_eq!(per_blob(&run.column("suggested_label")), ["ash", "elm"]);
    let is_doubted = |doubt: &String| doubt.parse::<f64>().unwrap() > 0.5;
    assert_eq!(run.column("label_doubt").iter().position(is_doubted), Some(7));
    run.says(&["1 of 60 labels", "line 9: elm, likelier ash"]);

    let few = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm")]));
    let doubts = few.run("classify in.csv --labels kind --audit").column("label_doubt");
    assert!(doubts.iter().enumerate().all(|(row, doubt)| doubt.is_empty() == (row % 30 != 0)), "{doubts:?}");
    few.refuses("classify in.csv --suggest 2 --audit", &["no row is labelled"]);
}
