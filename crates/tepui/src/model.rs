//! Fitted objects to and from a [`Record`].

mod grouped;

pub use self::grouped::Grouped;
use crate::clustering::Clustering;
use crate::graph::{Approximate, DensityGraph, Exact, Given};
use crate::hierarchy::Hierarchy;
use crate::methods::bubbles::{BubbleSource, Stream};
use crate::methods::classify::Classification;
use crate::methods::hdbscan::Sweep;
use crate::methods::outliers::Outliers;
use crate::methods::peaks::Peaks;
use crate::methods::projection::Projection;
use crate::methods::smoothing::Smoothing;
use crate::record::{Record, damaged};
use crate::{Monitor, Result};

/// Anything fitted. Each but a sweep, a projection and an outlier detector holds its graph, and so the rows.
#[derive(Debug, Clone)]
#[expect(missing_docs, reason = "each variant is named for what it holds")]
#[allow(clippy::large_enum_variant, reason = "a model is made once, to be saved or loaded")]
pub enum Model {
    Graph(DensityGraph),
    Hierarchy(Hierarchy),
    Clustering(Clustering),
    Classification(Classification),
    Sweep(Sweep),
    Peaks(Peaks),
    Projection(Projection),
    Smoothing(Smoothing),
    Stream(Stream),
    Outliers(Outliers),
    Grouped(Grouped),
}

impl Model {
    /// The word for this kind of model.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Graph(_) => "graph",
            Self::Hierarchy(_) => "hierarchy",
            Self::Clustering(_) => "clustering",
            Self::Classification(_) => "classification",
            Self::Sweep(_) => "sweep",
            Self::Smoothing(_) => "smoothing",
            Self::Stream(_) => "stream",
            Self::Peaks(_) => "peaks",
            Self::Projection(_) => "projection",
            Self::Outliers(_) => "outliers",
            Self::Grouped(_) => "grouped",
        }
    }

    /// The graph of the fitted rows, if this kind of model holds one. For groups it is that of the first.
    pub fn graph(&self) -> Option<&DensityGraph> {
        match self {
            Self::Graph(graph) => Some(graph),
            Self::Hierarchy(hierarchy) => Some(hierarchy.graph()),
            Self::Clustering(clustering) => Some(clustering.hierarchy().graph()),
            Self::Classification(classification) => Some(classification.graph()),
            Self::Peaks(peaks) => Some(peaks.graph()),
            Self::Smoothing(smoothing) => Some(smoothing.graph()),
            Self::Stream(stream) => stream.clustering().map(|clustering| clustering.hierarchy().graph()),
            Self::Grouped(groups) => groups.graphs().next(),
            Self::Sweep(_) | Self::Projection(_) | Self::Outliers(_) => None,
        }
    }

    /// Everything needed to give the same answers again, without a new search.
    pub fn to_record(&self) -> Record<'_> {
        let mut record = Record::default();
        record.put_text("kind", self.kind());
        match self {
            Self::Graph(graph) => graph.save(&mut record),
            Self::Hierarchy(hierarchy) => hierarchy.save(&mut record),
            Self::Clustering(clustering) => clustering.save(&mut record),
            Self::Classification(classification) => classification.save(&mut record),
            Self::Sweep(sweep) => sweep.save(&mut record),
            Self::Smoothing(smoothing) => smoothing.save(&mut record),
            Self::Stream(stream) => stream.save(&mut record),
            Self::Peaks(peaks) => peaks.save(&mut record),
            Self::Projection(projection) => projection.save(&mut record),
            Self::Outliers(outliers) => outliers.save(&mut record),
            Self::Grouped(groups) => groups.save(&mut record),
        }
        record
    }

    /// Rebuilds a model, and refuses a record whose fields do not fit together.
    pub fn from_record(mut record: Record, monitor: &Monitor) -> Result<Self> {
        let (kind, record) = (record.take_text("kind")?, &mut record);
        match kind.as_str() {
            "sweep" => return Sweep::load(record).map(Self::Sweep),
            "projection" => return Projection::load(record).map(Self::Projection),
            "outliers" => return Outliers::load(record).map(Self::Outliers),
            "grouped" => return Grouped::load(record, monitor).map(Self::Grouped),
            "stream" => return Stream::load(record, monitor).map(Self::Stream),
            _ => {}
        }
        let graph = load_graph(record, monitor)?;
        Ok(match kind.as_str() {
            "graph" => Self::Graph(graph),
            "smoothing" => Self::Smoothing(Smoothing::load(record, graph)?),
            "peaks" => Self::Peaks(Peaks::load(record, &graph, monitor)?),
            "hierarchy" => Self::Hierarchy(Hierarchy::load(record, &graph, monitor)?),
            "clustering" => {
                let hierarchy = Hierarchy::load(record, &graph, monitor)?;
                Self::Clustering(Clustering::load(record, hierarchy)?)
            }
            "classification" => Self::Classification(Classification::load(record, graph, monitor)?),
            _ => return Err(damaged("kind")),
        })
    }
}

/// Loads a graph with the source that it was saved with.
fn load_graph(record: &mut Record, monitor: &Monitor) -> Result<DensityGraph> {
    if BubbleSource::is_in(record) {
        DensityGraph::load::<BubbleSource>(record, monitor)
    } else if record.has("given.scale") {
        Given::load_graph(record)
    } else if record.has(Approximate::RECALL) {
        DensityGraph::load::<Approximate>(record, monitor)
    } else {
        DensityGraph::load::<Exact>(record, monitor)
    }
}
