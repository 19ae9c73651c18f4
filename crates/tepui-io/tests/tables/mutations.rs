//! Seeded damage to every kind of file. `TEPUI_SEEDS=0..1000000` runs more than the usual few.

use std::borrow::Cow;
use std::io::Cursor;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use tepui::record::Field;
use tepui::{BubbleHdbscan, Data, Guidance, Model, Monitor, Stream};
use tepui_io::{BatchSize, Batches, ModelFile, Output, Place, ReadOptions, Result, Table};

use crate::batches::whole_account;
use crate::binary::{documents, npy, parquet, workbook};
use crate::{gzip, read};

/// Runs each seed's case, and names the one that fails.
pub fn for_seeds(usual: Range<u64>, case: impl Fn(&mut Dice)) {
    let range = |text: String| text.split_once("..").map(|(a, b)| a.parse().unwrap()..b.parse().unwrap());
    for seed in std::env::var("TEPUI_SEEDS").ok().and_then(range).unwrap_or(usual) {
        // First, since running out of memory or time leaves no later chance.
        eprintln!("seed {seed}");
        case(&mut Dice(seed));
    }
}

pub struct Dice(u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed >> 32) as usize * count) >> 32
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// Overwrites, inserts, repeats or removes a few pieces.
    fn damage(&mut self, content: &[u8], pieces: &[&[u8]]) -> Vec<u8> {
        let mut content = content.to_vec();
        for _ in 0..=self.below(4) {
            let (at, piece) = (self.below(content.len() + 1), self.pick(pieces).to_vec());
            let span = at..content.len().min(at + 1 + self.below(24));
            match self.below(8) {
                0 => drop(content.drain(span)),
                1 => drop(content.splice(at..at, content[span].to_vec())),
                2 | 3 => drop(content.splice(at..at, piece)),
                4 | 5 => content[at..].iter_mut().zip(piece).for_each(|(byte, new)| *byte = new),
                _ => content[span].iter_mut().take(1).for_each(|byte| *byte ^= 1 << self.below(7)),
            }
        }
        content
    }
}

fn places(tables: &[Table]) -> Vec<Place> {
    tables.iter().flat_map(|table| (0..table.row_count()).map(|row| table.place(row))).collect()
}

/// Reads the content every way, and writes it back. Whatever is not refused has the same rows in batches.
fn exercise(content: Vec<u8>, dice: &mut Dice, folder: &std::path::Path) {
    let whole = read(content.clone());
    let size = BatchSize { rows: 1 + dice.below(40), first_rows: 64, ..BatchSize::default() };
    let mut batches =
        Batches::from_reader(Cursor::new(content.clone()), &ReadOptions::default(), size).unwrap();
    let parts: Result<Vec<_>> = batches.by_ref().collect();
    let shown = String::from_utf8_lossy(&content);
    match (whole, parts) {
        (Ok(whole), Ok(parts)) => {
            let name = dice.pick(&["out.csv", "out.npy", "out.parquet"]);
            drop(Output::file(folder.join(name)).unwrap().write(&whole, &[], &AtomicBool::new(false)));
            assert_eq!(whole.remarks().passed_over, batches.remarks().passed_over, "{shown}");
            assert_eq!(places(&[whole]), places(&parts), "{shown}");
            drop(whole_account(&content));
        }
        // A few rows may not show the decimal mark that all of them do.
        (Err(error), Ok(_)) | (Ok(_), Err(error)) => {
            assert!(error.to_string().contains("--decimal") || !shown.starts_with("x"), "{error}: {shown}");
        }
        (Err(first), Err(second)) => assert!(!format!("{first}{second}").contains('\n'), "{first} {second}"),
    }
}

#[test]
fn damaged_text_is_refused_or_read_the_same_in_batches() {
    let rows: String = (0..90).map(|row| format!("{row}.5,-{}e1,\"a{}\"\n", row % 7, row % 3)).collect();
    let clean = format!("x,y,kind\n{rows}");
    let samples = [
        clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n"),
        clean.replace(',', " ").replace('"', ""),
        format!("# note\nTitle\n{clean}South\nx,y,kind\n1,2,b\nTotal,4,\n"),
        format!("@relation r\n@attribute x real\n@attribute y real\n@attribute 'k' {{a}}\n@data\n{rows}"),
        "x\n1\n\"\"\n2\n".to_owned(),
        clean,
    ];
    let pieces = "\"|\"\"|,|;|\t| |\n|\r|\r\n|#|%|'|\\|é|\u{feff}|\0|NA|1e999|1,234|\n,,\n|\nTotal,1,\n|\nx,y,kind\n|\nSouth,,\n";
    let (pieces, folder) =
        (Vec::from_iter(pieces.split('|').map(str::as_bytes)), tempfile::tempdir().unwrap());
    for_seeds(0..300, |dice| {
        let sample = dice.pick(&samples).as_bytes();
        exercise(dice.damage(sample, &pieces), dice, folder.path());
    });
}

#[test]
fn damaged_binary_tables_are_refused_or_read() {
    let batch = documents(&[2.5, 3.5]);
    let mut file = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    let mut stream = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    file.write(&batch).and_then(|()| stream.write(&batch)).unwrap();
    let samples = [
        npy("<f4", "False", "(10, 3)", 0..120),
        npy(">i2", "True", "(20, 3)", 0..120),
        gzip(b"x,y\n1,2\n3,4\n"),
        parquet(&batch),
        file.into_inner().unwrap(),
        stream.into_inner().unwrap(),
        workbook(&["Data"]),
    ];
    let pieces: [&[u8]; 9] =
        [&[0], &[0xff], &[0x80], &[0xff, 0xff, 0xff, 0x7f], &[0xff; 8], &[0; 4], b"9999999999", b"((", b"-"];
    let folder = tempfile::tempdir().unwrap();
    for_seeds(0..1000, |dice| {
        let sample = dice.pick(&samples);
        exercise(dice.damage(sample, &pieces), dice, folder.path());
    });
}

