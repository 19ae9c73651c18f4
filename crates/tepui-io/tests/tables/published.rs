//! Files exactly as their authors published them. They are kept outside the repository.

use std::path::Path;

use tepui_io::{ReadOptions, Selection, Table};

use crate::{assert_refused, strings};

#[test]
fn published_files_work_or_are_refused_with_a_fix() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/as-published");
    if !folder.is_dir() {
        return eprintln!("skipped: {} is absent", folder.display());
    }
    let read = |name| Table::read(folder.join(name), &ReadOptions::default()).expect(name);
    let shape =
        |table: &Table, selection| (table.row_count(), table.features(&selection).unwrap().names.len());
    for (name, expected) in [
        ("Real estate valuation data set.xlsx", (414, 7)),
        ("bone-marrow.arff", (187, 11)),
        ("column_2C.dat", (310, 6)),
        ("ecoli.data", (336, 7)),
        ("hepatitis.data", (155, 20)),
        ("winequality-red.csv", (1599, 12)),
    ] {
        assert_eq!(shape(&read(name), Selection::default()), expected, "{name}");
    }

    let votes = read("house-votes-84.data");
    assert_refused(votes.features(&Selection::default()), &["column_2 (yes/no)", "--columns"]);
    assert_eq!(shape(&votes, Selection { columns: strings(&["2-17"]), ..Default::default() }), (435, 16));

    let fires = read("Algerian_forest_fires_dataset_UPDATE.csv");
    assert_refused(fires.features(&Selection::default()), &["line 171", "\"DC\"", "\"14.6 9\"", "--ignore"]);
    // A line of commas between its two blocks could be a row of missing values, and so stays one.
    assert_eq!(shape(&fires, Selection { ignore: strings(&["DC"]), ..Default::default() }), (245, 12));
}
