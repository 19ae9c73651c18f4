//! The explorer and its server.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use tepui::methods::peaks::Centres;
use tepui::select::SelectionMethod;
use tepui::{DensityGraph, GraphParams, Metric, Monitor};
use tepui_explore::{Error, Outcome, Picture, Recipe, Rows, Server, Start};
use tepui_io::{Classes, NewColumn};

use crate::arrays::Vector;
use crate::clustering::Clustering;
use crate::graph::Graph;
use crate::input::{Known, Table};
use crate::job::Job;
use crate::params::{Params, read};

type Numbers<'py> = PyReadonlyArray1<'py, f64>;
type Pairs = Vec<(usize, usize)>;

/// A `tepui._explorer.Shown`.
#[derive(FromPyObject)]
pub struct Shown<'py> {
    title: String,
    columns: Vec<(String, Column<'py>)>,
    features: Vec<String>,
    coordinates: Option<[(String, Numbers<'py>); 2]>,
    classes: Vec<String>,
}

#[derive(FromPyObject)]
enum Column<'py> {
    Floats(Numbers<'py>),
    Integers(PyReadonlyArray1<'py, i64>),
    Texts(Vec<Option<String>>),
}

#[pyclass(frozen, module = "tepui._native")]
pub struct Explorer {
    explorer: Arc<tepui_explore::Explorer>,
    graph: DensityGraph,
    /// The end of each call in the exported code: the metric, and the weights.
    call: (String, &'static str),
    server: Mutex<Option<Server>>,
}

#[pymethods]
impl Explorer {
    #[new]
    fn new(
        job: Job,
        params: Params,
        table: Table,
        known: Known,
        shown: Shown,
        label_file: Option<PathBuf>,
    ) -> PyResult<Self> {
        let (start, metric) = (read!(params, Start { min_samples, min_cluster_size }), params.metric()?);
        let max_min_samples =
            params.get::<Option<usize>>("max_min_samples")?.flatten().unwrap_or(start.max_min_samples());
        let data = table.data()?;
        let rows = shown.rows(data.n_rows(), metric, known.guidance()?)?;
        let (graph, explorer) = run(&job, |monitor| {
            let graph = DensityGraph::fit(
                &data,
                &GraphParams { metric, max_min_samples, ..Default::default() },
                monitor,
            )?;
            Ok((graph.clone(), tepui_explore::Explorer::new(graph, rows, start, label_file, monitor)?))
        })?;
        let power = if let Metric::Minkowski(p) = metric {
            format!(", metric_params={{\"p\": {p:?}}}")
        } else {
            String::new()
        };
        let is_weighted = params.get("is_weighted")? == Some(true);
        let call = (
            format!("metric={:?}{power}", metric.name()),
            if is_weighted { ", sample_weight=sample_weight" } else { "" },
        );
        Ok(Self { explorer: explorer.into(), graph, call, server: Mutex::default() })
    }

    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.graph.clone())
    }

    /// Returns the page's address, and whether a browser was started.
    fn serve(&self, job: Job, port: u16, browse: bool) -> PyResult<(String, bool)> {
        job.run(|monitor| self.explorer.prepare_slider(monitor))?;
        let call = self.call.clone();
        let reproducer = Box::new(move |recipe: &_, known: &_| code(recipe, known, &call));
        let server =
            Server::start(self.explorer.clone(), reproducer, port, job.threads()?).map_err(exception)?;
        let served = (server.url().to_owned(), browse && server.open_browser().is_ok());
        *self.server.lock().unwrap_or_else(PoisonError::into_inner) = Some(server);
        Ok(served)
    }

    fn close(&self, py: Python) {
        py.detach(|| drop(self.server.lock().unwrap_or_else(PoisonError::into_inner).take()));
    }

    fn report(&self, job: Job, path: PathBuf) -> PyResult<()> {
        run(&job, |monitor| {
            let page = self.explorer.report(&Outcome::default(), monitor)?;
            Ok(tepui_explore::Explorer::save_report(&page, &path)?)
        })
    }

    /// The clusters, and the labels of their classes as JSON.
    fn clusters(&self, job: Job) -> PyResult<(Clustering, String)> {
        let (clustering, known) = run(&job, |monitor| self.explorer.current(monitor))?;
        Ok((Clustering(clustering), json(&known.classes)))
    }

    /// Each row's class, and the labels of the classes as JSON.
    fn labels<'py>(&self, job: Job<'py>) -> PyResult<(Vector<'py, i32>, String)> {
        let known = self.explorer.known();
        Ok((job.vector(|| known.labels.clone())?, json(&known.classes)))
    }

    fn pairs(&self) -> (Pairs, Pairs) {
        let pairs = self.explorer.known().pairs.clone();
        (pairs.must_link, pairs.cannot_link)
    }
}

impl Shown<'_> {
    fn rows(self, n_rows: usize, metric: Metric, guidance: tepui::Guidance) -> PyResult<Rows> {
        let column = |(name, values)| {
            Ok(match values {
                Column::Floats(values) => NewColumn::floats(name, values.to_vec()?),
                Column::Integers(values) => NewColumn::integers(name, values.to_vec()?),
                Column::Texts(values) => NewColumn::texts(name, values),
            })
        };
        let columns = self.columns.into_iter().map(column).collect::<PyResult<Vec<_>>>()?;
        let table = tepui_io::Table::of_columns(&columns, n_rows).map_err(|error| exception(error.into()))?;
        let picture = match &self.coordinates {
            Some([x, y]) => Some(Picture::of_columns((&x.0, x.1.as_slice()?), (&y.0, y.1.as_slice()?))),
            None => Picture::of_features(&table, &self.features, metric)
                .map_err(|error| exception(error.into()))?,
        };
        Ok(Rows {
            title: self.title,
            space: None,
            table: table.into(),
            features: self.features,
            picture,
            classes: Classes(Some(self.classes.into_iter().map(Into::into).collect())),
            labels: guidance.labels.map(<[i32]>::to_vec),
            pairs: guidance.constraints.cloned().unwrap_or_default(),
        })
    }
}

