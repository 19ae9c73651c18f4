use std::fs;
use std::sync::atomic::AtomicBool;

use tempfile::tempdir;
use tepui_io::{Error, NewColumn, Output, Result, write_atomically};

use crate::{assert_refused, features_of, read, shown};

fn results() -> [NewColumn; 2] {
    [NewColumn::integers("cluster", [0, -1]), NewColumn::floats("probability", [0.5, f64::NAN])]
}

fn written(input: impl Into<Vec<u8>>, name: &str, added: &[NewColumn]) -> Result<Vec<u8>> {
    let folder = tempdir().unwrap();
    let path = folder.path().join(name);
    Output::file(&path)?.write(&read(input)?, added, &AtomicBool::new(false))?;
    Ok(fs::read(path).unwrap())
}

fn csv(input: impl Into<Vec<u8>>, added: &[NewColumn]) -> String {
    String::from_utf8(written(input, "out.csv", added).unwrap()).unwrap()
}

#[test]
fn rows_come_back_unchanged_in_the_input_dialect() {
    assert_eq!(
        csv("\"x\"; note\r\n1,50;\"a;\nb\"\r\n-2e0; c \r\n", &results()),
        "\"x\"; note;cluster;probability\n1,50;\"a;\nb\";0;0,5\n-2e0; c ;-1;\n"
    );
    assert_eq!(
        csv("1.0  a,b\n2.0 c\n", &results()),
        "column_1,column_2,cluster,probability\n1.0,\"a,b\",0,0.5\n2.0,c,-1,\n"
    );
    assert_eq!(written("x,y\n1,2\n", "OUT.TSV", &[]).unwrap(), b"x\ty\n1\t2\n");

    let long: String = (0..100_000).map(|row| format!("{row}\n")).collect();
    let expected: String = (0..100_000).map(|row| format!("{row},{row}\n")).collect();
    assert!(csv(long, &[NewColumn::integers("n", 0..100_000)]) == format!("column_1,n\n{expected}"));
}

#[test]
fn formulas_stay_text_and_negative_numbers_stay_numbers() {
    let added = [NewColumn::texts("predicted", [Some("@SUM(A1)"), None, Some("-1")])];
    assert_eq!(
        csv("x,=y\n-1.5,=1+1\n-2e-3,-\n-4,-1-1\n", &added),
        "x,'=y,predicted\n-1.5,'=1+1,'@SUM(A1)\n-2e-3,-,\n-4,'-1-1,-1\n"
    );
}

#[test]
fn a_second_run_neither_uses_nor_overwrites_the_first() {
    let twice = csv(csv("x\n1.5\n2.5\n", &results()), &results());
    assert!(twice.starts_with("x,cluster,probability,cluster_2,probability_2\n"), "{twice}");
    assert_eq!(features_of(twice).unwrap().names, ["x"]);
}

#[test]
fn every_format_reads_back() {
    for name in ["out.csv.gz", "out.tsv", "out.parquet", "out.npy"] {
        let table = read(written("x,y\n1.5,7\nNA,9\n", name, &results()).unwrap()).unwrap();
        let all = table.features_named(table.names()).unwrap();
        assert_eq!(shown(&all.matrix), "F64([1.5, 7.0, 0.0, 0.5, NaN, 9.0, -1.0, NaN])", "{name}");
    }
    let matrix = written("x,y\n1.5,7\n2,9\n", "out.npy", &[]).unwrap();
    assert_eq!(
        csv(written(matrix, "out.parquet", &[]).unwrap(), &[]),
        "column_1,column_2\n1.5,7.0\n2.0,9.0\n"
    );
}

#[test]
fn parquet_keeps_codes_and_long_integers_exact() {
    let text =
        "zip,big,x,version,part,phone\n00501,9007199254740993,1.5,1.10,12E3,+31\n10001,2,,1.2,14,+44\n";
    assert_eq!(csv(written(text, "out.parquet", &[]).unwrap(), &[]), text);
}

#[test]
fn bytes_that_are_not_utf8_pass_through() {
    let content = b"\xb0C;caf\xe9\n1,5;\x80 \xc3\xa9\n2,5;=\xff\n";
    assert_eq!(features_of(content).unwrap().names, ["°C"]);
    assert!(read(content).unwrap().remarks().notes[0].contains("line 1"));
    assert_eq!(written(content, "out.csv", &[]).unwrap(), b"\xb0C;caf\xe9\n1,5;\x80 \xc3\xa9\n2,5;'=\xff\n");
    assert_eq!(
        written(content, "out.tsv", &[]).unwrap(),
        b"\xb0C\tcaf\xe9\n1,5\t\x80 \xc3\xa9\n2,5\t'=\xff\n"
    );
}

#[test]
fn an_index_is_still_one_when_it_is_read_again() {
    for name in ["out.csv", "out.tsv", "out.parquet"] {
        let again = written("x\ty\n17\t1.5\t2\n4\t3\t4.5\n", name, &results()).unwrap();
        assert_eq!(features_of(again).unwrap().names, ["x", "y"], "{name}");
    }
}

#[test]
fn new_columns_can_stand_alone() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("out.csv");
    Output::file(&path).unwrap().write_columns(&results(), &AtomicBool::new(false)).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "cluster,probability\n0,0.5\n-1,\n");
}

#[test]
fn bad_outputs_are_refused_before_the_fit() {
    let folder = tempdir().unwrap();
    let output = |name| Output::file(folder.path().join(name));
    assert_refused(output("out.xlsx"), &["out.xlsx", ".parquet"]);
    assert_refused(output("absent/out.csv"), &["folder does not exist"]);
    assert_refused(output(""), &["is a folder"]);
    assert_refused(
        output("out.npy").unwrap().check(&read("x,name\n1,ash\n").unwrap()),
        &["\"name\"", ".csv"],
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    assert_refused(written("x\n1\n", "out.csv", &results()), &["2 values for 1 rows"]);
}

#[test]
fn a_cancelled_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "old").unwrap();
    let outcome = Output::file(&path).unwrap().write_columns(&results(), &AtomicBool::new(true));
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert_eq!(fs::read_to_string(path).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn an_atomic_file_has_ordinary_permissions() {
    let folder = tempdir().unwrap();
    let [atomic, plain] = ["atomic", "plain"].map(|name| folder.path().join(name));
    fs::write(&plain, "new").unwrap();
    write_atomically(&atomic, "new").unwrap();
    assert_eq!(fs::metadata(atomic).unwrap().permissions(), fs::metadata(plain).unwrap().permissions());
}
