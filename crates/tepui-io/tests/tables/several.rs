//! Folders, patterns and lists of files.

use std::fs;
use std::path::Path;

use tempfile::{TempDir, tempdir};
use tepui_io::{BatchSize, Batches, Files, ReadOptions, Result, Selection, Table};

use crate::binary::{documents, npy, parquet};
use crate::{assert_refused, gzip, shown, skipped};

fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content)).unwrap();
    }
    folder
}

fn read(path: impl AsRef<Path>) -> Result<Table> {
    Table::read(path, &ReadOptions::default())
}

#[test]
fn parts_are_read_in_the_order_of_their_numbers() {
    let folder = folder_of(&[
        ("part.10.csv", b"x;y\n5,5;6\n"),
        ("part.2.csv", &gzip(b"Title\nx;y\n3;4\n")),
        ("part.1.csv", b"x;y\n1;2\n"),
        ("part.3.csv", b"x;y\n"),
        ("part.4.csv", b""),
        ("_SUCCESS", b"done"),
        (".part.1.csv.crc", b"\0\xff"),
        ("state.json", b"{\"a\": 1}"),
    ]);
    let listed = ["part.1.csv", "part.2.csv", "part.10.csv"].map(|name| folder.path().join(name));
    for paths in [&[folder.path().to_owned()][..], &[folder.path().join("*.csv")], &listed] {
        let files = Files::find(paths).unwrap();
        let table = Table::read_files(&files, &ReadOptions::default()).unwrap();
        assert_eq!(table.numbers("x").unwrap(), [1.0, 3.0, 5.5]);
        assert_eq!(table.places(&[2, 1])[1].to_string(), format!("line 3 of {}", listed[1].display()));
        assert_eq!(table.remarks().passed_over[0].text, "Title");

        let mut batches =
            Batches::open_files(&files, &ReadOptions::default(), BatchSize::default(), true).unwrap();
        batches.next().unwrap().and_then(|_| batches.rewind()).unwrap();
        let rows = batches
            .by_ref()
            .map(Result::unwrap)
            .map(|batch| (batch.first_row(), batch.numbers("x").unwrap()[0]));
        assert_eq!(Vec::from_iter(rows), [(0, 1.0), (1, 3.0), (2, 5.5)]);
        assert_eq!(batches.remarks(), table.remarks());
    }
}

#[test]
fn binary_parts_are_one_table() {
    let batch = documents(&[2.5, 3.5]);
    let folder = folder_of(&[
        ("a.parquet", &parquet(&batch.slice(0, 2))),
        ("b.parquet", &parquet(&batch.slice(2, 1))),
    ]);
    let features = read(&folder).unwrap().features(&Selection::default()).unwrap();
    assert_eq!(shown(&features.matrix), "F32([0.5, 1.5, NaN, NaN, 2.5, 3.5])");
    let folder = folder_of(&[
        ("1.npy", &npy("|u1", "False", "(1, 2)", [7, 8])),
        ("2.npy", &npy("|u1", "False", "(1, 2)", [9, 5])),
    ]);
    assert_eq!(read(&folder).unwrap().numbers("2").unwrap(), [8.0, 5.0]);
}

#[test]
fn the_names_of_folders_give_their_columns() {
    let folder = folder_of(&[
        ("year=2023/city=a%2C b/0.csv", b"x\n1.5\n2.5\n"),
        ("year=2024/city=__HIVE_DEFAULT_PARTITION__/0.csv", b"x\n3.5\n"),
    ]);
    let table = read(&folder).unwrap();
    assert_eq!(table.cells([1, 2], &[0, 1, 2]).unwrap(), [["2.5", "2023", "a, b"], ["3.5", "2024", ""]]);
    assert_eq!(skipped(&table.features(&Selection::default()).unwrap()), ["year (category)", "city (text)"]);
}

#[test]
fn parts_that_do_not_belong_together_are_refused() {
    let batch = documents(&[2.5, 3.5]);
    for (first, second, parts) in [
        (&b"x,y\n1,2\n"[..], &b"x,z\n1,2\n"[..], &["second lacks y", "first has"][..]),
        (b"x,y\n1,2\n", b"y,x\n1,2\n", &["another order"]),
        (b"x,y\n1,2\n", b"3,4\n", &["second lacks x, y"]),
        (b"x,y\n1,2\n", b"x,y\n1,2\n3\n4,5\n", &["second", "line 3 has 1 field"]),
        (b"1,7\n", &npy("|u1", "False", "(1, 2)", [7, 8]), &["another format"]),
        (&parquet(&batch), &parquet(&batch.project(&[0, 1, 2]).unwrap()), &["second lacks e"]),
    ] {
        assert_refused(read(folder_of(&[("first", first), ("second", second)])), parts);
    }
    let folder = folder_of(&[("_SUCCESS", b"")]);
    assert_refused(read(&folder), &["holds no table"]);
    assert_refused(read(folder.path().join("*.csv")), &["no file matches"]);
}
