//! Saving a stream, with all that it needs to go on as if it had never stopped.

use super::estimator::BubbleHdbscan;
use super::numbering::History;
use super::source::BubbleSource;
use super::stream::Stream;
use super::summary::{RowBuffer, Summary, is_mass};
use crate::clustering::{Clustering, Numbering};
use crate::graph::DensityGraph;
use crate::hierarchy::Hierarchy;
use crate::methods::hdbscan::Size;
use crate::params::{Params, Value};
use crate::record::{Record, damaged};
use crate::{Monitor, Result};

const PARAMETERS: &str = "parameters.";

impl Stream {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        self.clustering.iter().for_each(|clustering| clustering.save(record));
        self.summary.save(record, "stream");
        record.put("stream.means", &self.summary.means);
        record.put("waiting.values", &self.waiting.values);
        record.put("waiting.weights", &self.waiting.weights);
        record.put("waiting.classes", &self.waiting.classes);
        record.put("numbers", &self.history.current.numbers);
        record.put_all("numbers.next", [self.history.current.next]);
        record.put("numbers.lapsed", &self.history.lapsed);
        record.put("numbers.places", &self.history.places);
        // A record cannot hold Minkowski's power, and the summary has the same metric by its usual name.
        let mut params = self.params;
        params.hdbscan.metric = self.summary.form.metric;
        Params::of(&params).save(record, PARAMETERS);
    }

    pub(crate) fn load(record: &mut Record, monitor: &Monitor) -> Result<Self> {
        let mut clustering = None;
        if record.has("labels") {
            let graph = DensityGraph::load::<BubbleSource>(record, monitor)?;
            let hierarchy = Hierarchy::load(record, &graph, monitor)?;
            clustering = Some(Clustering::load(record, hierarchy)?);
        }
        let summary = Summary::load(record, "stream", None)?;
        let form = summary.form;
        let fits = |clustering: &Clustering| {
            clustering
                .hierarchy
                .graph
                .summary()
                .is_some_and(|own| (own.form.dim, own.form.metric) == (form.dim, form.metric))
        };
        if !clustering.as_ref().is_none_or(fits) {
            return Err(damaged("stream.shape"));
        }
        let weights = record.take("waiting.weights", |weights: &[f64]| weights.iter().all(is_mass))?;
        let classes = record.take_each("waiting.classes", weights.len(), |&class: &i32| class >= -1)?;
        let waiting =
            RowBuffer { values: form.take_rows(record, "waiting.values", weights.len())?, weights, classes };
        let next = record.take_each("numbers.next", 1, |&next: &i32| next >= 0)?[0];
        let is_number = |number: &i32| (0..next).contains(number);
        let count = clustering.as_ref().map_or(0, |clustering| clustering.clusters().len());
        let numbers = record.take_each("numbers", count, is_number)?;
        let lapsed = record.take("numbers.lapsed", |lapsed: &[i32]| lapsed.iter().all(is_number))?;
        let places = form.take_rows(record, "numbers.places", lapsed.len())?;
        let saved = if record.has("params.counts") {
            params_of_version_1(record)
        } else {
            Params::load(record, PARAMETERS)
        };
        let mut params: BubbleHdbscan = saved?.read().map_err(|_| damaged("parameters"))?;
        (params.n_bubbles, params.hdbscan.metric) = (form.n_bubbles, form.metric);
        params.check().map_err(|_| damaged("parameters"))?;
        Ok(Self {
            params,
            summary,
            waiting,
            clustering,
            history: History { current: Numbering { numbers, next }, lapsed, places },
        })
    }
}

/// Version 1 of the model file has the parameters in arrays, where 0 stands for "none" or "auto".
fn params_of_version_1(record: &mut Record) -> Result<Params> {
    let given = |count: usize| Some(count).filter(|&count| count > 0);
    let size = |count| given(count).map_or(Size::Auto, Size::Fixed);
    let min_samples = record.take_sizes("params.min_samples", |sizes| sizes.len() <= 1)?.pop();
    let counts = record.take_sizes("params.counts", |counts| counts.len() == 5)?;
    let measures = record.take_each("params.measures", 3, |_: &f64| true)?;
    let mut params = Params::default();
    params.set("min_samples", &min_samples.map(size));
    params.set("min_cluster_size", &size(counts[0]));
    params.set("max_cluster_size", &given(counts[1]));
    params.set("n_clusters", &given(counts[2]));
    params.set("allow_single_cluster", &(counts[3] > 0));
    params.set("assign_noise", &(counts[4] > 0));
    params.set("half_life", &Some(measures[0]).filter(|&rows| rows != 0.0));
    params.set("cluster_selection_epsilon", &measures[1]);
    params.set("stability_weight", &measures[2]);
    for (name, field) in [
        ("cluster_selection_method", "method"),
        ("criterion", "criterion"),
        ("bubble_distance", "bubble_distance"),
    ] {
        params.0.insert(name.into(), Value::Text(record.take_text(&format!("params.{field}"))?));
    }
    Ok(params)
}
