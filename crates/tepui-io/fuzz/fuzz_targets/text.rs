//! No text panics the reader, every line is accounted for, and batches give the rows of the whole.
#![no_main]

use std::io::Cursor;

use tepui_io::{BatchSize, Batches, Place, ReadOptions, Selection, Table};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choices, content)) = data.split_first() else { return };
    let signatures: [&[u8]; 6] = [b"PAR1", b"ARROW1", b"\xff\xff", b"\x93NUMPY", b"PK", b"\xd0\xcf"];
    if signatures.iter().any(|start| content.starts_with(start)) || content.starts_with(b"\x1f\x8b") {
        return;
    }
    let choice = |shift: u8| [None, None, Some(true), Some(false)][usize::from(choices >> shift & 3)];
    let options =
        ReadOptions { header: choice(0), quotes: choice(2), no_footer: choices & 16 > 0, ..Default::default() };
    let Ok(whole) = Table::from_bytes(content.to_vec(), &options) else { return };
    drop(whole.features(&Selection::default()));
    let rows_of = |table: &Table| {
        let (rows, columns) = (Vec::from_iter(0..table.row_count()), Vec::from_iter(0..table.names().len()));
        Vec::from_iter(table.places(&rows).into_iter().zip(table.cells(rows, &columns).unwrap()))
    };
    let rows = rows_of(&whole);

    // Without quotes a record is a line. One with a digit is a row, or is listed, or is the header.
    if let Some(text) = str::from_utf8(content).ok().filter(|text| !text.contains(['"', '\r', '@'])) {
        let passed = whole.remarks().passed_over.iter().map(|line| &line.place);
        let known = Vec::from_iter(rows.iter().map(|row| &row.0).chain(passed));
        let is_lost = |&(line, number): &(&str, usize)| {
            line.contains(|letter: char| letter.is_ascii_digit()) && !known.contains(&&Place::Line(number))
        };
        assert!(text.lines().zip(1..).filter(is_lost).count() <= usize::from(options.header != Some(false)));
    }

    let size = BatchSize { rows: 1 + usize::from(choices >> 5), first_rows: 64, ..BatchSize::default() };
    let mut batches = Batches::from_reader(Cursor::new(content.to_vec()), &options, size).unwrap();
    assert_eq!(Vec::from_iter(batches.by_ref().flat_map(|table| rows_of(&table.unwrap()))), rows);
    assert_eq!(batches.remarks().passed_over, whole.remarks().passed_over);
});
