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
        running.ask("edit", json!({"action": "unlink", "rows": [1, 31]}));
    }
    step("undo");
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
fn no_edit_contradicts_a_pair() {
    let folder = Folder::with(three_blobs());
    let running = Running::start(&folder, "in.csv");
    let link =
        |rows: [usize; 2], together: bool| json!({"action": "link", "rows": rows, "together": together});
    running.ask("edit", link([1, 2], true));
    running.ask("edit", link([2, 40], false));
    running.label(&[1, 5, 6], "a");
    running.label(&[40], "b");
    let saved = folder.read("in.csv.labels.csv");
    running.refuses("edit", link([2, 1], false), "have a must-link already");
    running.refuses("edit", link([40, 2], true), "have a cannot-link already");
    running.refuses("edit", link([5, 6], false), "both labelled “a”");
    running.refuses("edit", link([2, 6], false), "in one class");
    running.refuses("edit", json!({"action": "label", "rows": [40], "label": "a"}), "in one class");
    running.refuses("edit", json!({"action": "rename", "class": "b", "label": "a"}), "in one class");
    assert_eq!(folder.read("in.csv.labels.csv"), saved);
}

#[test]
fn a_file_of_version_0_1_opens_although_it_parts_two_rows_of_one_label() {
    let folder = Folder::with(three_blobs());
    folder.write("in.csv.labels.csv", "row,label,must_link,cannot_link\n0,,,\n5,a,,\n6,a,,\n1,,2,\n5,,,6\n");
    let known = Running::start(&folder, "in.csv --labels kind").label(&[60], "b");
    assert_eq!(known.labelled(), owned(&[(5, "a"), (6, "a"), (60, "b")]));
    assert_eq!(known.facts["pairs"].as_array().unwrap().len(), 2);
}

#[test]
fn classes_are_renamed_merged_and_deleted_and_each_edit_says_what_it_did() {
    let folder = Folder::with(three_blobs());
    let running = Running::start(&folder, "in.csv --labels kind");
    running.label(&[1, 2], "a");
    for (edit, summary, labels) in [
        (
            json!({"action": "label", "rows": [0, 1, 3], "label": "b"}),
            "Labelled 3 rows “b”, replacing 1 “a” and 1 “near”",
            owned(&[(0, "b"), (1, "b"), (2, "a"), (3, "b")]),
        ),
        (json!({"action": "undo"}), "Undone: Labelled 3", owned(&[(0, "near"), (1, "a"), (2, "a")])),
        (
            json!({"action": "rename", "class": "near", "label": "c"}),
            "Renamed “near” to “c”",
            owned(&[(0, "c"), (1, "a"), (2, "a")]),
        ),
        (
            json!({"action": "rename", "class": "c", "label": "a"}),
            "Merged “c” into “a”",
            owned(&[(0, "a"), (1, "a"), (2, "a")]),
        ),
        (json!({"action": "delete", "class": "a"}), "Deleted “a” from 3 rows", Vec::new()),
    ] {
        let known = running.ask("edit", edit);
        assert!(known.facts["last"].as_str().unwrap().starts_with(summary), "{}", known.facts["last"]);
        assert_eq!(known.labelled(), labels);
    }
    running.refuses("edit", json!({"action": "delete", "class": "a"}), "no class “a”");
}

#[test]
fn a_page_cannot_undo_what_it_has_not_seen_and_a_repeat_is_no_step() {
    let folder = Folder::with(three_blobs());
    let running = Running::start(&folder, "in.csv");
    let seen = running.label(&[1], "a").facts["revision"].clone();
    running.label(&[2], "b");
    let last = running.label(&[2], "b").facts["revision"].clone();
    running.refuses("edit", json!({"action": "undo", "seen": seen}), "another tab");
    assert_eq!(running.ask("edit", json!({"action": "undo", "seen": last})).labelled(), owned(&[(1, "a")]));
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
