//! The clusters of HDBSCAN with their condensed tree, and the reachability plot.

use serde_json::{Value, json};
use tepui::data::NONE;
use tepui::hierarchy::{Icicle, IcicleParams};
use tepui::{Clustering, Monitor};

use super::groups::Partition;
use crate::explorer::Settings;
use crate::packet::Packet;
use crate::{Explorer, Result};

/// The most tips of the tree that are drawn.
const TIPS: usize = 200;

impl Explorer {
    pub(crate) fn clusters_view(&self, settings: Settings, monitor: &Monitor) -> Result<Packet> {
        let known = self.known();
        let clustering = self.clustering(settings, &known, monitor)?;
        let (hierarchy, labels) = (clustering.hierarchy(), clustering.labels());
        let (sparseness, nodes) = (hierarchy.core_distances(), hierarchy.condensed().nodes());
        let stability = |node: Option<usize>| node.map_or(f64::NAN, |node| nodes[node].stability);
        let stabilities = clustering.clusters().iter().map(|cluster| stability(cluster.node));
        let partition = Partition {
            anchors: anchors(&clustering, &sparseness),
            stabilities: stabilities.collect(),
            labels: &labels,
            sparseness: &sparseness,
        };
        let (view, tree) = rayon::join(|| self.partition_view(&partition, &known), || self.tree(&clustering));
        Ok(view?
            .fact("tree", tree?)
            .shares("strengths", &clustering.probabilities())
            .shares("outliers", &hierarchy.outlier_scores()))
    }

    /// Each icicle's outline is a list of (height, width).
    fn tree(&self, clustering: &Clustering) -> Result<Value> {
        let icicles =
            clustering.icicles(&IcicleParams { max_leaves: TIPS, steps: 16, ..Default::default() })?;
        let describe = |icicle: &Icicle| {
            let outline =
                icicle.outline.iter().map(|step| json!([self.height(1.0 / step.lambda), step.width]));
            json!({
                "parent": icicle.parent,
                "cluster": icicle.cluster,
                "centre": icicle.centre,
                "size": icicle.outline[0].mass,
                "outline": Value::from_iter(outline),
            })
        };
        Ok(icicles.iter().map(describe).collect())
    }

    /// Distances are drawn by their logarithms, which also fit single precision at any scale.
    fn height(&self, distance: f64) -> f32 {
        self.shown(distance).log10() as f32
    }

    pub(crate) fn reachability_view(&self, settings: Settings, monitor: &Monitor) -> Result<Packet> {
        let ordering = self.hierarchy(settings, monitor)?.ordering();
        let rows = &ordering.rows[..self.graph.item_of_row().iter().filter(|&&item| item != NONE).count()];
        let height = |&row: &u32| self.height(ordering.reachability[row as usize]);
        Ok(Packet::new(json!({}))
            .array("rows", rows)
            .array("heights", &Vec::from_iter(rows.iter().map(height))))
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
