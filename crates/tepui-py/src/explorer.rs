//! The explorer and its server.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use tepui::job::Estimator;
use tepui::{Data, DensityGraph, GraphParams, Hdbscan, Metric, Monitor, OutlierDetector, Size};
use tepui_describe::Subject;
use tepui_explore::{Error, Framing, Outcome, Picture, Recipe, Rows, Scorer, Server, Start};
use tepui_io::{Classes, LabelFormat, NewColumn, Unknown};

use crate::arrays::Vector;
use crate::clustering::Clustering;
use crate::graph::Graph;
use crate::input::{Known, Table};
use crate::params::Params;
use crate::runner::Runner;

type Numbers<'py> = PyReadonlyArray1<'py, f64>;
type Pairs = Vec<(usize, usize)>;

/// A `tepui._explorer.Shown`.
#[derive(FromPyObject)]
pub struct Shown<'py> {
    title: String,
    columns: Vec<(String, Column<'py>)>,
    features: Vec<String>,
    text: Option<String>,
    coordinates: Option<[(String, Numbers<'py>); 2]>,
    classes: Vec<String>,
    unknown: Option<String>,
}

#[derive(FromPyObject)]
pub enum Column<'py> {
    Floats(Numbers<'py>),
    Integers(PyReadonlyArray1<'py, i64>),
    Texts(Vec<Option<String>>),
}

/// What the exported code must repeat of the call that opened the explorer.
#[derive(Clone, Copy)]
struct Call {
    is_weighted: bool,
    marks_unknown: bool,
}

#[pyclass(frozen, module = "tepui._native")]
pub struct Explorer {
    explorer: Arc<tepui_explore::Explorer>,
    graph: DensityGraph,
    call: Call,
    server: Mutex<Option<Server>>,
}

#[pymethods]
impl Explorer {
    #[new]
    fn new(
        runner: Runner,
        params: Params,
        table: Table,
        known: Known,
        shown: Shown,
        label_file: Option<PathBuf>,
    ) -> PyResult<Self> {
        let size = |name| params.get(name).map(|size| size.unwrap_or(Size::Auto));
        let data = table.data()?;
        let hdbscan = Hdbscan { min_samples: Some(size("min_samples")?), ..params.read()? };
        let (start, metric) = (Start::of(&hdbscan.suited_to(&data, false)), hdbscan.metric);
        let max_min_samples =
            params.get::<Option<usize>>("max_min_samples")?.flatten().unwrap_or(start.max_min_samples());
        let marks_unknown = shown.unknown.is_some();
        let mut rows = shown.rows(data.n_rows(), metric, known.guidance()?)?;
        let (graph, explorer) = run(&runner, |monitor| {
            rows.scorer = scorer(&data, metric, monitor)?;
            let graph = DensityGraph::fit(
                &data,
                &GraphParams { metric, max_min_samples, neighbors: start.neighbors, ..Default::default() },
                monitor,
            )?;
            Ok((graph.clone(), tepui_explore::Explorer::new(graph, rows, start, label_file, monitor)?))
        })?;
        let is_weighted = params.get("is_weighted")? == Some(true);
        let call = Call { is_weighted, marks_unknown };
        Ok(Self { explorer: explorer.into(), graph, call, server: Mutex::default() })
    }

    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.graph.clone())
    }

    /// Returns the page's address, and whether a browser was started.
    fn serve(&self, runner: Runner, port: u16, browse: bool, is_framed: bool) -> PyResult<(String, bool)> {
        runner.run(|monitor| self.explorer.prepare_slider(monitor))?;
        let call = self.call;
        let reproducer = Box::new(move |recipe: &_| code(recipe, call));
        let framing = if is_framed { Framing::Local } else { Framing::Never };
        let server = Server::start(self.explorer.clone(), reproducer, port, runner.threads()?, framing)
            .map_err(exception)?;
        let served = (server.url().to_owned(), browse && server.open_browser().is_ok());
        *self.server.lock().unwrap_or_else(PoisonError::into_inner) = Some(server);
        Ok(served)
    }

    fn close(&self, py: Python) {
        py.detach(|| drop(self.server.lock().unwrap_or_else(PoisonError::into_inner).take()));
    }

    fn report(&self, runner: Runner, path: PathBuf) -> PyResult<()> {
        run(&runner, |monitor| {
            let page = self.explorer.report(&Outcome::default(), monitor)?;
            Ok(tepui_io::write_atomically(&path, page)?)
        })
    }

    /// The clusters, and the labels of their classes as JSON.
    fn clusters(&self, runner: Runner) -> PyResult<(Clustering, String)> {
        let (clustering, known) = run(&runner, |monitor| self.explorer.current(monitor))?;
        Ok((Clustering(clustering), json(&known.classes)))
    }

    /// Each row's class, and the labels of the classes as JSON.
    fn labels<'py>(&self, runner: Runner<'py>) -> PyResult<(Vector<'py, i32>, String)> {
        let known = self.explorer.known();
        Ok((runner.vector(|| known.labels.clone())?, json(&known.classes)))
    }

    fn selection<'py>(&self, runner: Runner<'py>) -> PyResult<Vector<'py, i64>> {
        runner.vector(|| self.explorer.selected_rows().into_iter().map(|row| row as i64).collect())
    }

    fn pairs(&self) -> (Pairs, Pairs) {
        let pairs = self.explorer.known().pairs.clone();
        (pairs.must_link, pairs.cannot_link)
    }
}

