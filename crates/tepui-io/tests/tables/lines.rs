//! Which lines are rows. None that could be is dropped or renumbered, and all the others are listed.

use std::io::Cursor;

use tepui_io::{BatchSize, Batches, DecimalMark, Place, ReadOptions, Selection, Table};

use crate::mutations::{Dice, for_seeds};
use crate::{assert_refused, features_of, read, shown, skipped, strings};

fn cells(table: &Table) -> Vec<Vec<String>> {
    table.cells(0..table.row_count(), &Vec::from_iter(0..table.names().len())).unwrap()
}

/// The rows as `a|b / c|d`, and the numbers of the lines that were passed over.
#[track_caller]
fn assert_rows(text: &str, rows: &str, passed_over: &[usize]) {
    let table = read(text).expect(text);
    assert_eq!(Vec::from_iter(cells(&table).iter().map(|row| row.join("|"))).join(" / "), rows, "{text}");
    let listed = table.remarks().passed_over.iter().map(|line| (line.place.clone(), &*line.text));
    let expected = passed_over.iter().map(|&line| (Place::Line(line), text.lines().nth(line - 1).unwrap()));
    assert_eq!(Vec::from_iter(listed), Vec::from_iter(expected), "{text}");
}

#[test]
fn a_row_of_missing_values_keeps_its_place() {
    assert_rows("x,y\n1,2\n\n,\n3,4\n , \n", "1|2 / | / 3|4 / |", &[]);
    assert_rows("x\ty\n\t\n1\t2\n", "| / 1|2", &[]);
    assert_rows("x y\n1 2\n \n3 4\n", "1|2 / | / 3|4", &[]);
    assert_rows(",\n1.5,2\n3,4\n", "| / 1.5|2 / 3|4", &[]);
    assert_rows("x,y\n-,-\n1.5,2\n", "-|- / 1.5|2", &[]);
    assert_rows("-,-\n1.5,2\n3,4\n", "-|- / 1.5|2 / 3|4", &[]);
    assert_rows("x\n1\n\n\"\"\n2\n\n", "1 /  /  / 2", &[6]);
    assert_rows("name,x\nash,1\nelm,\n", "ash|1 / elm|", &[]);
}

#[test]
fn a_first_row_that_could_be_data_is_a_row_or_a_question() {
    for first in ["0,1", "<LOD,<LOD", "ND,ND", "failed,failed", "60,2"] {
        assert_refused(read(format!("{first}\n5.1,4.9\n5.3,5.2\n4.8,5.0\n")), &["line 1", "--no-header"]);
    }
    assert_refused(read("NA,NA,ash\n5.1,4.9,elm\n5.3,5.2,oak\n"), &["line 1", "--no-header"]);
    let censored = "x,y\n<LOD,<LOD\n5.1,4.9\n5.3,5.2\n";
    assert_refused(features_of(censored), &["line 2", "<LOD", "--missing"]);
    let options = ReadOptions { missing: strings(&["<LOD"]), ..Default::default() };
    assert_eq!(Table::from_bytes(censored[4..].into(), &options).unwrap().row_count(), 3);
    let wide = read("0,1,2,3\n0.5,1.5,2.5,3.5\n").unwrap();
    assert!(wide.has_header() && wide.remarks().notes[0].contains("--no-header"));
}

