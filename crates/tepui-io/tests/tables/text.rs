use tepui_io::{DecimalMark, Matrix, Place, ReadOptions, Selection, Table};

use crate::{assert_refused, features_of, gzip, read, shown, strings};

const CLEAN: &str = "x,y,kind\n1.5,-2,a\n3.25,,b\n1000.5,6,a\n";
const VALUES: &str = "F64([1.5, -2.0, 3.25, NaN, 1000.5, 6.0])";

#[test]
fn files_as_people_save_them_equal_the_clean_one() {
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN,
        &format!("\u{feff}{CLEAN}"),
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace(',', "\t"),
        &CLEAN.replace(',', " | "),
        &CLEAN.replace(',', ";").replace('.', ","),
        &CLEAN.replace('\n', ",\n"),
        &CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.trim_end(),
        &format!("Survey of 2024\nExported,today\n\n{CLEAN}"),
        &format!("Survey,,\nRows:,3,\n{CLEAN}Total,4,\n"),
        &CLEAN.replace("kind\n", "kind\ncm,kg,\n"),
        &format!("# made by hand\n{CLEAN}# the end\n"),
        "sep=;\nx;y;kind\n1,5;\u{2212}2;a\n3,25;NA;b\n1.000,5;6;a\n",
        " x , y ,kind\n\"1.5\", \"-2\",a \n3.25,?, b\n\"1,000.5\",6,\"a\"\r\n",
        "x   y kind\n  1.5 -2\ta\n3.25  NA  \"b\" \n1000.5 6 a\n",
        "\"x\" \"y\" \"kind\"\n\"1\" 1.5 -2 \"a\"\n\"2\" 3.25 NA \"b\"\n\"3\" 1000.5 6 \"a\"\n",
        "North,,\nx,y,kind\n1.5,-2,a\n3.25,,b\nSouth,,\nx,y,kind\n1000.5,6,a\n",
        "% it's data\n@RELATION r\n@attribute 'x' real\n@attribute y real\n@attribute kind {a,b}\n@data\n\
         1.5,-2,'a'\n% it's a comment\n3.25,?,b\n1000.5, 6, 'a'\n",
    ];
    for content in texts.map(Vec::from).into_iter().chain([gzip(CLEAN.as_bytes()), utf16]) {
        let case = String::from_utf8_lossy(&content).into_owned();
        let table = read(content).expect(&case);
        let features = table.features(&Selection::default()).expect(&case);
        assert_eq!(features.names, ["x", "y"], "{case}");
        assert_eq!(shown(&features.matrix), VALUES, "{case}");
        assert_eq!(
            table.labels("kind").unwrap(),
            ["a", "b", "a"].map(|kind| Some(kind.to_owned())),
            "{case}"
        );
    }
}

#[test]
fn a_header_is_told_from_data() {
    for (text, names, rows) in [
        ("1.5,2,a\n3,4,b\n", &["column_1", "column_2", "column_3"][..], 2),
        ("Title\n1.5 2\n3 4\n", &["column_1", "column_2"], 2),
        ("y,n\nn,n\ny,y\n", &["column_1", "column_2"], 3),
        ("text,label\nhello there,a\nbye,a\n", &["text", "label"], 2),
        (",0,1\n0,0.5,2.5\n1,1.5,4.0\n", &["column_1", "0", "1"], 2),
        ("x\n1\n5\n", &["x"], 2),
        ("x\n1,5\n2,25\n", &["x"], 2),
        ("x,x,\n1,2,3\n", &["x", "x_2", "column_3"], 1),
    ] {
        let table = read(text).expect(text);
        assert_eq!((table.names(), table.row_count()), (&strings(names)[..], rows), "{text}");
    }
}

