//! `--bubbles`, and files that come in several batches.

use std::fs::File;

use crate::{Folder, Success, blobs, in_disc};

const SIZES: &str = "--min-samples 10 --min-cluster-size 100";

/// Rows that take turns among discs on the x axis. The first of each disc is labelled.
pub fn discs(centres: &[f64], rows: usize) -> String {
    let row = |index: usize| {
        // The stride mixes near and far rows, so that any part of the file shows the whole disc.
        let ((x, y), disc) = (in_disc(index * 7919 % rows, rows), index % centres.len());
        let label = if index < centres.len() { ["b", "c", "a"][disc] } else { "" };
        format!("{:.5},{y:.5},{label}\n", centres[disc] + x)
    };
    (0..rows).map(row).collect()
}

/// The label of each disc, which nearly all its rows have.
#[track_caller]
pub fn per_disc(column: &[String], count: usize) -> Vec<&str> {
    let of_disc = |disc: usize| {
        let mut labels: Vec<&str> = column[disc..].iter().step_by(count).map(String::as_str).collect();
        labels.sort_unstable();
        assert_eq!(labels[labels.len() / 20], labels[labels.len() - 1], "disc {disc}");
        labels[labels.len() - 1]
    };
    (0..count).map(of_disc).collect()
}

fn three_discs() -> String {
    "x,y,kind\n".to_owned() + &discs(&[0.0, 3.0, 20.0], 3000)
}

#[test]
fn bubbles_find_the_clusters_and_say_that_they_approximate() {
    let folder = Folder::with(three_discs() + "NA,1,\n");
    let run = folder.run(&format!("cluster in.csv --bubbles 200 {SIZES} --save model"));
    run.says(&["3,001 rows", "kind (text)", "approximate", "Clusters  3", "the first is line 3002"]);
    let mut found = per_disc(&run.column("cluster")[..3000], 3).concat().into_bytes();
    found.sort_unstable();
    assert_eq!(found, b"012");
    assert_eq!(folder.run("predict model in.csv").says(&["approximate"]).without_novelty(), run.stdout);

    folder.write("more.csv", "x,y\n20,0\n");
    let joined = folder.run("stream more.csv --save model");
    assert_eq!(joined.says(&["after 3,00"]).column("cluster")[0], run.column("cluster")[2]);

    let mut piped = folder.command(&format!("cluster - --bubbles 200 {SIZES}"));
    let piped = piped.stdin(File::open(folder.path("in.csv")).unwrap()).output().unwrap();
    assert_eq!(Success::of(piped).stdout, run.stdout);
    let json = folder.run(&format!("cluster in.csv --bubbles 200 {SIZES} --json")).json();
    assert_eq!(
        (&json["approximate"], json["results"]["cluster"].as_array().unwrap().len()),
        (&true.into(), 3001)
    );
}

#[test]
fn a_bubble_for_each_row_gives_the_exact_clusters() {
    let folder = Folder::with(blobs(&[(0.0, "b"), (2.5, "a"), (20.0, "a")]));
    for options in ["", "--scale", "--labels kind", "--metric cosine"] {
        let command = format!("cluster in.csv --min-samples 4 --min-cluster-size 10 {options}");
        assert_eq!(
            folder.run(&format!("{command} --bubbles 90")).clusters(),
            folder.run(&command).clusters(),
            "{options}"
        );
    }
}

#[test]
fn labels_guide_the_bubbles() {
    let folder = Folder::with(three_discs().replace(",c\n", ",b\n"));
    let run = folder.run(&format!("cluster in.csv --bubbles 200 --labels kind {SIZES}"));
    assert_eq!(per_disc(&run.column("cluster"), 3), ["0", "0", "1"]);
    run.says(&["3 rows in 2 classes", "b (2)", "a (1)"]);
}

#[test]
fn sweeps_and_outliers_take_bubbles() {
    let folder = Folder::with(three_discs() + "10,9,\n");
    let sweep = folder
        .run("sweep in.csv --bubbles 200 --min-samples 10,20 --min-cluster-size 100 -o - --all-settings");
    let single = folder.run(&format!("cluster in.csv --bubbles 200 {SIZES}"));
    assert_eq!(sweep.says(&["approximate"]).column("cluster_at_10"), single.column("cluster"));
    let outliers = folder.run("outliers in.csv --method glosh --bubbles 200 --top 1 --json").json();
    assert_eq!((&outliers["outliers"][0]["row"], &outliers["approximate"]), (&3000.into(), &true.into()));
    assert!(outliers["notes"].to_string().contains("no outlier_rank"));
    assert_eq!(folder.run("outliers in.csv --bubbles 200 --top 1 --json").json()["outliers"][0]["row"], 3000);
}

#[test]
fn every_command_heeds_the_bubble_distance() {
    let folder = Folder::with(three_discs());
    for command in ["cluster", "stream", "outliers --method glosh", "sweep --min-samples 2..40"] {
        let run = |option| folder.run(&format!("{command} in.csv --bubbles 200 {option}")).stdout;
        assert!(run("--bubble-distance cloud") == run(""), "{command}");
        assert!(run("--bubble-distance paper") != run(""), "{command}");
    }
    folder.refuses("cluster in.csv --bubble-distance paper", &["--bubbles"]);
}

#[test]
fn a_file_of_several_batches_is_one_table() {
    // Long rows fill a batch with few of them.
    let note = "n".repeat(6000);
    let rows = discs(&[0.0, 20.0], 3000);
    let rows = rows.lines().enumerate().map(|(index, row)| format!("{index},{row},{note},\n"));
    let folder = Folder::with(format!("n,x,y,kind,note,late\n{}", String::from_iter(rows)));
    let run = folder
        .run(&format!("cluster in.csv --bubbles 100 --scale {SIZES} -o out.csv --save model --json"))
        .json();
    assert_eq!((&run["rows"], &run["columns"]), (&3000.into(), &["x", "y"].into()));
    assert_eq!(
        (&run["skipped"][0]["reason"], &run["skipped"][3]["reason"]),
        (&"row number".into(), &"empty".into())
    );
    let predicted = folder.run("predict model in.csv").without_novelty();
    assert!(predicted == folder.read("out.csv") && predicted.lines().count() == 3001);

    folder.write("in.csv", folder.read("in.csv") + "3000,oops,1,,,\n");
    folder.refuses("predict model in.csv -o out.csv", &["line 3002, column \"x\""]);
    assert!(predicted == folder.read("out.csv") && folder.file_count() == 3);
}

#[test]
fn what_needs_all_the_rows_is_refused() {
    for (args, message) in [
        ("cluster --bubbles 9 --smooth", "--smooth needs all the rows"),
        ("cluster --bubbles 9 --constraints pairs.csv", "--constraints needs all the rows"),
        ("sweep --bubbles 9 --report page.html", "--report needs all the rows"),
        ("cluster --bubbles 9 --method dbscan", "--bubbles belongs to --method hdbscan"),
        ("outliers --method glosh --bubbles 9 --metric jaccard", "--metric"),
        ("cluster --bubbles 0", "--bubbles must be"),
        ("stream --half-life 0", "--half-life must be"),
        ("stream --json", "--json needs -o"),
    ] {
        Folder::with("").refuses(&format!("{args} absent.csv"), &[message]);
    }
}
