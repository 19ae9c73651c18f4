//! The layout of the condensed tree against the tree's own table.

use tepui::hierarchy::{Icicle, IcicleParams};
use tepui::tuning::EngineChoice;
use tepui::{Clustering, Guidance, Metric, Monitor, Selection};

use crate::generate::{ALL, Table, pick, rng};

fn clustering(seed: u64) -> Clustering {
    let (rng, monitor) = (&mut rng(seed), &Monitor::default());
    let graph = Table::new(pick(rng, &ALL), 400, 2, rng).graph(Metric::Euclidean, 3, EngineChoice::Auto);
    let hierarchy = graph.hierarchy(3, 4, monitor).unwrap();
    hierarchy.clusters(&Selection::default(), Guidance::default(), monitor).unwrap()
}

fn tips(icicles: &[Icicle]) -> usize {
    (0..icicles.len()).filter(|&at| icicles.iter().all(|other| other.parent != Some(at))).count()
}

#[test]
fn a_whole_layout_has_every_cluster_at_its_true_size() {
    for seed in 0..20 {
        let clustering = clustering(seed);
        let (hierarchy, steps) = (clustering.hierarchy(), 8);
        let params = IcicleParams { max_leaves: usize::MAX, steps, ..IcicleParams::default() };
        let (icicles, table) = (clustering.icicles(&params).unwrap(), hierarchy.condensed_rows());
        assert_eq!(icicles.len(), hierarchy.condensed().nodes().len());
        for Icicle { node, outline, folded, .. } in &icicles {
            let rows = || table.iter().filter(|row| row.parent == hierarchy.node_number(*node));
            let after = |lambda| rows().filter(|row| row.lambda > lambda).map(|row| row.size).sum::<f64>();
            assert!(!folded && outline.len() <= steps + 1, "seed {seed}");
            assert_eq!(outline.last().unwrap().lambda, rows().map(|row| row.lambda).fold(0.0, f64::max));
            // A pile ends where it is born.
            for pair in outline.windows(2).filter(|pair| pair[0].lambda < pair[1].lambda) {
                assert_eq!(pair[0].mass, after(pair[0].lambda), "seed {seed}");
                assert!(pair[0].mass - after(pair[1].lambda.next_down()) <= outline[0].mass / steps as f64);
            }
        }
    }
}

#[test]
fn pruned_icicles_hang_together_and_never_overlap() {
    for seed in 0..40 {
        let (clustering, max_leaves) = (clustering(seed), 1 + seed as usize % 13);
        let params = IcicleParams { max_leaves, log_size: seed % 2 == 0, ..IcicleParams::default() };
        let icicles = clustering.icicles(&params).unwrap();
        let leaves = clustering.hierarchy().condensed().nodes().iter().filter(|node| node.is_leaf).count();
        assert_eq!(tips(&icicles), leaves.min(max_leaves), "seed {seed}");
        assert_eq!(icicles.iter().any(|icicle| icicle.folded), leaves > max_leaves);

        let span = |icicle: &Icicle| (icicle.outline[0].lambda, icicle.outline.last().unwrap().lambda);
        for (at, a) in icicles.iter().enumerate() {
            assert!((a.centre - 0.5).abs() + a.outline[0].width / 2.0 <= 0.5, "seed {seed}");
            assert_eq!(a.parent.map_or(0.0, |parent| span(&icicles[parent]).1), span(a).0);
            for b in icicles[..at].iter().filter(|b| span(a).0 < span(b).1 && span(b).0 < span(a).1) {
                assert!((a.centre - b.centre).abs() > (a.outline[0].width + b.outline[0].width) / 2.0);
            }
        }
    }
}

#[test]
fn selected_clusters_are_the_last_to_be_left_out() {
    for seed in 0..20 {
        let clustering = clustering(seed);
        let params =
            IcicleParams { max_leaves: clustering.clusters().len().max(1), ..IcicleParams::default() };
        let icicles = clustering.icicles(&params).unwrap();
        for (label, cluster) in clustering.clusters().iter().enumerate() {
            let top = icicles.iter().find(|icicle| icicle.cluster == Some(label)).unwrap();
            assert_eq!((Some(top.node), top.outline[0].mass), (cluster.node, cluster.size), "seed {seed}");
        }
    }
}

#[test]
fn no_leaves_are_refused() {
    let error =
        clustering(0).icicles(&IcicleParams { max_leaves: 0, ..IcicleParams::default() }).unwrap_err();
    assert_eq!(error.to_string(), "max_leaves must be at least 1, got 0");
}