#[test]
fn stray_quotes_swallow_no_rows() {
    let tabs = "word\tx\n\"a\t1\nb\t2\n\"c\t3\n\"d\" e\t4\n5\" nail\t5\n\"f\t6\n";
    assert_rows(tabs, "\"a|1 / b|2 / \"c|3 / \"d\" e|4 / 5\" nail|5 / \"f|6", &[]);
    assert_rows("a 0.1 2\n\" 0.3 4\nb 0.5 6\n\" 0.7 8\n", "a|0.1|2 / \"|0.3|4 / b|0.5|6 / \"|0.7|8", &[]);
    assert!(read(tabs).unwrap().remarks().notes[0].contains("--quotes"));
    assert_rows("x\tnote\n1\t\"two\nlines\"\n2\tb\n", "1|two\nlines / 2|b", &[]);
    assert_rows("x,note\n1, \"a, b\"\n2,\"say \\\"hi\\\" now\"\n", "1|a, b / 2|say \"hi\" now", &[]);

    let rows = |text: &str, quotes| {
        let options = ReadOptions { quotes: Some(quotes), ..Default::default() };
        Table::from_bytes(text.into(), &options).unwrap().row_count()
    };
    assert_eq!(rows("note\tx\n\"a\t1\nb\"\t2\nc\t3\n", true), 2);
    let commas = "note,x\n\"a,1\nb,2\n\"c,3\n";
    assert_refused(read(commas), &["line 2", "--no-quotes"]);
    assert_eq!(rows(commas, false), 3);
}

#[test]
fn lines_around_the_table_are_passed_over_and_listed() {
    const ROWS: &str = "1.5|2|3 / 4|5.5|6";
    assert_rows(
        "## Group: a\n##########\nx y z\n1.5 2 3\n## Group: b\n##########\n4 5.5 6\n",
        ROWS,
        &[1, 2, 5, 6],
    );
    assert_rows("## Group: a\n1.5 2 3\n## Group: 2\n4 5.5 6\n", ROWS, &[1, 3]);
    assert_rows("x y z\n--- --- ---\n1.5 2 3\n4 5.5 6\n", ROWS, &[2]);
    assert_rows("x,y,z\ncm,kg,s\n--------\n1.5,2,3\n4,5.5,6\n========\n", ROWS, &[2, 3, 6]);
    assert_rows("2 3\n1.5 2 3\n4 5.5 6\n", ROWS, &[1]);
    assert_rows("2 2\nash 1.5 2\nelm 4 5.5\n", "ash|1.5|2 / elm|4|5.5", &[1]);
    assert_rows("x,y,z\n1.5,2,3\n4,5.5,6\n\nSource: a survey,,\nGain,5\nmode=fast\n", ROWS, &[5, 6, 7]);
    assert_rows(
        "x y z\n1.5 2 3\n4 5.5 6\nEnd of data\ngain = 5\nMeasured 3 times in 2024\n",
        ROWS,
        &[4, 5, 6],
    );
    assert_rows("x,y,z\n1.5,2,3\n\u{feff}x,y,z\n4,5.5,6\nTotal,7.5,9\n", ROWS, &[3, 5]);

    let options = ReadOptions { no_footer: true, ..Default::default() };
    assert_eq!(Table::from_bytes("name,x\nash,1\nTotal,2\n".into(), &options).unwrap().row_count(), 2);
    for last in ["7,8", "7,oops,9,10", "Source\n7,8,9"] {
        assert_refused(read(format!("x,y,z\n1.5,2,3\n4,5.5,6\n{last}\n")), &["line 4", "field"]);
    }
    assert_refused(read("name,x,y\nash,1,2\nelm,3,4\noak,red,5,6\n"), &["line 4", "4 fields"]);
    for last in ["oops,5", "#DIV/0!,#DIV/0!", "<LOD,"] {
        assert_refused(features_of(format!("x,y\n1.5,2\n4,5.5\n7,3\n{last}\n")), &["line 5", "not a number"]);
    }
}

#[test]
fn an_index_is_no_feature() {
    for text in [
        ",x,y\n17,1.5,2\n4,3,4.5\n",
        "\"\",\"x\",\"y\"\n\"17\",1.5,2\n\"4\",3,4.5\n",
        "x\ty\n17\t1.5\t2\n4\t3\t4.5\n",
        "x y\nash 1.5 2\nelm 3 4.5\n",
        ",,x,y\n7,17,1.5,2\n7,4,3,4.5\n",
        "Unnamed: 0.1,__null_dask_index__,x,y\n7,17,1.5,2\n7,4,3,4.5\n",
    ] {
        let features = features_of(text).expect(text);
        assert_eq!(
            (&features.names, &*shown(&features.matrix)),
            (&strings(&["x", "y"]), "F64([1.5, 2.0, 3.0, 4.5])")
        );
        assert!(skipped(&features).iter().all(|column| column.ends_with("(index)")), "{text}");
    }
    assert_eq!(features_of(",0\n17,1.5\n4,2.5\n").unwrap().names, ["0"]);
}

