//! The exported command makes the exported table, byte for byte.

use serde_json::{Value, json};

use super::{Running, settings, with};
use crate::{Folder, Success, in_disc};

/// Four discs on the globe with strays between them, a missing value, and a repeated row.
fn places() -> String {
    let row = |index: usize| {
        let ((x, y), disc) = (in_disc(index % 40, 40), index / 40);
        let (radius, centre) = [(1.0, 0.0), (1.0, 2.4), (2.0, 12.0), (0.5, 20.0), (14.0, 10.0)][disc];
        let kind = if index.is_multiple_of(80) { disc.to_string() } else { String::new() };
        format!("town {index},{:.4},{:.4},{},{kind}\n", radius * y, centre + radius * x, 1 + index % 3)
    };
    "name,lat,lon,w,the kind\n".to_owned()
        + &(0..200).map(row).collect::<String>()
        + "lost,-999,3,1,\n"
        + &row(7)
}

#[track_caller]
fn assert_reproduced(folder: &Folder, running: &Running, subject: Value) {
    let command = running.ask("command", subject.clone()).facts.as_str().unwrap().to_owned();
    let words = shlex::split(&command).unwrap();
    Success::of(folder.command("").args(&words[1..]).output().unwrap());
    let table = running.ask("table", subject);
    let exported = String::from_utf8_lossy(table.bytes(""));
    assert!(folder.read(words.last().unwrap()) == exported, "{command}");
}

#[test]
fn the_command_makes_the_same_table() {
    let file = "it's $HOME; a.csv";
    for args in [
        "--metric haversine --labels 'the kind' --weights w --constraints pairs.csv",
        "--columns lat,lon,w --scale --metric minkowski -p 3 --max-cluster-size 70 --label-file 'my labels.tsv'",
        "--ignore w --ignore 5 --text name --smooth --n-components 3 --allow-single-cluster",
    ] {
        let folder = Folder::with("");
        folder.write(file, places());
        folder.write("pairs.csv", "1,2,must-link\n3,90,cannot-link\n");
        let running =
            Running::start(&folder, &format!("\"{}\" --missing -999 {args}", file.replace('$', "\\$")));
        let check = |of: &str, settings: Value| {
            assert_reproduced(&folder, &running, with(settings, json!({"of": of})))
        };
        check("clusters", settings(5, 10));

        running.label(&[41, 42], "10");
        running.label(&[120], "9");
        check("classes", json!({}));
        running.label(&[81, 0], "=odd, one");
        running.ask("edit", json!({"action": "link", "rows": [5, 45], "together": true}));
        check("classes", json!({}));
        check("clusters", settings(3, 7));
        check("layers", settings(3, 7));
        check("clusters", with(settings(50, 12), json!({"leaves": true, "assign_noise": true})));
        check("peaks", json!({"kernel": "gaussian", "min_samples": 4, "halo": false}));
        check("peaks", json!({"kernel": "gaussian", "min_samples": 4, "corner": [1.5, 0.7], "halo": true}));
        check("peaks", json!({"kernel": "knn", "min_samples": 6, "halo": true}));
        check("peaks", json!({"kernel": "knn", "min_samples": 1, "corner": [0.001, 1.23], "halo": false}));
    }
}

#[test]
fn the_command_keeps_the_metric_and_the_units_that_were_typed() {
    for args in [
        "--metric gower --columns lat,lon,w",
        "--columns lat,lon --time w --within 100km,1 --cluster-selection-epsilon 150km",
        "--columns lat,lon --time w --within 1,1",
        "--columns lat,lon --cluster-selection-epsilon 35deg",
    ] {
        let folder = Folder::with(places());
        let running = Running::start(&folder, &format!("in.csv --missing -999 {args}"));
        assert_reproduced(&folder, &running, with(settings(5, 10), json!({"of": "clusters"})));
    }
}
