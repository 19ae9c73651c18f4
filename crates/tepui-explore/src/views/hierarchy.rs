//! The clusters of HDBSCAN with their condensed tree, and the reachability plot.

use serde::Serialize;
use tepui::data::NONE;
use tepui::hierarchy::{self, IcicleParams};
use tepui::{Clustering, Monitor};
use ts_rs::TS;

use super::groups::{Found, Partition};
use crate::packet::{F32s, U8s, U32s};
use crate::view::Settings;
use crate::{Explorer, Result};

/// The most tips of the tree that are drawn.
const TIPS: usize = 200;

#[derive(Serialize, TS)]
pub struct Clusters {
    #[serde(flatten)]
    partition: Partition,
    tree: Vec<Icicle>,
}

#[derive(Serialize, TS)]
struct Icicle {
    parent: Option<usize>,
    cluster: Option<usize>,
    centre: f64,
    /// Heights and widths. A height is the logarithm of a distance, or null for an infinite one.
    outline: Vec<(Option<f32>, f64)>,
}

#[derive(Serialize, TS)]
pub struct Reachability {
    /// In the order of OPTICS.
    rows: U32s,
    heights: F32s,
}

impl Explorer {
    pub(crate) fn clusters_view(&self, settings: Settings, monitor: &Monitor) -> Result<Clusters> {
        let known = self.known();
        let clustering = self.clustering(settings, &known, monitor)?;
        let hierarchy = clustering.hierarchy();
        let (sparseness, nodes) = (hierarchy.core_distances(), hierarchy.condensed().nodes());
        let stability = |node: Option<usize>| node.map_or(f64::NAN, |node| nodes[node].stability);
        let stabilities = clustering.clusters().iter().map(|cluster| stability(cluster.node));
        let found = Found {
            anchors: anchors(&clustering, &sparseness),
            stabilities: stabilities.collect(),
            labels: clustering.labels(),
            sparseness: &sparseness,
        };
        let (partition, tree) = rayon::join(|| self.partition(found, &known), || self.tree(&clustering));
        Ok(Clusters { partition: self.completed(partition?, &clustering), tree: tree? })
    }

    /// The clusters `offset` layers coarser than the selected ones, or those of the nearest layer that there is.
    pub(crate) fn layer_view(
        &self,
        settings: Settings,
        offset: isize,
        monitor: &Monitor,
    ) -> Result<Partition> {
        let known = self.known();
        let clustering = self.clustering(settings, &known, monitor)?;
        let mut layers = clustering.layers(monitor)?;
        let layer = layers.best.saturating_add_signed(offset).min(layers.labels.len() - 1);
        let found = Found {
            labels: layers.labels.swap_remove(layer),
            sparseness: &clustering.hierarchy().core_distances(),
            anchors: vec![None; layers.parents[layer].len()],
            stabilities: Vec::new(),
        };
        Ok(self.completed(self.partition(found, &known)?, &clustering))
    }

    fn completed(&self, mut partition: Partition, clustering: &Clustering) -> Partition {
        partition.probabilities = Some(U8s::percentages(&clustering.probabilities()));
        partition.glosh = Some(U8s::percentages(&clustering.hierarchy().outlier_scores()));
        partition.advice = (partition.count == 0).then(|| self.advice(clustering).to_owned());
        partition
    }

    /// Why every row is noise, and what to try.
    fn advice(&self, clustering: &Clustering) -> &'static str {
        let (hierarchy, total) = (clustering.hierarchy(), self.graph.masses().iter().sum::<f64>());
        // Clusters come in twos, from a split, and small sizes allow nearly any split.
        let is_large = |size: usize| size > 5 && 10.0 * size as f64 > total;
        if self.graph.n_items() == 1 {
            "All the rows are equal, so no setting can part them."
        } else if is_large(hierarchy.min_cluster_size()) {
            "No two groups are this large. Try a smaller min_cluster_size."
        } else if is_large(hierarchy.min_samples()) {
            "Density is measured over too many of the rows. Try a smaller min_samples."
        } else {
            "The rows do not split at these sizes, and may be one group. Smaller sizes find finer structure."
        }
    }

    fn tree(&self, clustering: &Clustering) -> Result<Vec<Icicle>> {
        let icicles =
            clustering.icicles(&IcicleParams { max_leaves: TIPS, steps: 16, ..Default::default() })?;
        let drawn = |icicle: &hierarchy::Icicle| Icicle {
            parent: icicle.parent,
            cluster: icicle.cluster,
            centre: icicle.centre,
            outline: icicle
                .outline
                .iter()
                .map(|step| (Some(self.height(1.0 / step.lambda)), step.width))
                .collect(),
        };
        Ok(icicles.iter().map(drawn).collect())
    }

    /// Distances are drawn by their logarithms, which also fit single precision at any scale.
    pub(crate) fn height(&self, distance: f64) -> f32 {
        self.shown(distance).log10() as f32
    }

    pub(crate) fn reachability_view(&self, settings: Settings, monitor: &Monitor) -> Result<Reachability> {
        let ordering = self.hierarchy(settings, monitor)?.ordering();
        let rows = &ordering.rows[..self.graph.item_of_row().iter().filter(|&&item| item != NONE).count()];
        let heights = rows.iter().map(|&row| self.height(ordering.reachability[row as usize]));
        Ok(Reachability { rows: U32s(rows.to_vec()), heights: F32s(heights.collect()) })
    }
}

/// The densest row of the leaf that is reached from each cluster by always taking the larger side of a split.
fn anchors(clustering: &Clustering, sparseness: &[f64]) -> Vec<Option<usize>> {
    let (tree, items) = (clustering.hierarchy().condensed(), clustering.hierarchy().graph().item_of_row());
    // The mass of each node's largest child so far, and the leaf that it leads to.
    let mut leads = Vec::from_iter((0..tree.nodes().len()).map(|node| (0.0, node)));
    for (index, node) in tree.nodes()[..tree.root()].iter().enumerate() {
        if node.mass > leads[node.parent as usize].0 {
            leads[node.parent as usize] = (node.mass, leads[index].1);
        }
    }
    let mut densest: Vec<Option<usize>> = vec![None; leads.len()];
    for (row, &item) in items.iter().enumerate().filter(|row| *row.1 != NONE) {
        let best = &mut densest[tree.exit(item as usize).0];
        if best.is_none_or(|best| sparseness[row] < sparseness[best]) {
            *best = Some(row);
        }
    }
    clustering.clusters().iter().map(|cluster| densest[leads[cluster.node?].1]).collect()
}
