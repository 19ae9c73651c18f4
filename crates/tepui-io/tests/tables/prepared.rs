//! Categories, dates and points from a table, and what a job fits to them.

use serde_json::{Value, json};
use tepui::job::{Estimator, Features, Job, Kind, Preparation, Preparing};
use tepui::{Data, Guidance, Hdbscan, Model, Monitor};
use tepui_io::{
    BatchSize, Batches, Choice, GroupNames, Matrix, Mixing, ModelFile, ModelInfo, ReadOptions, Result,
    Selection, Survey, Table, format_date,
};

use crate::mutations::for_seeds;
use crate::{assert_refused, features_of, read, shown, skipped, strings};

fn mixed(table: &Table) -> Result<(Choice, Vec<f64>)> {
    let mut survey = Survey::new(table, &Selection::default())?;
    survey.mix(table, &Mixing { all: true, ..Mixing::default() })?;
    let choice = survey.choice()?;
    let Matrix::F64(values) = table.matrix(&choice)? else { panic!("text is read in double precision") };
    Ok((choice, values))
}

/// 60 rows of two kinds, with a number, two categories and a few holes.
fn customers() -> Table {
    let line = |row: usize| {
        let (plan, channel) = if row < 30 { ("basic", "app") } else { ("Plus", "shop") };
        let age =
            if row % 17 == 3 { String::new() } else { format!("{}.5", 20 + row / 30 * 30 + row * 7 % 10) };
        format!("{age},{plan},{channel}\n")
    };
    read(format!("age,plan,channel\n{}", String::from_iter((0..60).map(line)))).unwrap()
}

#[test]
fn categories_ignore_case_and_keep_none_as_a_word() {
    let table =
        read("x,plan,name\n0.5,None,ann\n1.5,plus,bob\n2.5,Plus,cy\n3.5,NA,di\n4.5,None,ed\n5.5,plus,flo\n")
            .unwrap();
    let (choice, values) = mixed(&table).unwrap();
    assert_eq!(choice.kinds, [Kind::Number, Kind::Category(strings(&["None", "Plus"]))]);
    assert_eq!(
        format!("{:?}", Vec::from_iter(values.iter().skip(1).step_by(2))),
        "[0.0, 1.0, 1.0, NaN, 0.0, 1.0]"
    );
    assert_eq!(choice.skipped[0].to_string(), "name (text)");
}

#[test]
fn dates_are_read_in_their_usual_spellings() {
    let seconds = |cell: &str| {
        let table = read(format!("x,when\n0.5,\"{cell}\"\n")).unwrap();
        let mut choice = Survey::named(&table, &strings(&["x"]))?.choice()?;
        choice.add_time(&table, &strings(&["when"]), false, None)?;
        let Matrix::F64(values) = table.matrix(&choice)? else { panic!("dates need double precision") };
        Ok::<_, tepui_io::Error>(values[1])
    };
    for day in
        ["2024-01-31", "2024/1/31", "20240131", "31.01.24", "1/31/2024", "31-Jan-24", "January 31st, 2024"]
    {
        assert_eq!(seconds(day).unwrap(), 1_706_659_200.0, "{day}");
    }
    for time in ["1969-12-31T23:59:59.5Z", "Thu, 1 Jan 1970 00:59:59.5 +0100", "31/12/69 11:59:59.5 PM"] {
        assert_eq!(seconds(time).unwrap(), -0.5, "{time}");
    }
    assert_eq!(format_date(-0.5, true), "1969-12-31T23:59:59Z");
    for wrong in
        ["2023-02-29", "31/13/2024", "2024-01-31 25:00", "2024-01-31 10:00 EST", "soon", "1:2:3:4", "é:é"]
    {
        assert_refused(seconds(wrong), &["line 2", "is not a date"]);
    }
    assert_refused(seconds("01/02/2024"), &["--day-first or --month-first"]);
}

#[test]
fn spaces_after_commas_do_not_part_dates_and_places() {
    let table = read("day, latitude, size\n2011-02-28, -59.233, 5.6\n2011-03-01, -29.474, 5.5\n").unwrap();
    assert_eq!(table.names(), ["day", "latitude", "size"]);
}

#[test]
fn a_mostly_empty_column_is_skipped_in_batches_too() {
    let line = |row: usize| {
        format!("{row}.5,{},{}\n", if row < 290 { "1.5" } else { "" }, if row < 300 { "2.5" } else { "" })
    };
    let text = format!("x,few,half\n{}", String::from_iter((0..600).map(line)));
    assert_eq!(skipped(&features_of(text.clone()).unwrap()), ["few (mostly empty)"]);

    let text = format!(
        "x,few\n{}",
        String::from_iter((0..600).map(|row| format!("{row}.5,{}\n", if row % 5 < 2 { "1.5" } else { "" })))
    );
    let size = BatchSize { rows: 100, ..BatchSize::default() };
    let mut batches =
        Batches::from_reader(std::io::Cursor::new(text), &ReadOptions::default(), size).unwrap();
    let mut survey = Survey::new(&batches.next().unwrap().unwrap(), &Selection::default()).unwrap();
    assert!(!survey.is_settled());
    batches.for_each(|batch| survey.add(&batch.unwrap()).unwrap());
    assert_eq!(survey.choice().unwrap().columns, ["x"]);
}