#[test]
fn a_point_between_semicolons_may_mark_thousands() {
    let text = "x;y\n1.063;5\n926;6\n";
    assert_refused(features_of(text), &["line 2", "\"1.063\"", "--decimal comma"]);
    let options = ReadOptions { decimal: Some(DecimalMark::Comma), ..Default::default() };
    assert_eq!(Table::from_bytes(text.into(), &options).unwrap().numbers("x").unwrap(), [1063.0, 926.0]);
    let ignoring = Selection { ignore: strings(&["x"]), ..Default::default() };
    assert_eq!(read(text).unwrap().features(&ignoring).unwrap().names, ["y"]);
    assert_refused(features_of(format!("x;y\n{}1.063;5\n", "926;6\n".repeat(2000))), &["line 2002"]);
    assert_eq!(read("x;y\n1.063;5,5\n926;6\n").unwrap().numbers("x").unwrap(), [1063.0, 926.0]);
    assert_eq!(read("x;y\n1.063;5.5\n926;6\n").unwrap().numbers("x").unwrap(), [1.063, 926.0]);
    assert!(read("x;y\n1.063;5\n2.500;6\n").unwrap().remarks().notes[0].contains("--decimal comma"));
}

#[test]
fn arff_declares_its_text() {
    let text = "@relation r\n@attribute code string\n@attribute day date \"yyyy\"\n@attribute x real\n@data\n\
                % it's, 'here\n\"17\",2020,1.5\n4,2024,2.5\n% Bob's\n9,2021,0\n";
    let features = features_of(text).unwrap();
    assert_eq!(skipped(&features), ["code (text)", "day (text)"]);
    assert_eq!(shown(&features.matrix), "F64([1.5, 2.5, 0.0])");
}

#[test]
fn lists_in_text_are_an_embedding() {
    for text in [
        "n,e,tags\n3.5,\"[0.5, 1e-3]\",[1]\n9.5,[],\"[1, 2]\"\n1.5,\"[2, 3]\",[]\n",
        "n,e,tags\n3.5,[ 0.5  0.001],[1]\n9.5,,[2]\n1.5,\"[2.\n 3.]\",[3]\n",
    ] {
        let features = features_of(text).unwrap();
        assert_eq!(shown(&features.matrix), "F64([0.5, 0.001, NaN, NaN, 2.0, 3.0])");
        assert_eq!(skipped(&features), ["n (beside an embedding)", "tags (lists)"]);
    }
    assert_eq!(features_of("e\n[0.5 1.5 2]\n[2.5 3 4]\n").unwrap().names, ["e[0]", "e[1]", "e[2]"]);
    assert_refused(features_of("n,e\n3.5,[0.1 0.2 ... 0.3]\n1.5,[0.4 0.5 ... 0.6]\n"), &["line 2", "..."]);
}

#[test]
fn the_rows_above_a_bad_line_come_before_its_error() {
    let strict = ReadOptions { encoding: Some("utf-8".into()), ..Default::default() };
    for bad in [&b"7\n"[..], b"7,\"8\n", b"7,\xe9\n"] {
        let content = [b"x,y\n", &b"1.5,2\n".repeat(70)[..], bad, b"3,4\n"].concat();
        let mut batches = Batches::from_reader(Cursor::new(content), &strict, BatchSize::default()).unwrap();
        assert_eq!(batches.next().unwrap().unwrap().row_count(), 70);
        assert_refused(batches.next().unwrap(), &["line 72"]);
    }
}

