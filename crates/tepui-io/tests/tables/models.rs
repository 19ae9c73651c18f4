//! The model file. `tests/models/v1` holds files that every later version must still read.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use serde_json::json;
use tepui::job::{ColumnMoments, Scaling, Transformer};
use tepui::methods::peaks::{Centres, Cutoff, DensityKernel};
use tepui::{
    BubbleHdbscan, Classifier, ConstraintProjection, Constraints, Data, DensityGraph, DensityPeaks,
    GraphParams, GraphSmoothing, Guidance, Model, Monitor, OutlierDetector, Selection, Stream, SweepParams,
};
use tepui_model::{Error, FORMAT_VERSION, ModelFile, ModelInfo};

use crate::{assert_refused, strings};

const VALUES: [f64; 9] = [0.0, 1.0, 2.0, 3.0, 8.0, 13.0, 14.0, 15.0, 16.0];
const CLUSTERS: [i32; 9] = [0, 0, 0, 0, -1, 1, 1, 1, 1];
const CLASSES: [i32; 9] = [0, 0, 0, 0, 0, 1, 1, 1, 1];
const CORE_DISTANCES: [f64; 9] = [2.0, 1.0, 1.0, 2.0, 5.0, 2.0, 1.0, 1.0, 2.0];

fn rows(values: &[f64]) -> Data<'_> {
    Data::dense(values, 1).unwrap()
}

fn info() -> ModelInfo {
    ModelInfo {
        estimator: "HDBSCAN".into(),
        params: [("min_samples".into(), json!(3))].into_iter().collect(),
        columns: Some(strings(&["depth"])),
        classes: Some(vec![json!("shallow"), json!("deep")]),
        scaling: Some(Scaling { centres: vec![0.1 + 0.2], scales: vec![1e-300] }),
        ..ModelInfo::default()
    }
}

/// One of each kind, and then a chain.
pub fn fitted() -> [ModelFile; 11] {
    let (monitor, none) = (&Monitor::default(), Guidance::default());
    let params = GraphParams { max_min_samples: 4, ..GraphParams::default() };
    let graph = DensityGraph::fit(&rows(&VALUES), &params, monitor).unwrap();
    let hierarchy = graph.hierarchy(3, 3, monitor).unwrap();
    let labels = [0, -1, -1, -1, 0, -1, -1, -1, 1];
    let sweep = SweepParams { min_samples: vec![2, 3], min_cluster_size: Some(3), ..SweepParams::default() };
    let data = rows(&VALUES);
    let (kernel, cutoff) = (DensityKernel::Cutoff, Cutoff::Distance(1.5));
    let peaks = DensityPeaks { centres: Centres::Count(2), kernel, cutoff, ..DensityPeaks::default() };
    let pairs = Constraints { must_link: vec![(0, 1)], cannot_link: vec![(5, 6)] };
    let projection =
        ConstraintProjection::default().fit(&data, Guidance { constraints: Some(&pairs), ..none }).unwrap();
    let smooth =
        |data| GraphSmoothing { n_components: 2, ..GraphSmoothing::default() }.fit(data, monitor).unwrap();
    let projected = projection.transform(&data, monitor).unwrap();
    let projected = projected.data(&data).unwrap();
    let smoothing = smooth(&projected);
    let smoothed = smoothing.fitted(monitor).unwrap();
    let last = Classifier::default().fit(&smoothed.data(&data).unwrap(), &CLASSES, monitor).unwrap();
    let mut bubbles = BubbleHdbscan { n_bubbles: 7, half_life: Some(1e6), ..BubbleHdbscan::default() };
    bubbles.hdbscan.min_cluster_size = 3.into();
    let mut stream = Stream::of(&bubbles, bubbles.fit(&data, none, monitor).unwrap()).unwrap();
    stream.push(&rows(&[14.5]), None, monitor).unwrap();
    let mut files = [
        Model::Clustering(hierarchy.clusters(&Selection::default(), none, monitor).unwrap()),
        Model::Classification(graph.classify(&Classifier::default(), &labels, monitor).unwrap()),
        Model::Sweep(graph.sweep(&sweep, none, monitor).unwrap()),
        Model::Hierarchy(hierarchy),
        Model::Graph(graph),
        Model::Peaks(peaks.fit(&data, none, monitor).unwrap()),
        Model::Projection(projection.clone()),
        Model::Smoothing(smooth(&data)),
        Model::Stream(stream),
        Model::Outliers(OutlierDetector::default().fit(&data, monitor).unwrap()),
        Model::Classification(last),
    ]
    .map(|model| ModelFile { transformers: Vec::new(), model, info: info() });
    files[10].transformers = vec![Transformer::Projection(projection), Transformer::Smoothing(smoothing)];
    files
}

