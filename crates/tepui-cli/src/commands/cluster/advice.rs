//! What the summary says of how well the clusters meet what was asked for, and what to try next.

use std::collections::BTreeMap;
use std::iter::{repeat, repeat_n};

use serde_json::json;
use tepui::{Clustering, Constraints};

use super::{Method, Options};
use crate::summary::{SHOWN, Summary, counted, listed};

impl Options {
    pub(super) fn describe_guidance(
        &self,
        clustering: &Clustering,
        given: Option<&Constraints>,
        summary: &mut Summary,
    ) {
        if let Some(score) = clustering.score() {
            summary.line("Score", format!("{score:.3} of 1, for agreement with what is known"));
            summary.fact("score", score);
        }
        // Other methods use the constraints only for the projection, so none can be violated.
        let Some(given) = given.filter(|_| self.method == Method::Hdbscan) else { return };
        let Constraints { must_link, cannot_link } = clustering.violated();
        let (violated, all) =
            (must_link.len() + cannot_link.len(), given.must_link.len() + given.cannot_link.len());
        summary.line("Violated", format!("{violated} of {}", counted(all, "constraint")));
        let kinds = repeat_n("must-link", must_link.len()).chain(repeat("cannot-link"));
        let causes = Vec::from_iter(clustering.obstacles().iter().map(ToString::to_string));
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for (cause, pair) in kinds.zip(&causes).zip(must_link.iter().chain(cannot_link)) {
            by_cause.entry(cause).or_default().push(format!("{pair:?}"));
        }
        for ((kind, cause), pairs) in by_cause.into_iter().rev() {
            summary.line("", format!("{kind} {}: {cause}", listed(pairs.into_iter(), SHOWN)));
        }
        summary.fact("violated", json!({"must_link": must_link, "cannot_link": cannot_link}));
        summary.fact("violation_causes", causes);
    }

    /// Whether automatic sizes alone led to a single cluster, without `--n-clusters` or guidance.
    fn found_no_groups(&self, clustering: &Clustering) -> bool {
        clustering.hierarchy().is_automatic()
            && self.selecting.n_clusters.is_none()
            && clustering.score().is_none()
    }

    pub(super) fn advise(&self, clustering: &Clustering, labels_are_empty: bool, summary: &mut Summary) {
        let found = clustering.clusters().len();
        if let Some(wanted) = self.selecting.n_clusters.filter(|&wanted| wanted != found) {
            let advice = match (found < wanted, clustering.score()) {
                (true, _) => "; a smaller --min-cluster-size may allow more",
                (false, Some(_)) => "; the labels or pairs may ask for more",
                (false, None) => "",
            };
            summary.warn(format!(
                "no selection has {}; the nearest has {found}{advice}",
                counted(wanted, "cluster")
            ));
        }
        if labels_are_empty {
            summary.warn("no row has a label, so the labels guided nothing");
        }
        match self.method {
            Method::Hdbscan if found == 1 && self.found_no_groups(clustering) => {
                summary.note("no separate groups were found, so the rows are one cluster");
            }
            _ if found > 0 => {}
            Method::Hdbscan if !self.selecting.allow_single_cluster => {
                summary.note("every row is noise; if the rows may be one group, use --allow-single-cluster");
            }
            _ if self.method == Method::Dbscan || self.eps.is_some() => {
                summary.note("every row is noise; try a larger --eps, or --method hdbscan, which needs none");
            }
            _ => summary.note("every row is noise; try a smaller --min-samples"),
        }
    }
}
