//! A file in batches gives what it gives whole.

use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::task::Poll;
use std::time::Duration;

use tempfile::tempdir;
use tepui_io::{
    BatchSize, Batches, Matrix, NewColumn, Output, ReadOptions, Remarks, Result, Selection, Survey, Table,
};

use crate::binary::{documents, npy, parquet};
use crate::{assert_refused, gzip, read};

fn rows_of(rows: usize) -> BatchSize {
    BatchSize { rows, ..BatchSize::default() }
}

/// Everything that can be learned from some tables, which are one file.
fn account(tables: &[Table], remarks: &Remarks) -> Result<String> {
    let mut survey = Survey::new(&tables[0], &Selection::default())?;
    for table in &tables[1..] {
        if !survey.is_settled() {
            survey.add(table)?;
        }
    }
    let (choice, mut values, mut places) = (survey.choice()?, Vec::new(), Vec::new());
    for table in tables {
        match table.matrix(&choice)? {
            Matrix::F32(own) => values.extend(own.iter().map(|value| format!("{value}f"))),
            Matrix::F64(own) => values.extend(own.iter().map(f64::to_string)),
        }
        places.extend((0..table.row_count()).map(|row| (table.first_row() + row, table.place(row))));
    }
    Ok(format!("{:?} {:?} {remarks:?} {values:?} {places:?}", choice.names, choice.skipped))
}

pub fn whole_account(content: &[u8]) -> Result<String> {
    let table = read(content)?;
    let remarks = table.remarks().clone();
    account(&[table], &remarks)
}

pub fn batch_account(batches: Result<Batches>) -> Result<String> {
    let mut batches = batches?;
    account(&batches.by_ref().collect::<Result<Vec<_>>>()?, batches.remarks())
}

/// Gives a few bytes at a time, so that line ends and letters are cut in two.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(7);
        self.0.read(&mut buffer[..most])
    }
}

#[track_caller]
fn assert_same(content: impl AsRef<[u8]>, sizes: &[usize]) {
    let (content, folder, options) = (content.as_ref(), tempdir().unwrap(), &ReadOptions::default());
    let path = folder.path().join("table");
    fs::write(&path, content).unwrap();
    let shown = |account: Result<String>| account.unwrap_or_else(|error| format!("refused: {error}"));
    let expected = shown(whole_account(content));
    for size in sizes.iter().map(|&rows| rows_of(rows)) {
        assert_eq!(shown(batch_account(Batches::open(&path, options, size))), expected, "{size:?}");
        // A busy machine must not pass for a slow pipe, whose layout is told from its first few rows.
        let size = BatchSize { first_rows: 64, ..size };
        let pipe = Batches::from_reader(Trickle(Cursor::new(content.to_vec())), options, size);
        assert_eq!(shown(batch_account(pipe)), expected, "{size:?}, from a pipe");
    }
}

fn text(row: impl Fn(usize) -> String) -> String {
    "x,y,kind\n".to_owned() + &(0..100).map(|index| row(index) + "\n").collect::<String>()
}

fn plain(row: usize) -> String {
    format!("{row}.5,-{}.25,é{}", row % 7, row % 3)
}

fn with_line(line: &str) -> String {
    text(|row| if row == 80 { format!("{line}\n{}", plain(row)) } else { plain(row) })
}

#[test]
fn text_is_the_same_wherever_it_is_cut() {
    let clean = text(plain);
    assert!(whole_account(clean.as_bytes()).unwrap().contains("\"99.5\""));
    for content in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "  "),
        clean.replace("é1", "\"two\r\nlines, \"\"quoted\"\"\""),
        format!("\u{feff}Survey\n# by hand\n\n{}", clean.trim_end()),
        format!("{clean}Total,4,\n\n# the end\n"),
        format!("{clean}Total,4,\nSouth\nx,y,kind\n"),
        format!("{}Total,4,\n", with_line("Total,3,").replace("Total,3", ",,total")),
        with_line("South,,\nx,y,kind"),
        with_line("South\nx,y,kind\n,,\n \n,,"),
    ] {
        assert_same(content, &[1, 2, 3, 7, 81, 100, 1000]);
    }
    assert_same(gzip(clean.as_bytes()), &[7]);
    assert_same(
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
        &[7],
    );
}

#[test]
fn lines_that_are_no_rows_do_not_move_the_ends_of_batches() {
    let folder = tempdir().unwrap();
    let (path, line) =
        (folder.path().join("table"), |row| plain(row) + ["\n\n", "\n  \n", "\n# note\n", "\n"][row % 4]);
    fs::write(&path, String::from_iter((0..20_000).map(line))).unwrap();
    let batches = Batches::open(&path, &ReadOptions::default(), rows_of(7000)).unwrap();
    assert_eq!(Vec::from_iter(batches.map(|table| table.unwrap().row_count())), [7000, 7000, 6000]);
}

