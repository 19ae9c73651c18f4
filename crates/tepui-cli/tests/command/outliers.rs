//! `outliers`, and `predict` with its model.

use serde_json::json;

use crate::{Folder, in_disc};

/// 300 payments, of which the eighth is far too large and the tenth lacks its hour.
fn payments() -> String {
    let row = |index: usize| {
        let (x, y) = in_disc(index, 300);
        let (amount, hour) =
            (if index == 7 { 900.0 } else { 50.0 + 20.0 * x }, format!("{:.3}", 12.0 + 3.0 * y));
        format!("shop,p{index},{amount:.2},{}\n", if index == 9 { "" } else { &hour })
    };
    "kind,payment,amount,hour\n".to_owned() + &(0..300).map(row).collect::<String>()
}

#[test]
fn a_flagged_row_is_named_and_has_a_reason() {
    let folder = Folder::with(payments());
    let run = folder.run("outliers in.csv");
    run.says(&["with a score above 0.500", "payment p7, line 9: amount high\n"]);
    assert!(
        run.stdout
            .starts_with("kind,payment,amount,hour,outlier_score,outlier_rank,outlier,outlier_reason\n")
    );
    let cells =
        |row: usize| ["outlier_rank", "outlier", "outlier_reason"].map(|name| run.column(name)[row].clone());
    assert_eq!(cells(7), ["1", "1", "amount high"]);
    assert_eq!(cells(0)[1..], ["0", ""]);

    let first = &folder.run("outliers in.csv --json").json()["outliers"][0];
    assert_eq!(json!([first["row"], first["id"], first["reason"]]), json!([7, "p7", "amount high"]));
    assert!(!folder.run("outliers in.csv --ignore payment").summary.contains("p7"));

    folder.run("outliers in.csv --keep amount -o numbers.npy").says(&["amount high"]);
    folder.write("out.csv", &run.stdout);
    assert_eq!(folder.run("outliers out.csv").column("outlier_score_2"), run.column("outlier_score"));
}

#[test]
fn a_given_share_is_flagged_and_changes_no_score() {
    let folder = Folder::with(payments().replace(",\n", ",12\n"));
    let run = folder.run("outliers in.csv --contamination 0.1");
    assert_eq!(
        run.says(&["30 rows (10.0%)"]).column("outlier").iter().filter(|flag| *flag == "1").count(),
        30
    );
    assert_eq!(run.column("outlier_score"), folder.run("outliers in.csv").column("outlier_score"));
}

#[test]
fn a_saved_model_and_batches_repeat_the_fit() {
    let folder = Folder::with(payments().replace(",\n", ",12\n"));
    for options in ["", "--scale --contamination 0.05", "--metric cosine"] {
        let fitted = folder.run(&format!("outliers in.csv {options} --save model.tepui"));
        for again in ["predict model.tepui in.csv".into(), format!("outliers in.csv {options} --batches")] {
            let run = folder.run(&again);
            for column in ["outlier_score", "outlier", "outlier_reason"] {
                assert_eq!(run.column(column), fitted.column(column), "{options}: {again}");
            }
        }
    }
    folder.run("outliers in.csv --save model.tepui");
    folder.write("new.csv", "hour,amount\n12,55\n-20,55\n");
    assert_eq!(folder.run("predict model.tepui new.csv").column("outlier_reason"), ["", "hour low"]);
    folder
        .refuses("predict model.tepui new.csv --max-novelty 1", &["--max-novelty needs a model of clusters"]);
}

#[test]
fn glosh_has_a_column_of_its_own() {
    let folder = Folder::with(payments());
    let clusters = folder.run("cluster in.csv --min-samples 8 --min-cluster-size 8");
    assert_eq!(folder.run("outliers in.csv --min-samples 8").column("glosh"), clusters.column("glosh"));
    assert!(
        folder
            .run("outliers in.csv --method glosh")
            .stdout
            .starts_with("kind,payment,amount,hour,glosh,outlier_rank\n")
    );
    folder.refuses("outliers in.csv --method glosh --save m.tepui", &["--save belongs to --method auto"]);
    folder.refuses(
        "outliers in.csv --method auto --min-samples 8",
        &["--min-samples belongs to --method glosh"],
    );
    folder.refuses("outliers in.csv --contamination 5", &["--contamination", "at most 0.5, got 5"]);
    folder.refuses("outliers in.csv --batches --report r.html", &["--report needs all the rows"]);
}

#[test]
fn a_rare_category_is_a_reason_under_its_column_s_name() {
    let folder = Folder::with(payments().replace("shop,p20,", "casino,p20,"));
    let reasons = folder.run("outliers in.csv --mixed --save model.tepui").column("outlier_reason");
    assert_eq!([&reasons[7], &reasons[20]], ["amount high", "kind unusual"]);
    assert_eq!(folder.run("predict model.tepui in.csv").column("outlier_reason"), reasons);
}
