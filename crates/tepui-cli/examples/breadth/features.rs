//! Each feature as a user of the crates would call it. `bench/contenders/features.py` has the same in Python.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Arc;

use tepui::methods::classify::Weighting;
use tepui::methods::peaks::DensityKernel;
use tepui::{
    BubbleHdbscan, Classification, Classifier, Clustering, ConstraintProjection, Data, Dbscan, DensityGraph,
    DensityPeaks, GraphParams, Guidance, Hdbscan, Hissclu, Metric, Model, Monitor, Optics, OutlierDetector,
    Peaks, Size, Smooth, Ssdbscan, Ssdpc, Stream, SweepParams,
};
use tepui_explore::{Explorer, Outcome, Rows, Start};
use tepui_io::{Classes, Matrix, ModelFile, ModelInfo, ReadOptions, Selection, Table};

use crate::Result;

const MIN_SAMPLES: usize = 10;
const MIN_CLUSTER_SIZE: usize = 25;
const N_BUBBLES: usize = 1000;
const BATCH_ROWS: usize = 10_000;

/// The rows of a folder that `bench/suites/breadth.py` wrote.
pub struct Inputs {
    folder: PathBuf,
    table: Arc<Table>,
    columns: Vec<String>,
    values: Vec<f64>,
    new_values: Vec<f64>,
    labels: Vec<i32>,
    groups: Vec<i32>,
}

impl Inputs {
    pub fn read(folder: PathBuf) -> Result<Self> {
        let read = |name: &str| -> Result<_> {
            let table = Table::read(folder.join(name), &ReadOptions::default())?;
            let reserved = vec!["label".into(), "group".into()];
            let features = table.features(&Selection { reserved, ..Selection::default() })?;
            let Matrix::F64(values) = features.matrix else { return Err("the rows must be float64".into()) };
            Ok((table, features.names, values))
        };
        let ((table, columns, values), (.., new_values)) = (read("rows.csv")?, read("new.csv")?);
        let whole = |name| table.numbers(name).map(|column| column.iter().map(|&cell| cell as i32).collect());
        let (labels, groups) = (whole("label")?, whole("group")?);
        Ok(Self { folder, table: table.into(), columns, values, new_values, labels, groups })
    }
}

/// Does whatever is not timed, and returns what is. That gives the sum of its main result.
pub fn prepare<'a>(feature: &'a str, inputs: &'a Inputs) -> Result<Box<dyn Fn() -> Result<f64> + 'a>> {
    if !["predict", "membership", "save"].contains(&feature) {
        return Ok(Box::new(move || from_rows(feature, inputs, &Monitor::default())));
    }
    let (monitor, width) = (Monitor::default(), inputs.columns.len());
    let fitted = hdbscan().fit(&Data::dense(&inputs.values[..], width)?, Guidance::default(), &monitor)?;
    Ok(Box::new(move || match feature {
        "predict" => Ok(sum(fitted.predict(&Data::dense(&inputs.new_values[..], width)?, &monitor)?.labels)),
        "membership" => Ok(sum(fitted.membership(None, &monitor)?)),
        _ => save(fitted.clone(), inputs).map(|()| 0.0),
    }))
}

