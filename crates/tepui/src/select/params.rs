//! The parameters of a selection.

use crate::Result;
use crate::error::require;
use crate::params::{choices, parameters};

choices! {
    /// Which clusters of the hierarchy are preferred.
    SelectionMethod as "cluster_selection_method" {
        /// Excess of mass: the selection with the best total score.
        #[default]
        Eom = "eom",
        /// The leaves, which are the smallest and densest clusters.
        Leaf = "leaf",
    }
}

choices! {
    /// How labels and pairs guide the clusters. All but the first score a selection from the tree, as in Gertrudes et al.
    /// 2019, and always score pairs as constraints.
    Criterion as "criterion" {
        /// Starts from the unguided clusters, and joins, splits or moves only what the labels and pairs concern.
        #[default]
        Auto = "auto",
        /// The BCubed F-measure of the labelled rows.
        BCubed = "bcubed",
        /// BCubed precision, which favours pure clusters.
        Precision = "precision",
        /// BCubed recall, which favours whole classes.
        Recall = "recall",
        /// The share of satisfied constraints, one for each pair of labelled rows.
        Constraints = "constraints",
    }
}

/// How flat clusters are taken from a hierarchy.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Selection {
    /// Excess of mass, or leaves.
    pub method: SelectionMethod,
    /// Clusters that split below this distance stay whole.
    pub epsilon: f64,
    /// Excess of mass passes over clusters that are born above this distance.
    pub epsilon_max: Option<f64>,
    /// Clusters with more rows than this are passed over.
    pub max_cluster_size: Option<usize>,
    /// Whether the root may be the only cluster. Rows far out in its tail are still noise.
    pub allow_single_cluster: bool,
    /// Asks for the best selection with this many clusters, or the nearest count that exists.
    pub n_clusters: Option<usize>,
    /// Gives each noise row the cluster that reaches it through the neighbour graph. Its strength stays 0.
    pub assign_noise: bool,
    /// How labels and pairs guide the clusters.
    pub criterion: Criterion,
    /// The share of stability in a guided score, from 0 to 1. At 0 it only breaks ties. Above 0, the
    /// automatic criterion is BCubed, since it has no score of its own to blend.
    pub stability_weight: f64,
}

parameters!(Selection {
    method as "cluster_selection_method",
    epsilon as "cluster_selection_epsilon",
    epsilon_max as "cluster_selection_epsilon_max",
    max_cluster_size,
    allow_single_cluster,
    n_clusters,
    assign_noise,
    criterion,
    stability_weight,
});

impl Selection {
    /// Whether clusters are first chosen without guidance, and then changed to agree with it.
    pub fn guides_afterwards(&self) -> bool {
        self.criterion == Criterion::Auto && self.stability_weight == 0.0
    }

    /// Whether a cluster may be this large.
    pub(crate) fn allows(&self, mass: f64) -> bool {
        self.max_cluster_size.is_none_or(|size| mass <= size as f64)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { epsilon, stability_weight: weight, .. } = *self;
        require!(epsilon >= 0.0, "cluster_selection_epsilon", "must be at least 0, got {epsilon}");
        if let Some(most) = self.epsilon_max {
            let name = "cluster_selection_epsilon_max";
            require!(
                most >= epsilon,
                name,
                "must be at least cluster_selection_epsilon, which is {epsilon}, got {most}"
            );
            require!(self.n_clusters.is_none(), name, "cannot be combined with n_clusters");
        }
        require!((0.0..=1.0).contains(&weight), "stability_weight", "must be from 0 to 1, got {weight}");
        require!(self.max_cluster_size != Some(0), "max_cluster_size", "must be at least 1, got 0");
        require!(self.n_clusters != Some(0), "n_clusters", "must be at least 1, got 0");
        let shaped = epsilon > 0.0 || self.max_cluster_size.is_some() || self.method == SelectionMethod::Leaf;
        require!(
            self.n_clusters.is_none() || !shaped,
            "n_clusters",
            "cannot be combined with leaf selection, cluster_selection_epsilon or max_cluster_size"
        );
        Ok(())
    }
}
