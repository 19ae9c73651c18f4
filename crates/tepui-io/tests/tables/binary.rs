use std::sync::Arc;

use arrow_array::types::{Float32Type, Int8Type};
use arrow_array::{ArrayRef, Int32Array, ListArray, RecordBatch, StringArray, TimestampSecondArray};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use parquet::arrow::ArrowWriter;
use rust_xlsxwriter::Workbook;
use tepui::data::Half;
use tepui_io::{Matrix, ReadOptions, Selection, Survey, Table};

use crate::{assert_refused, features_of, read, shown, skipped, strings};

pub fn npy(dtype: &str, fortran: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    let start = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

#[test]
fn npy_is_read_in_any_type_and_order() {
    let matrix = |bytes| features_of(bytes).unwrap().matrix;
    let floats = [1.5f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat();
    assert_eq!(matrix(npy("<f4", "False", "(2, 2)", floats.clone())), Matrix::F32(vec![1.5, 2.0, 3.0, 4.0]));
    assert_eq!(matrix(npy("<f4", "True", "(2, 2)", floats.clone())), Matrix::F32(vec![1.5, 3.0, 2.0, 4.0]));
    assert_eq!(matrix(npy(">i2", "False", "(2,)", [255, 254, 1, 0])), Matrix::F64(vec![-2.0, 256.0]));
    assert_eq!(matrix(npy("|b1", "False", "(1, 2)", [1, 0])), Matrix::F64(vec![1.0, 0.0]));

    assert_refused(read(npy("<f4", "False", "(1, 2, 2)", floats.clone())), &["[1, 2, 2]", "reshape"]);
    assert_refused(read(npy("<c8", "False", "(2,)", floats.clone())), &["<c8"]);
    assert_refused(read(npy("<f4", "False", "(5, 2)", floats.clone())), &[".npy"]);
    assert_refused(read(npy("<f4", "False", "(99999999999, 2)", floats)), &["too short"]);
}

pub fn documents(last: &[f32]) -> RecordBatch {
    let lists =
        [Some(&[0.5, 1.5][..]), None, Some(last)].map(|list| list.map(|list| list.iter().map(|&x| Some(x))));
    let columns: [(_, ArrayRef); 4] = [
        ("topic", Arc::new(StringArray::from(vec![Some("10"), None, Some("20")]))),
        ("seen", Arc::new(TimestampSecondArray::from(vec![0, 1, 2]).with_timezone("Europe/Paris"))),
        ("words", Arc::new(Int32Array::from(vec![Some(70), None, Some(90)]))),
        ("e", Arc::new(ListArray::from_iter_primitive::<Float32Type, _, _>(lists))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn a_list_column_is_an_embedding() {
    let batch = documents(&[2.5, 3.5]);
    let mut file = FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    file.write(&batch).unwrap();
    let mut stream = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    stream.write(&batch.slice(0, 1)).and_then(|()| stream.write(&batch.slice(1, 2))).unwrap();

    for bytes in [parquet(&batch), file.into_inner().unwrap(), stream.into_inner().unwrap()] {
        let table = read(bytes).unwrap();
        let features = table.features(&Selection::default()).unwrap();
        assert_eq!(shown(&features.matrix), "F32([0.5, 1.5, NaN, NaN, 2.5, 3.5])");
        assert_eq!(skipped(&features), ["topic (text)", "seen (text)", "words (beside an embedding)"]);
        assert_eq!((features.names, features.columns), (strings(&["e[0]", "e[1]"]), strings(&["e"])));
        assert_eq!(table.labels("topic").unwrap(), [Some("10".into()), None, Some("20".into())]);
        assert_eq!(format!("{:?}", table.numbers("words").unwrap()), "[70.0, NaN, 90.0]");
    }
    assert_refused(features_of(parquet(&documents(&[2.5]))), &["row 3", "\"e\"", "1 values"]);
}

pub fn workbook(sheets: &[&str]) -> Vec<u8> {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("About").unwrap().write(0, 0, "Read me").unwrap();
    for (name, last) in sheets.iter().zip([4.5, 9.5]) {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        sheet.write(1, 0, "A title").unwrap().write_row(2, 0, ["x", "y", "note,\n\"long\""]).unwrap();
        sheet.write_row_matrix(3, 0, [[1.5, 2.0], [3.0, last]]).unwrap().write(4, 2, "word").unwrap();
    }
    book.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_gives_its_sheet_of_numbers() {
    assert_eq!(features_of(workbook(&["Data"])).unwrap().matrix, Matrix::F64(vec![1.5, 2.0, 3.0, 4.5]));
    assert_refused(read(workbook(&["Data"])).unwrap().numbers("3"), &["row 5", "\"word\""]);
    assert_refused(read(workbook(&["May", "June"])), &["May, June", "--sheet"]);

    let sheet = |name: &str| {
        Table::from_bytes(
            workbook(&["May", "June"]),
            &ReadOptions { sheet: Some(name.into()), ..Default::default() },
        )
    };
    assert_eq!(sheet("june").unwrap().numbers("y").unwrap(), [2.0, 9.5]);
    assert_refused(sheet("July"), &["\"July\"", "About, May, June"]);
}

#[test]
fn a_stray_cell_in_the_far_corner_is_refused_before_it_costs_memory() {
    let mut book = Workbook::new();
    book.add_worksheet().write_row_matrix(0, 0, [[1.5], [2.5]]).unwrap().write(1_048_575, 16_383, 1).unwrap();
    assert_refused(read(book.save_to_buffer().unwrap()), &["stray cell"]);
}

#[test]
fn a_string_that_fills_a_sheet_is_refused_before_it_costs_memory() {
    let (mut book, text) = (Workbook::new(), "a".repeat(32_000));
    let sheet = book.add_worksheet();
    (0..4500).for_each(|row| _ = sheet.write(row, 0, row).unwrap().write(row, 1, &text).unwrap());
    assert_refused(read(book.save_to_buffer().unwrap()), &["shared strings", "128 MiB"]);
}

#[test]
fn files_joined_with_cat_are_read_whole_or_refused() {
    let batch = documents(&[2.5, 3.5]);
    let stream = |batch: &RecordBatch| {
        let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(batch).and_then(|()| writer.into_inner()).unwrap()
    };
    let file = |batch: &RecordBatch| {
        let mut writer = FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(batch).and_then(|()| writer.into_inner()).unwrap()
    };
    let joined = read([stream(&batch), stream(&batch.slice(2, 1))].concat()).unwrap();
    assert_eq!(format!("{:?}", joined.numbers("words").unwrap()), "[70.0, NaN, 90.0, 90.0]");
    assert_refused(
        read([stream(&batch), stream(&batch.project(&[2]).unwrap())].concat()),
        &["columns differ"],
    );
    for parts in [
        [parquet(&batch), parquet(&batch)],
        [parquet(&batch.slice(0, 1)), parquet(&batch)],
        [file(&batch), file(&batch.slice(0, 1))],
        [npy("|u1", "False", "(2,)", [1, 2]), npy("|u1", "False", "(2,)", [3, 4])],
    ] {
        assert_refused(read(parts.concat()), &["joined", "folder"]);
    }
}

#[test]
fn safetensors_give_their_matrix() {
    let file = |header: &str, values: &[u8]| {
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), values].concat()
    };
    let ids = r#""ids":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}"#;
    let rows = r#""rows":{"dtype":"BF16","shape":[2,1],"data_offsets":[2,6]}"#;
    let (header, values) = (format!("{{{ids},{rows}}}"), [7, 9, 0xc0, 0x3f, 0x20, 0xc0]);
    assert_eq!(features_of(file(&header, &values)).unwrap().matrix, Matrix::F32(vec![1.5, -2.5]));
    assert_refused(read(file(&header, &values[..5])), &["too short"]);
    let two = file(&header.replace("[2],", "[1,2],"), &values);
    assert_refused(read(two.clone()), &["ids, rows", "--sheet"]);
    let chosen = Table::from_bytes(two, &ReadOptions { sheet: Some("ids".into()), ..Default::default() });
    assert_eq!(chosen.unwrap().numbers("2").unwrap(), [9.0]);
}

#[test]
fn a_stored_matrix_is_shared_in_its_own_type() {
    let shared = |table: &Table, columns: &[&str]| {
        let selection = Selection { columns: strings(columns), ..Selection::default() };
        let matrix = table.shared_matrix(&Survey::new(table, &selection).unwrap().choice().unwrap());
        format!("{:?}", matrix.unwrap().values())
    };
    let of = |file: Vec<u8>| shared(&read(file).unwrap(), &[]);
    let bytes = || npy("|u1", "False", "(2, 2)", [9, 2, 3, 200]);
    assert_eq!(of(bytes()), "U8([9, 2, 3, 200])");
    assert_eq!(of(npy("|i1", "False", "(2, 2)", [9, 2, 3, 255])), "I8([9, 2, 3, -1])");
    assert_eq!(of(npy(">f2", "False", "(1, 2)", [0x3c, 0, 0, 1])), "F16([Half(15360), Half(1)])");

    assert_eq!(of(npy("|u1", "True", "(2, 2)", [9, 2, 3, 200])), "F64([9.0, 3.0, 2.0, 200.0])");
    assert_eq!(shared(&read(bytes()).unwrap(), &["2", "1"]), "F64([2.0, 9.0, 200.0, 3.0])");
    assert_eq!(shared(&read(bytes()).unwrap(), &["1"]), "F64([9.0, 3.0])");
    let missing = ReadOptions { missing: strings(&["200"]), ..ReadOptions::default() };
    assert_eq!(shared(&Table::from_bytes(bytes(), &missing).unwrap(), &[]), "F64([9.0, 2.0, 3.0, NaN])");

    let lists = |last: Option<[Option<i8>; 2]>| {
        let lists = ListArray::from_iter_primitive::<Int8Type, _, _>([Some([Some(1), Some(-2)]), last]);
        parquet(&RecordBatch::try_from_iter([("e", Arc::new(lists) as ArrayRef)]).unwrap())
    };
    assert_eq!(of(lists(Some([Some(3), Some(4)]))), "I8([1, -2, 3, 4])");
    assert_eq!(of(lists(Some([Some(3), None]))), "F64([1.0, -2.0, 3.0, NaN])");
    assert_eq!(of(lists(None)), "F64([1.0, -2.0, NaN, NaN])");

    let folder = tempfile::tempdir().unwrap();
    for (name, last) in [("1.parquet", 4), ("2.parquet", 5)] {
        std::fs::write(folder.path().join(name), lists(Some([Some(3), Some(last)]))).unwrap();
    }
    let parts = Table::read(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!(shared(&parts, &[]), "I8([1, -2, 3, 4, 1, -2, 3, 5])");
}

#[test]
fn every_float16_is_printed_as_its_float32() {
    let cells = |dtype, data: Vec<u8>| {
        read(npy(dtype, "False", "(65536,)", data)).unwrap().cells(0..65536, &[0]).unwrap()
    };
    let halves = cells("<f2", (0..=u16::MAX).flat_map(u16::to_le_bytes).collect());
    let singles = (0..=u16::MAX).flat_map(|bits| f32::from(Half(bits)).to_le_bytes());
    halves.iter().zip(cells("<f4", singles.collect())).for_each(|(half, single)| assert_eq!(*half, single));
}