fn name_of(file: &ModelFile) -> &'static str {
    if file.transformers.is_empty() { file.model.kind() } else { "chain" }
}

fn assert_right_answers(file: &ModelFile) {
    let (monitor, new) = (&Monitor::default(), rows(&[14.5, 0.5, 1e6]));
    assert_eq!(file.info, info());
    match &file.model {
        Model::Classification(last) if !file.transformers.is_empty() => {
            let [first, second] = &file.transformers[..] else { panic!("the chain has two transformers") };
            let projected = first.transform(&rows(&[16.0, 1.0, 1e6]), monitor).unwrap();
            let smoothed = second.transform(&projected.data(&new).unwrap(), monitor).unwrap();
            assert_eq!(last.predict(&smoothed.data(&new).unwrap(), monitor).unwrap().labels, [1, 0, -1]);
        }
        Model::Peaks(peaks) => {
            assert_eq!(peaks.densities(), [1.0, 2.0, 2.0, 1.0, 0.0, 1.0, 2.0, 2.0, 1.0]);
            let labels = peaks.labels();
            assert_eq!((&labels[..4], &labels[5..]), (&[labels[0]; 4][..], &[1 - labels[0]; 4][..]));
            assert_eq!(peaks.predict(&new, monitor).unwrap(), [labels[8], labels[0], -1]);
        }
        Model::Projection(projection) => {
            let projected = projection.transform(&new, monitor).unwrap().values;
            assert_eq!(Vec::from_iter(projected.into_iter().map(f64::abs)), [14.5, 0.5, 1e6]);
        }
        Model::Smoothing(smoothing) => {
            let fitted = smoothing.fitted(monitor).unwrap();
            assert_eq!(fitted.values.len(), 18);
            assert_eq!(smoothing.transform(&rows(&VALUES), monitor).unwrap(), fitted);
        }
        Model::Grouped(_) => panic!("a model for each group is tested in prepared.rs"),
        Model::Graph(graph) => {
            assert_eq!(graph.hierarchy(3, 3, monitor).unwrap().core_distances(), CORE_DISTANCES);
        }
        Model::Hierarchy(hierarchy) => {
            assert_eq!(hierarchy.core_distances(), CORE_DISTANCES);
            assert_eq!(hierarchy.cut(2.0, false, monitor).unwrap().labels(), CLUSTERS);
        }
        Model::Clustering(clustering) => {
            assert_eq!(clustering.labels(), CLUSTERS);
            assert_eq!(clustering.probabilities(), CLUSTERS.map(|label| f64::from(label >= 0)));
            let predicted = clustering.predict(&new, monitor).unwrap();
            assert_eq!((predicted.labels, predicted.probabilities), (vec![1, 0, -1], vec![1.0, 1.0, 0.0]));
        }
        Model::Classification(classification) => {
            assert_eq!(classification.labels(), CLASSES);
            assert_eq!(classification.predict(&new, monitor).unwrap().labels, [1, 0, -1]);
        }
        Model::Stream(stream) => {
            assert_eq!((stream.n_rows(), stream.params().half_life), (10, Some(1e6)));
            assert_eq!(stream.clustering().unwrap().labels(), [1, 1, 1, 1, -1, 0, 0, 0, 0]);
            let mut resumed = stream.clone();
            resumed.update(monitor).unwrap();
            assert_eq!(resumed.predict(&new, monitor).unwrap().labels, [0, 1, -1]);
        }
        Model::Outliers(outliers) => {
            let flags =
                outliers.scores(&new, monitor).unwrap().into_iter().map(|score| outliers.flags(score));
            assert_eq!(Vec::from_iter(flags), [false, false, true]);
        }
        Model::Sweep(sweep) => {
            assert_eq!((sweep.settings[1].min_samples, &sweep.settings[1].labels[..]), (3, &CLUSTERS[..]));
        }
    }
}

fn kept_file(version: u64, kind: &str) -> PathBuf {
    format!("{}/tests/models/v{version}/{kind}.tepui", env!("CARGO_MANIFEST_DIR")).into()
}

fn read(bytes: &[u8]) -> tepui_io::Result<ModelFile> {
    Ok(ModelFile::from_bytes(bytes, &Monitor::default())?)
}

fn sample_bytes() -> Vec<u8> {
    fitted()[0].to_bytes().unwrap()
}