/// A table as some program might write it, with its rows and the number of its other lines.
fn generated(dice: &mut Dice) -> (String, Vec<Vec<String>>, usize) {
    let (separator, end) = (*dice.pick(&[",", ";", "\t", "|", " "]), *dice.pick(&["\n", "\r\n", "\r"]));
    let (width, has_header) = (2 + dice.below(4), dice.below(4) > 0);
    let text_column = Some(dice.below(2 * width)).filter(|&column| column < width);
    let is_quoted = !matches!(separator, "\t" | " ") || dice.below(2) == 0;
    let mark = if separator == ";" && dice.below(2) == 0 { "," } else { "." };
    let words: &[&str] = match is_quoted {
        true => &["ash", "#1", "é, ;|\tb", "two\nlines", "5\" nail", "\"", "Total", "\"a\" b"],
        false => &["ash", "#1", "é", "5\"", "\"", "\"open", "it's"],
    };
    let mut rows = Vec::new();
    for row in 0..8 + dice.below(120) {
        // The first rows show the layout, and the last is no footer.
        let is_empty = row > 3 && separator != " " && dice.below(12) == 0;
        let mut cell = |column| match dice.below(12) {
            _ if is_empty => String::new(),
            _ if Some(column) == text_column => dice.pick(words).to_string(),
            0 if row > 3 && (is_quoted || width > 2 && column != width - 1 && column > 1) => {
                dice.pick(&["NA", "-", "?"]).to_string()
            }
            _ => format!("{}{mark}{}", dice.below(200) as i32 - 100, 1 + dice.below(9)),
        };
        rows.push(Vec::from_iter((0..width).map(&mut cell)));
    }
    let last = (0..width)
        .map(|column| if Some(column) == text_column { "end".to_owned() } else { format!("1{mark}5") });
    rows.push(last.collect());
    let line = |cells: &[String]| {
        let field = |cell: &String| match is_quoted
            && (cell.contains(separator) || cell.contains(['"', '\n', '\t']))
        {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell.clone(),
        };
        Vec::from_iter(cells.iter().map(field)).join(separator)
    };
    let header = line(&Vec::from_iter((0..width).map(|column| format!("c{column}"))));
    let mut lines =
        Vec::from_iter(["Survey", "# made by a tool, v2"].map(String::from).into_iter().take(dice.below(3)));
    lines.retain(|title| has_header || title.starts_with('#') && width > 2);
    lines.extend(has_header.then(|| header.clone()));
    lines.extend((has_header && dice.below(4) == 0).then(|| "----------".to_owned()));
    for (index, row) in rows.iter().enumerate() {
        let others = ["", "########", &header];
        lines.extend(
            others[..2 + usize::from(has_header)]
                .get(dice.below(40))
                .filter(|_| index > 4 && is_quoted)
                .map(|line| line.to_string()),
        );
        lines.push(line(row));
    }
    lines.extend(["", "Source:survey", "gain=5"].map(String::from).into_iter().take(dice.below(4)));
    let others = lines.iter().filter(|line| !line.is_empty()).count() - rows.len() - usize::from(has_header);
    (lines.join(end) + *dice.pick(&["", end]), rows, others)
}

#[test]
fn rows_in_equal_rows_out_in_any_layout() {
    for_seeds(0..400, |dice| {
        let (text, rows, others) = generated(dice);
        let whole = read(&*text).expect(&text);
        assert_eq!((cells(&whole), whole.remarks().n_passed_over), (rows.clone(), others), "{text}");
        let size = BatchSize { rows: 1 + dice.below(30), first_rows: 64, ..BatchSize::default() };
        let mut batches =
            Batches::from_reader(Cursor::new(text.clone()), &ReadOptions::default(), size).unwrap();
        assert_eq!(Vec::from_iter(batches.by_ref().flat_map(|table| cells(&table.unwrap()))), rows, "{text}");
        assert_eq!(batches.remarks(), whole.remarks(), "{text}");
    });
}