fn from_rows(feature: &str, inputs: &Inputs, monitor: &Monitor) -> Result<f64> {
    let (width, labels) = (inputs.columns.len(), &inputs.labels[..]);
    let data = &Data::dense(&inputs.values[..], width)?;
    let (unguided, guided, min_samples) = (Guidance::default(), Guidance::labels(labels), MIN_SAMPLES);
    let classify = |classifier: Classifier| classifier.fit(data, labels, monitor).map(classes);
    let graph = |max_min_samples| {
        DensityGraph::fit(data, &GraphParams { max_min_samples, ..GraphParams::default() }, monitor)
    };
    let bubbles = BubbleHdbscan {
        hdbscan: Hdbscan { min_cluster_size: 500.into(), min_samples: Some(50.into()), ..hdbscan() },
        n_bubbles: N_BUBBLES,
        ..BubbleHdbscan::default()
    };

    Ok(match feature {
        "HDBSCAN" => clusters(&hdbscan().fit(data, unguided, monitor)?),
        "guided" => clusters(&hdbscan().fit(data, guided, monitor)?),
        "auto sizes" => {
            let auto = Hdbscan { min_cluster_size: Size::Auto, min_samples: Some(Size::Auto), ..hdbscan() };
            clusters(&auto.fit(data, unguided, monitor)?)
        }
        "DBSCAN" => clusters(&Dbscan { eps: 1.0, min_samples, ..Dbscan::default() }.fit(data, monitor)?),
        "OPTICS" => {
            let cluster_method = Some(tepui::methods::optics::ClusterMethod::Mutual);
            let fitted = Optics { min_samples, cluster_method, ..Optics::default() }.fit(data, monitor)?;
            black_box(fitted.hierarchy().ordering());
            clusters(&fitted)
        }
        "classify, tree-weighted expansion" | "classify, pairwise expansion" => {
            let weighting = if feature.contains("tree") { Weighting::Tree } else { Weighting::Pairwise };
            classify(Classifier { method: "expansion".parse()?, weighting, ..Classifier::default() })?
        }
        _ if feature.starts_with("classify, ") => {
            let method = feature.trim_start_matches("classify, ").to_lowercase().parse()?;
            classify(Classifier { method, ..Classifier::default() })?
        }
        "SSDBSCAN" => groups(Ssdbscan::default().fit(data, labels, monitor)?),
        "HISSCLU" => groups(Hissclu::default().fit(data, labels, monitor)?),
        "peaks, Gaussian" => peaks(DensityPeaks::default().fit(data, unguided, monitor)?),
        "peaks, k-nearest" => {
            let nearest = DensityPeaks { kernel: DensityKernel::Knn, ..DensityPeaks::default() };
            peaks(nearest.fit(data, unguided, monitor)?)
        }
        "SSDPC" => peaks(Ssdpc::default().fit(data, guided, monitor)?.1),
        "projection" => {
            let projection = ConstraintProjection::default().fit(data, guided)?;
            black_box(projection.transform(data, monitor)?).n_columns as f64
        }
        "smoothed HDBSCAN" => {
            clusters(&Hdbscan { smooth: Smooth::Always, ..hdbscan() }.fit(data, unguided, monitor)?)
        }
        "outliers" => sum(OutlierDetector::default().fit(data, monitor)?.scores(data, monitor)?),
        "sweep" => {
            let params = SweepParams { min_samples: (2..=50).collect(), ..SweepParams::default() };
            let mut sweep = graph(50)?.sweep(&params, unguided, monitor)?;
            sum(sweep.settings.swap_remove(sweep.best).labels)
        }
        "suggest" => {
            let graph = DensityGraph::fit(data, &GraphParams::default(), monitor)?;
            sum(graph.suggest(&vec![-1; labels.len()], 10, monitor)?.into_iter().map(|row| row as f64))
        }
        "DBCV" => tepui::metrics::dbcv(data, &inputs.groups, Metric::Euclidean, monitor)?.score,
        "HDBSCAN, then save" => {
            let fitted = hdbscan().fit(data, unguided, monitor)?;
            save(fitted.clone(), inputs)?;
            clusters(&fitted)
        }
        "load" => {
            black_box(ModelFile::load(&inputs.folder.join("model.tepui"), monitor)?).transformers.len() as f64
        }
        "load, then predict" => {
            let file = ModelFile::load(&inputs.folder.join("model.tepui"), monitor)?;
            let fitted = file.clustering().ok_or("the model must be a clustering")?;
            sum(fitted.predict(&Data::dense(&inputs.new_values[..], width)?, monitor)?.labels)
        }
        "bubbles" => clusters(&bubbles.fit(data, unguided, monitor)?),
        "stream" => {
            let (mut stream, mut total) = (Stream::new(&bubbles)?, 0.0);
            for batch in inputs.values.chunks(BATCH_ROWS * width) {
                let batch = &Data::dense(batch, width)?;
                stream.push(batch, None, monitor)?;
                stream.update(monitor)?;
                total += sum(stream.predict(batch, monitor)?.labels);
            }
            total
        }
        "report" => report(graph(tepui_explore::MAX_MIN_SAMPLES)?, inputs, monitor).map(|()| 0.0)?,
        _ => return Err(format!("there is no feature {feature:?}").into()),
    })
}

fn hdbscan() -> Hdbscan {
    Hdbscan {
        min_cluster_size: MIN_CLUSTER_SIZE.into(),
        min_samples: Some(MIN_SAMPLES.into()),
        ..Hdbscan::default()
    }
}

fn sum(values: impl IntoIterator<Item: Into<f64>>) -> f64 {
    values.into_iter().map(Into::into).sum()
}

// These read the results that the command would write.

fn clusters(fitted: &Clustering) -> f64 {
    black_box((fitted.probabilities(), fitted.hierarchy().outlier_scores()));
    sum(fitted.labels())
}

fn classes(fitted: Classification) -> f64 {
    black_box(fitted.confidences());
    sum(fitted.labels())
}

fn groups(fitted: Classification) -> f64 {
    black_box(fitted.groups().map(clusters));
    classes(fitted)
}

fn peaks(fitted: Peaks) -> f64 {
    black_box((fitted.densities(), fitted.deltas()));
    sum(fitted.labels())
}

fn save(fitted: Clustering, inputs: &Inputs) -> Result<()> {
    let info = ModelInfo { estimator: "HDBSCAN".into(), ..ModelInfo::default() };
    let file = ModelFile { transformers: vec![], model: Model::Clustering(fitted), info };
    Ok(file.save(&inputs.folder.join("saved.tepui"))?)
}

fn report(graph: DensityGraph, inputs: &Inputs, monitor: &Monitor) -> Result<()> {
    let rows = Rows {
        title: "rows".into(),
        space: None,
        table: inputs.table.clone(),
        features: inputs.columns.clone(),
        shown: Default::default(),
        subject: Default::default(),
        scorer: None,
        label_format: Default::default(),
        picture: None,
        classes: Classes(None),
        labels: None,
        pairs: Default::default(),
    };
    let start = Start {
        min_samples: MIN_SAMPLES.into(),
        min_cluster_size: MIN_CLUSTER_SIZE.into(),
        ..Start::default()
    };
    let page = Explorer::new(graph, rows, start, None, monitor)?.report(&Outcome::default(), monitor)?;
    Ok(tepui_io::write_atomically(&inputs.folder.join("report.html"), page)?)
}
