//! What the explorer keeps between questions.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use tepui::graph::CoreDistance;
use tepui::methods::hdbscan::SmoothedGraph;
use tepui::methods::peaks::DensityKernel;
use tepui::select::SelectionMethod;
use tepui::{
    Classification, Clustering, DensityGraph, Hdbscan, Hierarchy, Metric, Monitor, Neighbors, Peaks,
    Selection, Size, Smooth,
};

use crate::colours::Colours;
use crate::labelling::{Known, Labelling};
use crate::sheet::Sheet;
use crate::view::{Dock, Field, Method, PeakSettings, Settings, Side, View};
use crate::views::{Namer, Piles, ladder, usual_kernel};
use crate::{Error, Picture, Result, Rows, Scorer, lock};

/// The usual end of the slider for `min_samples`, and so what to fit the graph for.
pub const MAX_MIN_SAMPLES: usize = 50;
/// The most rows in all the trees that are built ahead, which is 256 MB.
const KEPT_TREE_ROWS: usize = 8_000_000;

/// The settings that the page opens with.
#[derive(Debug, Clone, Copy)]
pub struct Start {
    /// Automatic by default.
    pub min_samples: Size,
    /// Automatic by default.
    pub min_cluster_size: Size,
    /// How clusters are selected. The page can switch its method and `assign_noise`.
    pub selection: Selection,
    /// The dimensions of the layout, if the clusters are to be those of a smoothed fit.
    pub smoothing: Option<usize>,
    /// The search that the graph is fitted with; automatic by default.
    pub neighbors: Neighbors,
}

impl Default for Start {
    fn default() -> Self {
        Self {
            min_samples: Size::Auto,
            min_cluster_size: Size::Auto,
            selection: Selection::default(),
            smoothing: None,
            neighbors: Neighbors::Auto,
        }
    }
}

impl Start {
    /// The settings of an estimator that is [suited](Hdbscan::suited_to) to its rows.
    pub fn of(hdbscan: &Hdbscan) -> Self {
        let Hdbscan { min_samples, min_cluster_size, selection, smooth, n_components, .. } = *hdbscan;
        let smoothing = (smooth == Smooth::Always).then_some(n_components);
        let min_samples = min_samples.unwrap_or(min_cluster_size);
        Self { min_samples, min_cluster_size, selection, smoothing, neighbors: hdbscan.search() }
    }

    /// The `max_min_samples` to fit the graph with, unless the user chose one.
    pub fn max_min_samples(&self) -> usize {
        if let Size::Fixed(rows) = self.min_samples { rows.max(MAX_MIN_SAMPLES) } else { MAX_MIN_SAMPLES }
    }
}

type KeptClusters = (Settings, Arc<Known>, Arc<Clustering>);

/// A graph with its rows, and the labels that are being made for them. Threads may share one.
pub struct Explorer {
    pub(crate) graph: DensityGraph,
    /// The layout that clusters are found through, and its dimensions.
    pub(crate) smoothed: Option<(SmoothedGraph, usize)>,
    /// The search that was asked for.
    pub(crate) neighbors: Neighbors,
    pub(crate) title: String,
    /// The number of features and the metric before any transformer.
    pub(crate) given_space: Option<(usize, Metric)>,
    pub(crate) sheet: Sheet,
    pub(crate) namer: Namer,
    pub(crate) scorer: Option<Scorer>,
    pub(crate) scores: OnceLock<Vec<f32>>,
    pub(crate) piles: OnceLock<Piles>,
    pub(crate) picture: Picture,
    selection: Selection,
    /// The settings that the options gave.
    pub(crate) start: Settings,
    /// The options and the shape of the rows, as text to compare.
    pub(crate) started_with: String,
    /// The view that a page last reported, which a reloaded page starts from.
    pub(crate) view: Mutex<View>,
    /// A bit for each row that is selected in the page.
    selected: Mutex<Vec<u8>>,
    pub(crate) labelling: Mutex<Labelling>,
    pub(crate) colours: Mutex<Colours>,
    pub(crate) class_colours: Mutex<HashMap<String, u8>>,
    /// The hierarchy that the page opened with, and the sizes that asked for it.
    first: (Hierarchy, [Size; 2]),
    /// The last hierarchy. Labels change only the selection, so they reuse it.
    hierarchy: Mutex<Hierarchy>,
    /// The last clusters with what gave them, which their layers and names then follow from.
    clustering: Mutex<Option<KeptClusters>>,
    /// The last classes, with the labels that gave them.
    pub(crate) classification: Mutex<Option<(Arc<Known>, Arc<Classification>)>>,
    /// The last decision graph, with its kernel and `min_samples`.
    pub(crate) peaks: Mutex<Option<((DensityKernel, usize), Peaks)>>,
}

