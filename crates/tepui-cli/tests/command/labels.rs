//! Labels in a column and in a file: which are unknown, and which are one class.

use serde_json::json;

use crate::{Folder, blobs, per_blob};

fn predicted(folder: &Folder, options: &str) -> Vec<String> {
    let column = folder.run(&format!("classify in.csv {options}")).column("predicted");
    per_blob(&column).into_iter().map(str::to_owned).collect()
}

#[test]
fn minus_one_and_one_are_refused_until_unknown_says() {
    let signs = blobs(&[(0.0, "-1"), (10.0, "1")]);
    let folder = Folder::with(&signs);
    folder.write("labels.csv", "row,label\n0,-1\n30,+1\n");
    for command in ["classify", "cluster", "cluster --bubbles 20", "stream", "sweep"] {
        folder.refuses(&format!("{command} in.csv --labels kind"), &["only -1 and 1", "--unknown"]);
    }
    folder.refuses("classify in.csv --ignore kind --label-file labels.csv", &["labels.csv", "only -1 and 1"]);
    assert_eq!(predicted(&folder, "--ignore kind --label-file labels.csv --unknown="), ["-1", "+1"]);
    assert_eq!(predicted(&folder, "--labels kind --unknown -1"), ["1", "1"]);

    folder.write("in.csv", signs.replace(",\n", ",0.0\n"));
    assert_eq!(predicted(&folder, "--labels kind --unknown 0 --save model"), ["-1", "1"]);
    folder.write("new.csv", "x,y\n0,0\n10,0\nNA,0\n");
    assert_eq!(folder.run("predict model new.csv").column("predicted"), ["-1", "1", ""]);
}

#[test]
fn a_resumed_stream_keeps_its_marker_of_unknown() {
    let folder = Folder::with(blobs(&[(0.0, "-1"), (10.0, "NA")]));
    folder.write("more.csv", blobs(&[(0.1, "-1"), (10.1, "NA")]));
    folder.run("stream in.csv --labels kind --unknown= --min-samples 5 --min-cluster-size 20 --save model");
    folder.run("stream more.csv --labels kind --save model").says(&["-1 (2)", "NA (2)"]);
}

#[test]
fn a_whole_number_is_one_class_however_it_is_written() {
    let folder = Folder::with("");
    for (in_column, in_file, classes) in [
        ("0.0", "0", 1),
        ("3", "3.0", 1),
        ("2.000000000000000000e+00", "2", 1),
        ("007", "7", 2),
        ("1.10", "1.1", 2),
        ("12E3", "12000", 2),
        ("9007199254740993", "9007199254740992", 2),
    ] {
        folder.write("in.csv", blobs(&[(0.0, in_column), (10.0, "")]));
        folder.write("labels.csv", format!("row,label\n30,{in_file}\n"));
        let second = if classes == 1 { in_column } else { in_file };
        assert_eq!(predicted(&folder, "--labels kind --label-file labels.csv"), [in_column, second]);

        folder.write("in.csv", blobs(&[(0.0, in_column), (10.0, in_file)]));
        let run = folder.run("cluster in.csv --labels kind --bubbles 20");
        run.says(&[&format!("2 rows in {classes} class")]);
    }
}

#[test]
fn na_is_the_same_in_a_column_and_in_a_file() {
    let folder = Folder::with(blobs(&[(0.0, "EU"), (10.0, "NA")]));
    folder.write("plain.csv", "row,label\n0,EU\n30,NA\n");
    folder.write("from_r.csv", "row,label,must_link,cannot_link\n0,EU,NA,NA\n30,NA,NA,NA\n");
    for source in ["--labels kind", "--label-file plain.csv", "--label-file from_r.csv"] {
        assert_eq!(predicted(&folder, source), ["EU", "EU"], "{source}");
    }
    for source in ["--labels kind", "--label-file plain.csv"] {
        assert_eq!(predicted(&folder, &format!("{source} --unknown=")), ["EU", "NA"], "{source}");
    }
    // The explorer leaves an unknown label empty, so there somebody typed it.
    folder.write("saved.csv", "row,label,must_link,cannot_link\n0,EU,,\n30,NA,,\n");
    assert_eq!(predicted(&folder, "--label-file saved.csv"), ["EU", "NA"]);
}

#[test]
fn a_label_file_has_the_tables_encoding_or_the_explorers() {
    let folder = Folder::with(blobs(&[(0.0, ""), (10.0, "")]));
    folder.write("excel.csv", b"row,label\n0,caf\xe9\n30,th\xe9\n");
    folder.write("saved.csv", "row,label,must_link,cannot_link\n0,café,,\n30,thé,,\n");
    for file in ["excel.csv", "saved.csv"] {
        assert_eq!(
            predicted(&folder, &format!("--label-file {file} --encoding windows-1252")),
            ["café", "thé"]
        );
    }
}

#[test]
fn other_columns_and_trailing_separators_are_passed_over() {
    let folder = Folder::with(blobs(&[(0.0, ""), (10.0, "")]));
    for file in [
        "row,label,\n0,a,\n30,b,\n",
        "row,label\n0,a,\n30,b,\n",
        ",row,label,note\n0,0,a,sure\n,,,\n1,30,b,\n",
    ] {
        folder.write("labels.csv", file);
        assert_eq!(predicted(&folder, "--label-file labels.csv"), ["a", "b"], "{file}");
    }
    folder.run("classify in.csv --label-file labels.csv").says(&["passed over column_1, note"]);

    for file in [
        &b"0,1,must-link,\n2,3,cannot-link,\n"[..],
        b"a,b,kind,note\n0,1,must-link,s\xfbr\n,,,\n2,3,cannot-link,\n",
        b",a,b,kind\n0,0,1.0,must-link\n1,2,3.0,cannot-link\n",
    ] {
        folder.write("pairs.csv", file);
        let options =
            "--min-samples 5 --min-cluster-size 20 --criterion bcubed --encoding windows-1252 --json";
        let facts = folder.run(&format!("cluster in.csv --constraints pairs.csv {options}")).json();
        assert_eq!(facts["violated"], json!({"must_link": [], "cannot_link": [[2, 3]]}));
    }
}
