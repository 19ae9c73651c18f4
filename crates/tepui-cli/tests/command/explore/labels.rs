//! Labels and pairs: their effect, their history and their file.

use serde_json::json;

use super::{Running, settings, three_blobs};
use crate::Folder;

fn owned(labels: &[(usize, &str)]) -> Vec<(usize, String)> {
    labels.iter().map(|&(row, label)| (row, label.to_owned())).collect()
}

#[test]
fn clusters_follow_labels_pairs_undo_and_redo() {
    let folder = Folder::with(three_blobs());
    let running = Running::start(&folder, "in.csv --labels kind");
    let are_together = || {
        let labels = running.ask("clusters", settings(4, 10)).labels();
        labels[1] == labels[31]
    };
    let step = |action: &str| running.ask("edit", json!({"action": action}));
    assert!(!are_together());
    running.label(&[30], "near");
    assert!(are_together());
    assert_eq!(step("undo").labelled(), owned(&[(0, "near")]));
    assert!(!are_together());
    assert_eq!(step("redo").labelled(), owned(&[(0, "near"), (30, "near")]));
    assert_eq!(running.ask("edit", json!({"action": "clear", "rows": [0, 30]})).labelled(), []);
    for together in [true, false] {
        running.ask("edit", json!({"action": "link", "rows": [31, 1], "together": together}));
        assert_eq!(are_together(), together);
    }
    assert_eq!(folder.read("in.csv.labels.csv"), "row,label,must_link,cannot_link\n0,,,\n1,,,31\n");
}

#[test]
fn any_label_survives_a_crash_and_the_input_is_untouched() {
    let labels =
        ["=SUM(A1)", "'=x", "-x", "NA", "007", "a,b;c;d;e;f\"g", "# 1", "1,5", "<b>é 日本</b>", "it's"];
    let folder = Folder::with(three_blobs());
    // Each is first alone in the file, where it has the most say in how the file is read.
    for label in labels {
        let before = Running::start(&folder, "in.csv").label(&[5], label).labelled();
        assert_eq!(before, owned(&[(5, label.trim_start_matches('\''))]));
        assert_eq!(Running::start(&folder, "in.csv").ask("known", json!({})).labelled(), before);
    }
    Running::start(&folder, "in.csv").label(&[5], "=SUM(A1)");
    assert!(folder.read("in.csv.labels.csv").contains("5,'=SUM(A1),"));
    assert_eq!((folder.read("in.csv"), folder.file_count()), (three_blobs(), 2));
}

#[test]
fn a_refused_edit_changes_nothing() {
    let folder = Folder::with(three_blobs());
    let running = Running::start(&folder, "in.csv --labels kind");
    let before = running.label(&[60], "far").labelled();
    let saved = folder.read("in.csv.labels.csv");
    let label = |rows: [usize; 2], label: &str| json!({"action": "label", "rows": rows, "label": label});
    running.refuses(
        "edit",
        json!({"action": "link", "rows": [0, 60], "together": true}),
        "different classes",
    );
    running.refuses(
        "edit",
        json!({"action": "link", "rows": [3, 3], "together": true}),
        "two different rows",
    );
    running.refuses("edit", label([1, 90], "far"), "no row 90");
    running.refuses("edit", label([1, 2], " "), "cannot be empty");
    running.refuses("edit", label([1, 2], "two\nlines"), "one line");
    running.refuses("edit", label([1, 2], &"x".repeat(201)), "at most 200");
    assert_eq!(folder.read("in.csv.labels.csv"), saved);

    folder.write("in.csv.labels.csv", "row,label\n7,theirs\n");
    running.refuses("edit", label([1, 2], "ours"), "another program has changed it");
    assert_eq!(folder.read("in.csv.labels.csv"), "row,label\n7,theirs\n");
    assert_eq!(running.ask("known", json!({})).labelled(), before);
}

#[test]
fn commands_read_a_label_file_as_people_save_it() {
    let folder = Folder::with(three_blobs());
    let predicted = |file: &str| {
        folder.write("labels.csv", file);
        let column = folder.run("classify in.csv --labels kind --label-file labels.csv").column("predicted");
        [0, 30, 60].map(|row| column[row + 1].clone())
    };
    assert_eq!(predicted("row,label\n30,b\n60,c\n"), ["near", "b", "c"]);
    assert_eq!(predicted("\u{feff}Label;Row\r\n a ;0\r\nb;30.0\r\nc;60\r\n;\r\n"), ["a", "b", "c"]);
    folder.write("labels.csv", "Row,Must Link\n1.0E+00,31\n");
    folder.run("cluster in.csv --label-file labels.csv").says(&["0 of 1 constraint"]);
    for (file, part) in [
        ("row,label\n90,a\n", "line 2: \"90\" is not one"),
        ("x,y\n1,2\n", "needs the column row"),
        ("row,lable\n1,a\n", "any of label, must_link and cannot_link"),
    ] {
        folder.write("labels.csv", file);
        folder.refuses("cluster in.csv --label-file labels.csv", &["labels.csv", part]);
        folder.refuses("explore in.csv --label-file labels.csv", &["labels.csv", part]);
    }
    folder.refuses("cluster in.csv --label-file labels.csv -o labels.csv", &["would overwrite an input"]);
}

#[test]
fn the_users_own_columns_in_a_label_file_are_kept() {
    let folder = Folder::with(three_blobs());
    folder.write("in.csv.labels.csv", "note,row,label,\nby phone,30,b,\n");
    Running::start(&folder, "in.csv").label(&[5], "a");
    assert_eq!(
        folder.read("in.csv.labels.csv"),
        "row,label,must_link,cannot_link,note\n5,a,,,\n30,b,,,by phone\n"
    );
}