#[test]
#[ignore = "writes the files of a new format version"]
fn keep_files_of_this_version() {
    for file in fitted() {
        let path = kept_file(FORMAT_VERSION, name_of(&file));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        if !path.exists() {
            file.save(&path).unwrap();
        }
    }
}

#[test]
fn files_of_every_version_give_their_answers() {
    for version in 1..=FORMAT_VERSION {
        let kinds = "graph hierarchy clustering classification sweep peaks projection smoothing stream chain";
        for kind in kinds.split(' ').chain((version >= 2).then_some("outliers")) {
            let file = ModelFile::load(&kept_file(version, kind), &Monitor::default()).unwrap();
            assert_eq!(name_of(&file), kind);
            assert_right_answers(&file);
        }
    }
}

#[test]
fn every_kind_comes_back_byte_for_byte() {
    for file in fitted() {
        let bytes = file.to_bytes().unwrap();
        let loaded = read(&bytes).unwrap();
        assert!(loaded.to_bytes().unwrap() == bytes, "{}", file.model.kind());
        assert_right_answers(&loaded);
    }
}

#[test]
fn a_file_is_plain_safetensors() {
    let bytes = sample_bytes();
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!(tensors.tensor("items.masses").unwrap().shape(), [9]);
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    let bytes = sample_bytes();
    for length in 40..bytes.len() {
        assert_refused(read(&bytes[..length]), &["truncated"]);
    }
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert_refused(read(&changed), &["model file"]);
    }
}

#[test]
fn foreign_newer_and_inconsistent_files_are_named_as_such() {
    let other_tensors =
        safetensors::serialize(Vec::<(&str, safetensors::tensor::TensorView)>::new(), None).unwrap();
    for foreign in [&b""[..], b"x,y\n1,2\n3,4\n5,6\n", &other_tensors] {
        assert_refused(read(foreign), &["not a tepui model"]);
    }
    let (mut newer, key) = (sample_bytes(), br#"format_version\":"#);
    let digit = newer.windows(key.len()).position(|window| window == key).unwrap() + key.len();
    newer[digit] = b'9';
    assert_refused(read(&newer), &["version 9", "upgrade"]);

    let [mut file, ..] = fitted();
    file.info.columns = Some(strings(&["one", "too many"]));
    assert_refused(read(&file.to_bytes().unwrap()), &["damaged", "column names"]);

    let [.., mut chain] = fitted();
    chain.transformers.reverse();
    assert_refused(read(&chain.to_bytes().unwrap()), &["damaged", "transformers do not fit"]);
}

#[test]
fn a_cancelled_save_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, [first, second, ..]) = (folder.path().join("model.tepui"), fitted());
    first.save(&path).unwrap();
    assert!(matches!(second.save_unless(&path, &AtomicBool::new(true)), Err(Error::Cancelled)));
    assert!(std::fs::read(&path).unwrap() == first.to_bytes().unwrap());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn scaling_passes_over_incomplete_rows_and_keeps_its_digits() {
    let mut values = [1e9 + 1.0, 7.0, 1e200, 1e9 + 3.0, 7.0, 3e200, 0.0, f64::NAN, 0.0];
    ColumnMoments::of(&values, 3, None).scaling().apply(&mut values);
    let expected = [-1.0, 0.0, -1.0, 1.0, 0.0, 1.0];
    assert!(
        values.iter().zip(expected).all(|(value, expected)| (value - expected).abs() < 1e-12),
        "{values:?}"
    );
    assert!(values[7].is_nan());
    let repeated = ColumnMoments::of(&[0.0, 0.0, 0.0, 4.0], 1, None).scaling();
    assert_eq!(ColumnMoments::of(&[0.0, 4.0, 9.0], 1, Some(&[3.0, 1.0, 0.0])).scaling(), repeated);
}

#[test]
fn moments_of_batches_merge_into_those_of_the_whole() {
    let values: Vec<f64> =
        (0..300).flat_map(|row| [1e200 * f64::from(row % 17), 5e6 + f64::from(row)]).collect();
    let (whole, mut merged) = (ColumnMoments::of(&values, 2, None), ColumnMoments::default());
    for batch in [&[f64::NAN, 1.0], &values[..14], &[f64::NAN, 1.0], &values[14..]] {
        merged.merge(&ColumnMoments::of(batch, 2, None));
    }
    let pairs = merged.means.iter().zip(&whole.means).chain(merged.deviations.iter().zip(&whole.deviations));
    assert!(pairs.map(|(a, b)| a / b - 1.0).all(|error| error.abs() < 1e-10), "{merged:?} {whole:?}");
    assert_eq!(merged.total, 300.0);
}