#[test]
fn geojson_gives_its_properties_and_its_points() {
    let feature = |properties: Value, geometry: Value| json!({"type": "Feature", "properties": properties, "geometry": geometry});
    let point = |coordinates: Value| json!({"type": "Point", "coordinates": coordinates});
    let features = [
        feature(json!({"depth": 3}), point(json!([4.9, 52.4]))),
        feature(json!({"depth": 1.5, "name": "[x]"}), point(json!([-179.5, -17, 8]))),
        feature(Value::Null, Value::Null),
    ];
    let collection = json!({"bbox": [0, 0, 1, 1], "features": features, "type": "FeatureCollection"});
    let lines = |start: &str| String::from_iter(features.iter().map(|own| format!("{start}{own}\n")));
    for text in [collection.to_string(), format!("\u{feff}{collection:#}"), lines(""), lines("\u{1e}")] {
        let table = read(text).unwrap();
        assert_eq!(table.point_column().unwrap(), Some(("geometry".into(), true)));
        let found = table.features_named(&strings(&["geometry", "depth"])).unwrap();
        assert_eq!(shown(&found.matrix), "F64([52.4, 4.9, 3.0, -17.0, -179.5, 1.5, NaN, NaN, NaN])");
    }
    let padding = " ".repeat(tepui_io::MAX_LINE_BYTES);
    assert_eq!(read(format!("{collection}{padding}")).unwrap().row_count(), 3);
    assert_refused(read(&collection.to_string()[..150]), &["GeoJSON"]);
    assert_refused(read(r#"{"type": "FeatureCollection", "features": []}"#), &["no rows"]);
}

#[test]
fn a_preparation_with_wrong_values_is_refused_or_harmless() {
    let ((choice, values), monitor) = (mixed(&customers()).unwrap(), &Monitor::default());
    let data = Data::dense(&values[..], 3).unwrap();
    let job = Job {
        preparing: Preparing { fill: true, ..Preparing::default() },
        ..Job::new(Estimator::Hdbscan(Hdbscan::default()))
    };
    let prepared =
        job.prepare(&data, Features { kinds: &choice.kinds, ..Features::default() }, monitor).unwrap();
    let rows = prepared.rows.unwrap();
    assert!(rows.values.iter().all(|value| value.is_finite()));
    assert_eq!(prepared.preparation.apply(&data, None, monitor).unwrap().as_ref(), Some(&rows));

    let saved = serde_json::to_value(&prepared.preparation).unwrap();
    for_seeds(0..1000, |dice| {
        let mut damaged = saved.clone();
        let mut part = &mut damaged;
        while dice.below(8) > 0
            && part.as_array().map(Vec::len).or(part.as_object().map(|own| own.len())).unwrap_or(0) > 0
        {
            part = match part {
                Value::Array(items) => {
                    let at = dice.below(items.len());
                    &mut items[at]
                }
                Value::Object(fields) => {
                    let at = dice.below(fields.len());
                    fields.values_mut().nth(at).unwrap()
                }
                _ => unreachable!("only arrays and objects have parts"),
            };
        }
        match part {
            Value::Array(items) => drop(items.pop()),
            _ => {
                *part = dice.pick(&[json!(0), json!(7), json!(u64::MAX), json!(-1e308), Value::Null]).clone()
            }
        }
        if let Some(own) =
            serde_json::from_value::<Preparation>(damaged).ok().filter(|own| own.is_sound(rows.n_columns))
        {
            _ = own.apply(&data, None, monitor);
        }
    });
}

#[test]
fn a_model_for_each_group_is_saved_whole() {
    let (table, monitor) = (customers(), &Monitor::default());
    let (ages, (names, grouping)) = (table.numbers("age").unwrap(), table.groups("plan").unwrap());
    let (data, estimator) = (Data::dense(&ages[..], 1).unwrap(), Estimator::Hdbscan(Hdbscan::default()));
    let grouped = estimator.fit_groups(&data, &grouping, Guidance::default(), monitor).unwrap();
    assert_eq!(Vec::from_iter(grouped.graphs().map(|graph| graph.n_rows())), [30, 30]);

    let info =
        ModelInfo { by: Some(GroupNames { column: "plan".into(), names }), ..ModelInfo::of(&estimator) };
    let mut file = ModelFile { transformers: Vec::new(), model: Model::Grouped(grouped), info };
    let bytes = file.to_bytes().unwrap();
    let loaded = ModelFile::from_bytes(&bytes, monitor).unwrap();
    assert_eq!((loaded.to_bytes().unwrap(), loaded.job().unwrap().columns.by), (bytes, Some("plan".into())));
    file.info.by.iter_mut().for_each(|by| by.names.push("more".into()));
    assert_refused(
        ModelFile::from_bytes(&file.to_bytes().unwrap(), monitor).map_err(Into::into),
        &["damaged"],
    );
}
