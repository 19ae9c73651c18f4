//! Tables as people have them, and what comes back.

use serde_json::json;
use tepui::data::Half;

use crate::{Folder, LINE, LINE_CLUSTERS, SIZES, blobs, per_blob};

#[test]
fn a_row_of_empty_cells_does_not_shift_a_label_file() {
    let folder = Folder::with(LINE.replace("b,1\n", "b,1\n,\n"));
    folder.write("labels.csv", "row,label\n4,low\n6,high\n");
    let predicted = folder.run("classify in.csv --label-file labels.csv").column("predicted");
    assert_eq!([&predicted[2], &predicted[4], &predicted[6], &predicted[9]], ["", "low", "high", "high"]);
    let mut clusters = folder.run(&format!("cluster in.csv {SIZES}")).says(&["10 rows", "line 4"]).clusters();
    assert_eq!((clusters.remove(2), clusters), (String::new(), LINE_CLUSTERS.map(String::from).to_vec()));
}

#[test]
fn every_line_that_is_passed_over_is_listed() {
    let title = "A title that is much longer than any excerpt of it that a message would show; truly";
    let folder = Folder::with(format!("{title}\n{}{LINE}Total,72\n", "# note\n".repeat(11)));
    let run = folder.run("cluster in.csv --json");
    run.says(&[title, "and 3 more lines", "--no-footer"]);
    let last = json!({"file": null, "line": 23, "reason": "totals", "text": "Total,72"});
    assert_eq!((&run.json()["passed_over"][12], &run.json()["lines_passed_over"]), (&last, &json!(13)));
    assert_eq!(folder.run("cluster in.csv --json --no-footer").json()["rows"], 10);
}

#[test]
fn several_files_work_wherever_one_does() {
    let table = blobs(&[(0.0, "a"), (10.0, "b")]);
    let (folder, lines) = (Folder::with(&table), Vec::from_iter(table.lines()));
    std::fs::create_dir(folder.path("parts")).unwrap();
    for (name, rows) in [("parts/9.csv", &lines[1..20]), ("parts/10.csv", &lines[20..])] {
        folder.write(name, format!("{}\n{}\n", lines[0], rows.join("\n")));
    }
    folder.run("cluster in.csv --save model");
    for command in
        ["cluster", "cluster --bubbles 20", "classify --labels kind", "outliers", "predict model", "sweep"]
    {
        let expected = folder.run(&format!("{command} in.csv")).stdout;
        for files in ["parts", "parts/*.csv", "parts/9.csv parts/10.csv"] {
            assert_eq!(folder.run(&format!("{command} {files}")).stdout, expected, "{command} {files}");
        }
    }
    assert_eq!(folder.run("stream parts").column("x"), folder.run("stream in.csv").column("x"));
    folder.refuses("cluster parts -o parts/9.csv", &["overwrite an input"]);
    folder.write("parts/11.csv", "x,y,kind\n1,oops,\n");
    folder.refuses("cluster parts", &["line 2 of", "11.csv", "oops"]);
    folder.write("other.csv", "x,z\n1,2\n");
    folder.refuses("cluster in.csv other.csv", &["in.csv and 1 more", "other.csv lacks y, kind"]);
}

#[test]
fn the_output_can_hold_only_a_key() {
    let folder = Folder::with(LINE);
    assert!(
        folder.run("cluster in.csv --keep name").stdout.starts_with("name,cluster,probability,glosh\na,")
    );
    let numbered = folder.run("outliers in.csv --keep row --bubbles 5");
    assert!(numbered.stdout.starts_with("row,outlier_score"));
    assert_eq!(numbered.column("row"), Vec::from_iter((0..9).map(|row| row.to_string())));
    folder.run("cluster in.csv --keep row -o out.npy");
    folder.refuses("cluster in.csv --keep title", &["no column \"title\""]);
}

#[test]
fn apostrophes_are_counted_and_can_be_left_out() {
    let folder = Folder::with(LINE.replace("b,", "@bob,").replace("c,", "=c,"));
    let run = folder.run("cluster in.csv -o out.csv --json");
    assert_eq!(run.says(&["2 cells", "--no-apostrophes"]).json()["apostrophes"], 2);
    assert!(folder.read("out.csv").contains("\n'@bob,1,"));
    folder.run("cluster in.csv -o out.csv --no-apostrophes");
    assert!(folder.read("out.csv").contains("\n@bob,1,"));
}