impl Explorer {
    /// Prepares the views. Labels are read from `label_file` if it exists, and saved there as they are made.
    pub fn new(
        graph: DensityGraph,
        rows: Rows,
        start: Start,
        label_file: Option<PathBuf>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let Rows { title, space, table, features, shown, subject, scorer, picture, .. } = rows;
        let Rows { classes, labels, pairs, label_format, .. } = rows;
        let Start { min_samples, min_cluster_size, selection, smoothing, neighbors } = start;
        let n_rows = graph.n_rows();
        let drawn = picture.as_ref().map_or(n_rows, |picture| picture.positions.len());
        for (name, count) in [("table", table.row_count()), ("coordinates", drawn)] {
            if count != n_rows {
                return Err(Error::Refused(format!("{name} must have {n_rows} rows, got {count}")));
            }
        }
        let labels = labels.unwrap_or_else(|| vec![-1; n_rows]);
        tepui::Guidance::labels(&labels).check(n_rows)?;
        let given = Known { classes, labels, pairs, is_annotated: false };
        let labelling = Labelling::new(given, label_format, label_file)?;
        let guidance = labelling.known.guidance();
        let lay_out = |dimensions| SmoothedGraph::new(&graph, dimensions, CoreDistance::Knn, monitor);
        let smoothed = smoothing.map(lay_out).transpose()?.zip(smoothing);
        let first = match &smoothed {
            Some((smoothed, _)) => smoothed.hierarchy(min_samples, min_cluster_size, monitor)?,
            None => graph.best_hierarchy(min_samples, min_cluster_size, &selection, guidance, monitor)?,
        };
        let settings = Settings {
            min_samples: first.min_samples(),
            min_cluster_size: first.min_cluster_size(),
            leaves: selection.method == SelectionMethod::Leaf,
            assign_noise: selection.assign_noise,
        };
        let kernel = usual_kernel(&graph).name().to_owned();
        let view = View {
            method: Method::Hdbscan,
            settings,
            peak_settings: PeakSettings {
                kernel,
                min_samples: settings.min_samples,
                corner: None,
                halo: false,
            },
            layer: 0,
            colour: Field::Cluster,
            side: Side::Clusters,
            dock: Dock::Rows,
            is_dark: None,
        };
        let sheet = Sheet::new(table, &features, shown, subject.text.as_deref(), subject.mixing.clone())?;
        let shape = (n_rows, graph.n_items(), graph.n_columns(), sheet.headings.len(), graph.metric());
        Ok(Self {
            picture: picture.map_or_else(|| Picture::of_graph(&graph, monitor), Ok)?,
            namer: Namer::new(subject, &sheet),
            sheet,
            scorer,
            scores: OnceLock::new(),
            piles: OnceLock::new(),
            graph,
            smoothed,
            neighbors,
            title,
            given_space: space,
            selection,
            start: settings,
            started_with: format!("{shape:?} {start:?} {settings:?}"),
            view: view.into(),
            selected: Mutex::default(),
            clustering: Mutex::default(),
            labelling: labelling.into(),
            colours: Mutex::default(),
            class_colours: Mutex::default(),
            hierarchy: first.clone().into(),
            first: (first, [min_samples, min_cluster_size]),
            classification: Mutex::default(),
            peaks: Mutex::default(),
        })
    }