/// Changes one value of an array, or its length.
fn spoil<T: Copy>(values: &mut Cow<[T]>, wild: &[T], dice: &mut Dice) {
    let (values, wild) = (values.to_mut(), *dice.pick(wild));
    let (at, other) = (dice.below(values.len()), dice.below(values.len()));
    match dice.below(6) {
        0 => values.truncate(at),
        1 => values.insert(at, wild),
        _ if values.is_empty() => values.push(wild),
        2 => values[at] = values[other],
        3 => values.swap(at, other),
        _ => values[at] = wild,
    }
}

/// Asks a model all that it can answer.
fn question(model: Model, data: &Data, monitor: &Monitor) -> tepui::Result<()> {
    let file = ModelFile { transformers: Vec::new(), model, info: Default::default() };
    drop(file.to_bytes());
    if let Some(clustering) = file.clustering() {
        drop((clustering.labels(), clustering.probabilities(), clustering.exemplars()));
        drop((clustering.predict(data, monitor), clustering.membership(Some(data), monitor)));
    }
    if let Some(hierarchy) = file.graph().and_then(|graph| graph.hierarchy(2, 3, monitor).ok()) {
        drop((hierarchy.linkage(), hierarchy.ordering(), hierarchy.outlier_scores()));
    }
    match file.model {
        Model::Hierarchy(own) => drop((own.outlier_scores(), own.cut(1.0, true, monitor)?)),
        Model::Classification(own) => drop((own.labels(), own.predict(data, monitor)?)),
        Model::Peaks(own) => drop((own.labels(), own.deltas(), own.centres(), own.predict(data, monitor)?)),
        Model::Projection(own) => drop(own.transform(data, monitor)?),
        Model::Grouped(own) => {
            own.0.iter().flatten().try_for_each(|one| question(one.clone(), data, monitor))?
        }
        Model::Smoothing(own) => drop((own.fitted(monitor)?, own.transform(data, monitor)?)),
        Model::Outliers(own) => drop((own.scores(data, monitor)?, own.reasons(data, &[0], monitor)?)),
        Model::Sweep(own) => drop(own.rand_indices(monitor)?),
        Model::Stream(mut own) => {
            drop(own.predict(data, monitor));
            own.push(data, None, monitor).and_then(|()| own.update(monitor))?;
        }
        _ => {}
    }
    Ok(())
}

/// The checksum stops chance damage, so this changes what lies behind it.
#[test]
fn a_model_with_wrong_values_is_refused_or_harmless() {
    let values = Vec::from_iter((0..60).map(|row| f64::from(row % 3 * 10) + f64::from(row) / 30.0));
    let (data, monitor) = (&Data::dense(&values[..], 1).unwrap(), &Monitor::default());
    let params = BubbleHdbscan { n_bubbles: 12, half_life: Some(100.0), ..BubbleHdbscan::default() };
    let labels = Vec::from_iter((0..60).map(|row| if row < 3 { row } else { -1 }));
    let bubbles = params.fit(data, Guidance::labels(&labels), monitor).unwrap();
    let mut stream = Stream::of(&params, bubbles.clone()).unwrap();
    stream.push(data, Some(&labels), monitor).and_then(|()| stream.update(monitor)).unwrap();
    let mut models = Vec::from(crate::models::fitted().map(|file| file.model));
    models.extend([Model::Clustering(bubbles), Model::Stream(stream.clone()), Model::Stream(stream)]);
    models.push(Model::Grouped(tepui::Grouped(
        [Some(models[0].clone()), None, Some(models[0].clone())].into(),
    )));

    for_seeds(0..2000, |dice| {
        let mut record = dice.pick(&models).to_record();
        for _ in 0..=dice.below(2) {
            let at = dice.below(record.0.len());
            let (name, field) = record.0.iter_mut().nth(at).unwrap();
            eprintln!("  {name}");
            match field {
                Field::F32(own) => spoil(own, &[f32::NAN, f32::INFINITY, -1.0, 0.0, 1e38], dice),
                Field::F64(own) => spoil(own, &[f64::NAN, f64::INFINITY, -1.0, 0.0, 1e-300, 1e300], dice),
                Field::I32(own) => spoil(own, &[i32::MIN, -2, -1, 0, 1, 9, i32::MAX], dice),
                Field::U32(own) => spoil(own, &[0, 1, 2, 8, 9, 12, 1 << 31, u32::MAX], dice),
                Field::U64(own) => spoil(own, &[0, 1, 2, 9, 1 << 31, 1 << 62, u64::MAX], dice),
                Field::Text(own) => {
                    *own = dice.pick(&["", "cosine", "haversine", "precomputed", "graph"]).to_string()
                }
            }
        }
        if let Err(error) =
            Model::from_record(record, monitor).and_then(|model| question(model, data, monitor))
        {
            assert!(!error.to_string().contains('\n'), "{error}");
        }
    });
}

#[test]
fn a_classifier_with_too_few_labels_is_refused() {
    let is_classifier = |file: &ModelFile| matches!(file.model, Model::Classification(_));
    let mut file = crate::models::fitted().into_iter().find(is_classifier).unwrap();
    file.info.classes = Some(vec!["shallow".into()]);
    let loaded = ModelFile::from_bytes(&file.to_bytes().unwrap(), &Monitor::default());
    crate::assert_refused(loaded.map_err(Into::into), &["classes without a label"]);
}
