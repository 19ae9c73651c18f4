use tepui_io::{Matrix, Selection};

use crate::{assert_refused, features_of, read, shown, skipped, strings};

const MIXED: &str = "n,PatientID,name,Size,year,ok,note,class\n\
                     1,907,ash,1.5,2001,yes,,1\n2,312,elm,2.5,2002,no,,-1\n3,907,oak,3.5,2003,?,,?\n";

fn select(columns: &[&str], ignore: &[&str]) -> Selection {
    Selection { columns: strings(columns), ignore: strings(ignore), reserved: strings(&["class"]) }
}

#[test]
fn every_skipped_column_is_reported() {
    let features = read(MIXED).unwrap().features(&select(&[], &[])).unwrap();
    assert_eq!(features.names, ["Size", "year"]);
    let expected = ["n (row number)", "PatientID (identifier)", "name (text)", "ok (yes/no)", "note (empty)"];
    assert_eq!(skipped(&features), expected);
}

#[test]
fn columns_are_chosen_by_name_number_or_range() {
    let table = read(MIXED).unwrap();
    let features = table.features(&select(&["size", "1-2", "ok"], &["patientid"])).unwrap();
    assert_eq!(features.names, ["Size", "n", "ok"]);
    assert_eq!(shown(&features.matrix), "F64([1.5, 1.0, 1.0, 2.5, 2.0, 0.0, 3.5, 3.0, NaN])");

    assert_refused(table.features(&select(&["width"], &[])), &["\"width\"", "n, PatientID"]);
    assert_refused(table.features(&select(&[], &["9"])), &["no column \"9\""]);
    assert_refused(table.features(&select(&["name"], &[])), &["line 2", "\"ash\""]);
    assert_refused(table.features(&select(&["class"], &[])), &["labels or weights"]);
    assert_refused(table.features(&select(&[], &["4..5"])), &["name (text)", "--columns"]);
    assert_refused(read("ab,AB\n1,2\n").unwrap().numbers("Ab"), &["ab, AB"]);
}

#[test]
fn a_saved_model_gets_its_columns_by_name() {
    let table = read("y,x\n1,2\n3,4\n").unwrap();
    assert_eq!(
        table.features_named(&strings(&["x", "y"])).unwrap().matrix,
        Matrix::F64(vec![2.0, 1.0, 4.0, 3.0])
    );
    assert_eq!(table.features_named(&strings(&["X"])).unwrap().matrix, Matrix::F64(vec![2.0, 4.0]));
    assert_refused(table.features_named(&strings(&["x", "X"])), &["no column \"X\""]);
    assert_refused(table.features_named(&strings(&["1"])), &["no column"]);
}

#[test]
fn labels_and_weights_know_their_missing_values() {
    let table = read(MIXED).unwrap();
    assert_eq!(table.labels("class").unwrap(), [Some("1".to_owned()), None, None]);
    assert_eq!(table.numbers("4").unwrap(), [1.5, 2.5, 3.5]);
    assert_eq!(read("x,sign\n1,-\n2,+\n").unwrap().labels("sign").unwrap()[0].as_deref(), Some("-"));
}

#[test]
fn shuffled_row_numbers_are_identifiers_and_sparse_columns_are_skipped() {
    let row = |row| format!("{},{},{}\n", row * 7 % 1000, row * 7, if row == 501 { "0.5" } else { "" });
    let features = features_of("a,b,c\n".to_owned() + &(0..1000).map(row).collect::<String>()).unwrap();
    assert_eq!(
        (skipped(&features), features.names),
        (strings(&["a (identifier)", "c (mostly empty)"]), strings(&["b"]))
    );
}

#[test]
fn a_measured_probability_is_not_an_earlier_result() {
    assert_eq!(features_of("x,probability\n1,0.5\n").unwrap().names, ["x", "probability"]);
}