#[test]
fn the_results_of_peaks_are_not_clustered_again() {
    let folder = Folder::with(LINE);
    folder.run("cluster in.csv --method peaks -o peaks.csv");
    assert_eq!(folder.run("cluster peaks.csv --json").json()["columns"], json!(["x"]));
    folder.write("measured.csv", "density,delta\n1.5,2\n2.5,4\n3.5,1\n");
    assert_eq!(folder.run("cluster measured.csv --json").json()["columns"], json!(["density", "delta"]));
}

#[test]
fn places_are_two_columns_or_one_of_points_and_the_rest_is_listed() {
    let table = blobs(&[(0.0, "a"), (120.0, "b")]);
    let rows = |row: fn(&str, &str) -> String| {
        String::from_iter(
            table
                .lines()
                .skip(1)
                .map(|line| Vec::from_iter(line.split(',')))
                .map(|cells| row(cells[0], cells[1])),
        )
    };
    let folder = Folder::with("lon,lat,depth\n".to_owned() + &rows(|x, y| format!("{x},{y},7.5\n")));
    folder.write("points.csv", "place,depth\n".to_owned() + &rows(|x, y| format!("POINT ({x} {y}),7.5\n")));
    folder.write("alone.csv", "place\n".to_owned() + &rows(|x, y| format!("POINT ({x} {y})\n")));
    let run = |file| {
        folder.run(&format!(
            "cluster {file} --metric haversine --min-cluster-size 20 --min-samples 5 --save model"
        ))
    };
    let scores = run("in.csv").says(&["depth (beside the places)"]).column("glosh");
    assert_eq!(run("alone.csv").column("glosh"), scores);
    assert_eq!(run("points.csv").says(&["depth (beside the places)"]).column("glosh"), scores);
    assert_eq!(per_blob(&folder.run("predict model points.csv").clusters()), ["0", "1"]);
}

#[test]
fn compact_numbers_give_the_results_of_wider_ones() {
    const WIDTH: usize = 40;
    let npy = |dtype: &str, data: Vec<u8>| {
        let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': (240, {WIDTH}), }}\n");
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &data].concat()
    };
    // Three groups of rows, each high in a third of the columns.
    let byte =
        |at: usize| (at * at % 1009 % 20 + if at % WIDTH % 3 == at / WIDTH % 3 { 100 } else { 0 }) as u8;
    let bytes = Vec::from_iter((0..240 * WIDTH).map(byte));
    let halves = Vec::from_iter(bytes.iter().map(|&byte| Half(0x3400 + 32 * u16::from(byte))));
    let signed = Vec::from_iter(bytes.iter().map(|&byte| byte as i8 - 50));
    let singles = |values: Vec<f32>| npy("<f4", values.into_iter().flat_map(f32::to_le_bytes).collect());
    let folder = Folder::with("row,label\n0,a\n1,b\n2,c\n");
    for (dtype, stored, widened) in [
        ("|u1", bytes.clone(), Vec::from_iter(bytes.iter().map(|&own| own.into()))),
        (
            "|i1",
            signed.iter().map(|&own| own as u8).collect(),
            signed.iter().map(|&own| own.into()).collect(),
        ),
        (
            "<f2",
            halves.iter().flat_map(|own| own.0.to_le_bytes()).collect(),
            halves.iter().map(|&own| own.into()).collect(),
        ),
    ] {
        folder.write("compact.npy", npy(dtype, stored));
        folder.write("wide.npy", singles(widened));
        for command in [
            "cluster --metric cosine --min-samples 5",
            "cluster --scale --no-smooth",
            "cluster --bubbles 50",
            "outliers",
            "classify --label-file in.csv",
            "cluster --save model",
            "predict model",
        ] {
            let results = |file| folder.run(&format!("{command} {file} --json")).json()["results"].take();
            assert_eq!(results("wide.npy"), results("compact.npy"), "{dtype}: {command}");
        }
    }
    let written = |file: &str| {
        folder.run(&format!("outliers {file} -o out.parquet"));
        std::fs::read(folder.path("out.parquet")).unwrap()
    };
    assert!(written("compact.npy") == written("wide.npy"));
}