/// The call that gives the results that the page exports.
fn code(recipe: &Recipe, known: &tepui_explore::Known, (metric, weights): &(String, &str)) -> String {
    let when = |holds: bool, text: &'static str| if holds { text } else { "" };
    let labels = when(!known.classes.is_empty(), ", explorer.y");
    let (estimator, params, guidance) = match *recipe {
        Recipe::Clusters { min_samples, min_cluster_size, selection } => {
            let pairs = when(
                !known.pairs.is_empty(),
                ", must_link=explorer.must_link, cannot_link=explorer.cannot_link",
            );
            let leaves =
                when(selection.method == SelectionMethod::Leaf, "cluster_selection_method=\"leaf\", ");
            let assign = when(selection.assign_noise, "assign_noise=True, ");
            let params =
                format!("min_samples={min_samples}, min_cluster_size={min_cluster_size}, {leaves}{assign}");
            let guidance = format!("{labels}{pairs}");
            (if guidance.is_empty() { "HDBSCAN" } else { "GuidedHDBSCAN" }, params, guidance)
        }
        Recipe::Peaks(peaks) => {
            let mut params = format!("kernel={:?}, min_samples={}, ", peaks.kernel.name(), peaks.min_samples);
            if let Centres::Thresholds { density, delta } = peaks.centres {
                params += &format!("min_density={density:?}, min_delta={delta:?}, ");
            }
            ("DensityPeaks", params + when(peaks.halo, "halo=True, "), String::new())
        }
        Recipe::Classes => ("DensityClassifier", String::new(), labels.to_owned()),
    };
    format!("tepui.{estimator}({params}{metric}).fit(X{guidance}{weights})")
}

fn json(classes: &Classes) -> String {
    serde_json::Value::from(classes.0.clone().unwrap_or_default()).to_string()
}

fn run<T: Send>(job: &Job, work: impl FnOnce(&Monitor) -> tepui_explore::Result<T> + Send) -> PyResult<T> {
    job.run(|monitor| Error::apart(work(monitor)))?.map_err(exception)
}

fn exception(error: Error) -> PyErr {
    match error {
        Error::Listen { .. } | Error::Table(tepui_io::Error::Write { .. }) => {
            PyOSError::new_err(error.to_string())
        }
        _ => PyValueError::new_err(error.to_string()),
    }
}