#[test]
fn bad_files_are_refused_with_cause_and_place() {
    for (text, parts) in [
        (&b""[..], &["no rows"][..]),
        (b"x,y\n\n", &["no rows"]),
        (b"x,y\r\n1,2\r\n\r\n3\r\n4,5\r\n", &["line 4 has 1 field where the table has 2"]),
        (b"x,y\n1,2,3\n4,5,6\n", &["line 1 has 2 fields"]),
        (b"x,y\n1,\"a\nb\"\n2,\"c\n3,d\n", &["line 4", "quote"]),
        (b"x,y\n1,2\n3,oops\n5,6\n", &["line 3", "\"y\"", "\"oops\"", "--ignore"]),
        (b"x,y\n1,a\n2,\xe9\0\n", &["line 3", "--encoding"]),
        (b"x\ty\n1,234\t5\n2,500\t6\n", &["line 2", "\"1,234\"", "--decimal"]),
        (b"1.5,oops\n3,4\n5,6\n", &["line 1", "--no-header"]),
        (b"land,2019,2020\na,1.5,2\nb,3,7\n", &["line 1", "--header"]),
        (b"@relation r\n@attribute x real\n@data\n{0 1}\n", &["sparse ARFF"]),
        (b"[{\"x\": 1}]", &["JSON"]),
        (b"\x1f\x8b\x08", &["gzip"]),
        (b"PAR1\x15\x04", &["Parquet"]),
        (b"PK\x03\x04", &["workbook"]),
    ] {
        assert_refused(features_of(text), parts);
    }
}

#[test]
fn options_settle_what_is_ambiguous() {
    let matrix = |text: &[u8], options| {
        Table::from_bytes(text.into(), &options).unwrap().features(&Selection::default()).unwrap().matrix
    };
    let none = ReadOptions::default;
    for (text, options, expected) in [
        (&b"x\ty\n1,234\t5\n"[..], ReadOptions { decimal: Some(DecimalMark::Comma), ..none() }, [1.234, 5.0]),
        (b"x\ty\n1,234\t5\n", ReadOptions { decimal: Some(DecimalMark::Point), ..none() }, [1234.0, 5.0]),
        (b"7,9\n3,5\n", ReadOptions { header: Some(true), ..none() }, [3.0, 5.0]),
        (b"7,9\n3,5\n", ReadOptions { skip_lines: 1, ..none() }, [3.0, 5.0]),
        (b"x:y\n3:5\n", ReadOptions { separator: ":".parse().ok(), ..none() }, [3.0, 5.0]),
        (b"\xe9,y\n3,5\n", ReadOptions { encoding: Some("latin1".into()), ..none() }, [3.0, 5.0]),
        (b"x,y,z\n3,5,-999\n", ReadOptions { missing: strings(&["-999"]), ..none() }, [3.0, 5.0]),
    ] {
        assert_eq!(matrix(text, options), Matrix::F64(expected.into()));
    }
}

#[test]
fn a_large_file_keeps_its_order_and_reports_its_first_bad_cell() {
    let text: String = (0..50_000).map(|row| format!("{row}.5,-{row}.25\n")).collect();
    let expected = (0..50_000).map(f64::from).flat_map(|row| [row + 0.5, -row - 0.25]).collect();
    assert_eq!(features_of(&*text).unwrap().matrix, Matrix::F64(expected));
    assert_eq!(read(&*text).unwrap().place(49_999), Place::Line(50_000));
    assert_eq!(read(&*text).unwrap().places(&[49_999, 0, 7, 7]), [50_000, 1, 8, 8].map(Place::Line));
    let spoiled = text.replace("\n20001.5", "\nfirst").replace("\n45001.5", "\nsecond");
    assert_refused(features_of(spoiled), &["line 20002", "first"]);
}

#[test]
fn no_short_text_panics() {
    let pieces = ["1", "é", ",", " ", "\"", "\n", "\r", "\u{feff}"];
    for code in 0..pieces.len().pow(4) {
        let text: String =
            (0..4).map(|digit| pieces[code / pieces.len().pow(digit) % pieces.len()]).collect();
        drop(features_of(text));
    }
}

#[test]
fn a_long_quoted_cell_ends_at_its_own_quote() {
    let lines = "a line, of prose\n".repeat(100);
    let table = read(format!("x,note\n1,\"{lines}\"\"{lines}end\"\n2,b\n")).unwrap();
    assert_eq!(table.labels("note").unwrap(), [Some(format!("{lines}\"{lines}end")), Some("b".into())]);
}