    /// Builds the tree of every `min_samples` ahead, or of as many as memory allows. A slider then takes no
    /// distance, and so is as quick in any dimension.
    pub fn prepare_slider(&self, monitor: &Monitor) -> tepui::Result<()> {
        let affordable = KEPT_TREE_ROWS / self.graph.n_items();
        let mut values = ladder(self.max_min_samples(), affordable.max(2));
        values.extend((affordable > values.len()).then_some(1));
        self.graph.keep_trees(&values, monitor)
    }

    /// The labels and pairs as they are now.
    pub fn known(&self) -> Arc<Known> {
        lock(&self.labelling).known.clone()
    }

    /// The clusters of HDBSCAN that the page shows now, and what guided them.
    pub fn current(&self, monitor: &Monitor) -> Result<(Clustering, Arc<Known>)> {
        let (settings, known) = (lock(&self.view).settings, self.known());
        Ok((Clustering::clone(&*self.clustering(settings, &known, monitor)?), known))
    }

    /// The rows that are selected in the page, ascending.
    pub fn selected_rows(&self) -> Vec<usize> {
        let bits = lock(&self.selected);
        let is_selected = |row: &usize| bits.get(row / 8).is_some_and(|byte| byte >> (row % 8) & 1 == 1);
        (0..self.graph.n_rows()).filter(is_selected).collect()
    }

    pub(crate) fn select(&self, bits: &str) -> Result<()> {
        let bits = BASE64_STANDARD.decode(bits);
        *lock(&self.selected) = bits.map_err(|error| Error::Refused(format!("not a selection: {error}")))?;
        Ok(())
    }

    pub(crate) fn selection(&self, Settings { leaves, assign_noise, .. }: Settings) -> Selection {
        let method = if leaves { SelectionMethod::Leaf } else { SelectionMethod::Eom };
        Selection { method, assign_noise, ..self.selection }
    }

    pub(crate) fn clustering(
        &self,
        settings: Settings,
        known: &Arc<Known>,
        monitor: &Monitor,
    ) -> Result<Arc<Clustering>> {
        if let Some((own, guidance, clustering)) = lock(&self.clustering).clone()
            && own == settings
            && Arc::ptr_eq(&guidance, known)
        {
            return Ok(clustering);
        }
        let hierarchy = self.hierarchy(settings, monitor)?;
        let clustering =
            Arc::new(hierarchy.clusters(&self.selection(settings), known.guidance(), monitor)?);
        *lock(&self.clustering) = Some((settings, known.clone(), clustering.clone()));
        Ok(clustering)
    }

    /// The sizes that the sliders stand for. While they are where automatic sizes put them, these stay automatic.
    pub(crate) fn sizes(&self, Settings { min_samples, min_cluster_size, .. }: Settings) -> [Size; 2] {
        let (first, asked) = &self.first;
        let is_unmoved = (first.min_samples(), first.min_cluster_size()) == (min_samples, min_cluster_size);
        if first.is_automatic() && is_unmoved {
            *asked
        } else {
            [min_samples.into(), min_cluster_size.into()]
        }
    }

    pub(crate) fn hierarchy(&self, settings: Settings, monitor: &Monitor) -> Result<Hierarchy> {
        let Settings { min_samples, min_cluster_size, .. } = settings;
        if self.sizes(settings).contains(&Size::Auto) {
            return Ok(self.first.0.clone());
        }
        let last = lock(&self.hierarchy).clone();
        let hierarchy = match &self.smoothed {
            _ if last.min_samples() == min_samples => last.with_min_cluster_size(min_cluster_size)?,
            Some((smoothed, _)) => {
                smoothed.hierarchy(min_samples.into(), min_cluster_size.into(), monitor)?
            }
            None => self.graph.hierarchy(min_samples, min_cluster_size, monitor)?,
        };
        *lock(&self.hierarchy) = hierarchy.clone();
        Ok(hierarchy)
    }

    /// A distance as the page shows it.
    pub(crate) fn shown(&self, distance: f64) -> f64 {
        tepui_io::results::shown(distance, self.graph.metric())
    }
}