impl Column<'_> {
    pub fn named(self, name: String) -> PyResult<NewColumn> {
        Ok(match self {
            Self::Floats(values) => NewColumn::floats(name, values.to_vec()?),
            Self::Integers(values) => NewColumn::integers(name, values.to_vec()?),
            Self::Texts(values) => NewColumn::texts(name, values),
        })
    }
}

impl Shown<'_> {
    fn rows(self, n_rows: usize, metric: Metric, guidance: tepui::Guidance) -> PyResult<Rows> {
        let columns = self
            .columns
            .into_iter()
            .map(|(name, values)| values.named(name))
            .collect::<PyResult<Vec<_>>>()?;
        let table = tepui_io::Table::of_columns(&columns, n_rows).map_err(|error| exception(error.into()))?;
        let picture = match &self.coordinates {
            Some([x, y]) => Some(Picture::of_columns((&x.0, x.1.as_slice()?), (&y.0, y.1.as_slice()?))),
            None => Picture::of_features(&table, &self.features, metric)
                .map_err(|error| exception(error.into()))?,
        };
        let places = match &self.features[..] {
            [north, east] if metric == Metric::Haversine => {
                let degrees = |name| table.numbers(name).map_err(|error| exception(error.into()));
                let places = degrees(north)?.into_iter().zip(degrees(east)?);
                Some(places.map(|(north, east)| [north.to_degrees(), east.to_degrees()]).collect())
            }
            _ => None,
        };
        let columns = Vec::from_iter(0..table.names().len());
        Ok(Rows {
            subject: Subject { columns, text: self.text, places, ..Subject::default() },
            scorer: None,
            title: self.title,
            space: None,
            table: table.into(),
            features: self.features,
            shown: Default::default(),
            picture,
            classes: Classes(Some(self.classes.into_iter().map(Into::into).collect())),
            labels: guidance.labels.map(<[i32]>::to_vec),
            pairs: guidance.constraints.cloned().unwrap_or_default(),
            label_format: LabelFormat {
                unknown: Unknown::new(self.unknown.as_deref()),
                ..Default::default()
            },
        })
    }
}

/// The scores of `tepui.outlier_scores`. They are taken now, since the caller's array is not kept.
fn scorer(data: &Data, metric: Metric, monitor: &Monitor) -> tepui::Result<Option<Scorer>> {
    let usual = OutlierDetector::default();
    let detector = if metric == Metric::default() { usual } else { OutlierDetector { metric, ..usual } };
    match detector.fit(data, monitor).and_then(|fitted| fitted.scores(data, monitor)) {
        Ok(scores) => Ok(Some(Box::new(move |_| Ok(scores.clone())))),
        // A sparse graph of distances has none. Any other fault of the rows is reported by their fit.
        Err(tepui::Error::Data(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The call that gives the results that the page exports. Its estimator has the layers in any case.
fn code(Recipe { estimator, known, .. }: &Recipe, call: Call) -> String {
    let changed = estimator.params().changed_from(&estimator.with_defaults().params());
    let mut params = Vec::from_iter(changed.iter().map(|(name, value)| format!("{name}={value}")));
    let takes_pairs = matches!(estimator, Estimator::GuidedHdbscan(_));
    let takes_labels = takes_pairs || matches!(estimator, Estimator::Classifier(_));
    if takes_labels && call.marks_unknown {
        params.push("unknown=explorer.unknown".to_owned());
    }
    let arguments = [
        (true, "X"),
        (takes_labels && !known.classes.is_empty(), "explorer.y"),
        (
            takes_pairs && !known.pairs.is_empty(),
            "must_link=explorer.must_link, cannot_link=explorer.cannot_link",
        ),
        (call.is_weighted, "sample_weight=sample_weight"),
    ];
    let arguments =
        Vec::from_iter(arguments.into_iter().filter_map(|(applies, text)| applies.then_some(text)));
    format!("tepui.{}({}).fit({})", estimator.name(), params.join(", "), arguments.join(", "))
}

fn json(classes: &Classes) -> String {
    serde_json::Value::from(classes.0.clone().unwrap_or_default()).to_string()
}

fn run<T: Send>(
    runner: &Runner,
    work: impl FnOnce(&Monitor) -> tepui_explore::Result<T> + Send,
) -> PyResult<T> {
    runner.run(|monitor| Error::apart(work(monitor)))?.map_err(exception)
}

fn exception(error: Error) -> PyErr {
    match error {
        Error::Listen { .. } | Error::Table(tepui_io::Error::Write { .. }) => {
            PyOSError::new_err(error.to_string())
        }
        _ => PyValueError::new_err(error.to_string()),
    }
}