#[test]
fn errors_name_the_same_place() {
    for line in ["1.5,oops,a", "1.5,2", "South", "1.5,2,\"open"] {
        assert_refused(whole_account(with_line(line).as_bytes()), &["line 82"]);
        assert_same(with_line(line).replace('\n', "\r\n"), &[3, 7, 81]);
    }
    let mut latin = with_line("1,2,#").into_bytes();
    latin.iter_mut().filter(|byte| **byte == b'#').for_each(|byte| *byte = 0xe9);
    let cut_short = gzip(text(plain).as_bytes())[..200].to_vec();
    assert_same(&latin, &[7]);
    for content in [[b"\xef\xbb\xbf", &latin[..]].concat(), cut_short, b"x,y\n".to_vec(), Vec::new()] {
        assert!(whole_account(&content).is_err());
        assert_same(content, &[7]);
    }
}

#[test]
fn later_batches_settle_what_a_column_is() {
    let late = |row, cell| if row > 90 { cell } else { "" };
    for content in [
        text(|row| format!("{row},0.5,{}", late(row, "2.5"))),
        text(|row| format!("{},0.5,{}", row * 7 % 100, late(row, "yes"))),
        text(|row| format!("{},0.5,", row.min(95))),
        text(|row| format!("{},0.5,", row * 2)),
        text(|row| format!("{};{}{};a", row % 5, row % 3, late(row, ",5"))).replacen(',', ";", 2),
    ] {
        assert_same(content, &[1, 10]);
    }
}

#[test]
fn binary_formats_are_the_same_in_batches() {
    let floats: Vec<u8> = (0..30).flat_map(|value| (value as f32 / 4.0).to_le_bytes()).collect();
    for order in ["False", "True"] {
        assert_same(npy("<f4", order, "(10, 3)", floats.clone()), &[1, 4, 10]);
        assert_same(gzip(&npy(">i2", order, "(20, 3)", floats.clone())), &[7]);
        assert_same(npy("<f4", order, "(11, 3)", floats.clone()), &[4]);
    }
    for last in [&[2.5, 3.5][..], &[2.5]] {
        let batch = documents(last);
        assert_same(parquet(&batch), &[1, 2]);
        assert_same(parquet(&batch.slice(1, 2)), &[1]);
        let mut stream = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        (0..3).for_each(|row| stream.write(&batch.slice(row, 1)).unwrap());
        assert_same(stream.into_inner().unwrap(), &[1, 2]);
    }
}

fn write_all(tables: impl Iterator<Item = Result<Table>>, path: &Path) -> Vec<u8> {
    let (mut writer, cancelled) = (Output::file(path).unwrap().begin().unwrap(), &AtomicBool::new(false));
    for table in tables.map(Result::unwrap) {
        let rows = (table.first_row()..).take(table.row_count());
        writer
            .write(&table, &[NewColumn::floats("score", rows.map(|row| row as f64 / 8.0))], cancelled)
            .unwrap();
    }
    writer.finish(cancelled).unwrap();
    fs::read(path).unwrap()
}

#[test]
fn output_is_the_same_in_batches() {
    // The first batches would make both of the last columns integers.
    let content = text(|row| {
        format!("{row}.5,{},{}", if row == 90 { "0.5" } else { "1" }, if row == 95 { "007" } else { "7" })
    });
    let folder = tempdir().unwrap();
    for name in ["out.csv", "out.tsv.gz", "out.npy", "out.parquet"] {
        let path = folder.path().join(name);
        let batches = Batches::from_reader(Cursor::new(content.clone()), &ReadOptions::default(), rows_of(9));
        let [parts, whole] =
            [write_all(batches.unwrap(), &path), write_all([read(&*content)].into_iter(), &path)];
        assert!(name.ends_with("gz") || parts == whole, "{name}");
        assert_eq!(whole_account(&parts).unwrap(), whole_account(&whole).unwrap(), "{name}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn a_slow_pipe_gives_each_row_without_waiting_for_the_next() {
    let (reader, mut writer) = io::pipe().unwrap();
    let mut batches = Batches::from_reader(reader, &ReadOptions::default(), BatchSize::default()).unwrap();
    writer.write_all(b"Readings\nx,y\n").unwrap();
    assert!(batches.poll(Duration::from_millis(400)).is_pending());
    for (sent, x) in [("1.5,2\n3.5", 1.5), (",4\n", 3.5)] {
        writer.write_all(sent.as_bytes()).unwrap();
        let Poll::Ready(Some(table)) = batches.poll(Duration::from_secs(20)) else { panic!("no batch") };
        assert_eq!(table.unwrap().numbers("x").unwrap(), [x]);
    }
    drop(writer);
    assert!(batches.next().is_none());
}

#[test]
fn a_file_is_rewound_unless_it_has_changed() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("table");
    fs::write(&path, text(plain)).unwrap();
    let mut batches = Batches::open(&path, &ReadOptions::default(), rows_of(30)).unwrap();
    assert_eq!(batches.next().unwrap().unwrap().row_count(), 30);
    batches.rewind().unwrap();
    assert_eq!(Vec::from_iter(batches.by_ref().map(|table| table.unwrap().first_row())), [0, 30, 60, 90]);
    fs::write(&path, "x\n1\n").unwrap();
    assert_refused(batches.rewind(), &["changed"]);
}
