//! `--report` on the commands.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::three_blobs;
use crate::Folder;

#[test]
fn a_report_holds_its_commands_result_and_changes_no_output() {
    let folder = Folder::with(three_blobs().replace("near", "</script><script>alert(1)"));
    for (args, answer) in [
        ("cluster in.csv --min-samples 60 --min-cluster-size 9", "clusters-60"),
        ("cluster in.csv --core-distance all_points --min-samples 7", "reachability-7"),
        ("cluster in.csv --method dbscan --eps 0.4 --min-samples 20", "reachability-20"),
        ("cluster in.csv --method optics --min-samples 70", "reachability-70"),
        ("cluster in.csv --method peaks", "peaks"),
        ("classify in.csv --labels kind", "classes"),
        ("outliers in.csv", "outliers"),
        ("sweep in.csv --min-samples 55", "clusters-55"),
    ] {
        let reported = folder.run(&format!("{args} --report page.html"));
        assert_eq!(reported.says(&["Report    page.html"]).stdout, folder.run(args).stdout);
        let page = folder.read("page.html");
        assert!(page.contains(&format!("id=\"answer-{answer}\"")), "{args}");
        assert!(!page.contains("alert(1)") && page.contains("Copyright") && page.contains("d3-zoom"));
    }
}

#[test]
fn a_bad_name_for_the_report_is_refused_before_any_work() {
    let folder = Folder::with(three_blobs());
    folder.write("in.html", three_blobs());
    folder.refuses("cluster absent.csv --report page.csv", &["ends in .html"]);
    folder.refuses("cluster absent.csv --report nowhere/page.html", &["its folder does not exist"]);
    folder.refuses("outliers in.html --report in.html", &["would overwrite"]);
    folder.refuses("cluster in.csv --coordinates x,y", &["needs --report"]);
    folder.refuses("cluster in.csv --coordinates x,z --report page.html --save model", &["no column \"z\""]);
    assert_eq!(folder.file_count(), 2);
}

/// All that a report holds, unpacked.
fn contents(page: &str) -> String {
    let mut bytes = page.as_bytes().to_vec();
    for answer in page.split("<script type=\"text/plain\" id=\"answer-").skip(1) {
        let packed = BASE64_STANDARD.decode(answer.split(['>', '<']).nth(1).unwrap()).unwrap();
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
fn a_left_out_column_names_no_cluster() {
    let row = |(row, line): (usize, &str)| match row {
        0 => format!("notes,ward,{line}\n"),
        _ => format!(
            "visit {row} was for {0} today,{0},{line}\n",
            ["measles", "gout", "mumps"][(row - 1) / 30]
        ),
    };
    let folder = Folder::with(three_blobs().lines().enumerate().map(row).collect::<String>());
    for (args, is_held) in
        [("", true), ("--ignore notes,ward", false), ("--columns x,y", false), ("--show x", false)]
    {
        folder.run(&format!("explore in.csv {args} --report page.html"));
        assert_eq!(contents(&folder.read("page.html")).contains("mumps"), is_held, "{args}");
    }
}

#[test]
fn what_the_user_left_out_stays_out_of_reports_and_models() {
    let row = |(row, line)| match row {
        0 => format!("passport,patient,{line}\n"),
        _ => format!("secret-{row},person-{row},{line}\n"),
    };
    let folder = Folder::with(three_blobs().lines().enumerate().map(row).collect::<String>());
    for (args, held) in [
        ("cluster in.csv --ignore passport --save model", json!(["patient", "kind", "x", "y"])),
        ("classify in.csv --ignore 1 --labels kind --save model", json!(["patient", "kind", "x", "y"])),
        ("outliers in.csv --columns x,y", json!(["x", "y"])),
        ("sweep in.csv --columns x,y --labels kind", json!(["kind", "x", "y"])),
        ("explore in.csv --show patient --labels kind", json!(["patient", "x", "y", "kind"])),
    ] {
        let run = folder.run(&format!("{args} --report page.html --json"));
        assert_eq!(run.says(&["which holds"]).json()["report_columns"], held, "{args}");
        let model = String::from_utf8_lossy(&std::fs::read(folder.path("model")).unwrap()).into_owned();
        let page = contents(&folder.read("page.html"));
        assert_eq!(page.contains("person-7"), held[0] == "patient", "{args}");
        assert!(
            [page, model].iter().all(|file| !file.contains("secret-") && !file.contains("passport")),
            "{args}"
        );
    }
    folder.refuses("cluster in.csv --show patient", &["--show needs --report"]);
    folder.refuses("cluster in.csv --show age --report page.html", &["no column \"age\""]);
}
