//! Hierarchies of a caller's own spanning tree, and selections of a caller's own nodes.

use rand::Rng;
use rand::seq::SliceRandom;
use tepui::graph::SpanningTree;
use tepui::select::{Scores, select};
use tepui::{Clustering, Data, DensityGraph, GraphParams, Guidance, Hierarchy, Model, Monitor, Selection};

use crate::canonical;
use crate::generate::rng;

fn clusters(hierarchy: &Hierarchy, selection: Selection) -> Clustering {
    hierarchy.clusters(&selection, Guidance::default(), &Monitor::default()).unwrap()
}

fn two_groups() -> Hierarchy {
    let edges =
        [(0, 1, 1.0), (1, 2, -0.0), (2, 3, 9.0), (3, 4, 2.0), (4, 5, 2.0), (5, 6, 40.0), (0, 6, 50.0)];
    Hierarchy::from_tree(SpanningTree::from_edges(8, edges).unwrap(), None, 3).unwrap()
}

#[test]
fn the_complete_graph_of_mutual_reachability_gives_the_fitted_clusters() {
    for seed in 0..20 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let values: Vec<f64> = (0..60).map(|row| f64::from(row % 3) * 1.5 + rng.random::<f64>()).collect();
        let graph =
            DensityGraph::fit(&Data::dense(&values[..], 1).unwrap(), &GraphParams::default(), monitor);
        let fitted = graph.unwrap().hierarchy(4, 5, monitor).unwrap();
        let cores = fitted.core_distances();
        let weight = |a: usize, b: usize| (values[a] - values[b]).abs().max(cores[a]).max(cores[b]);
        let mut edges: Vec<_> =
            (0..60).flat_map(|a| (0..a).map(move |b| (a as u32, b as u32, weight(a, b)))).collect();
        edges.shuffle(rng);
        let given = Hierarchy::from_tree(SpanningTree::from_edges(60, edges).unwrap(), None, 5).unwrap();
        let [expected, found] = [&fitted, &given].map(|own| clusters(own, Selection::default()));
        assert_eq!(canonical(&found.labels()), canonical(&expected.labels()), "{seed}");
        assert_eq!(found.probabilities(), expected.probabilities(), "{seed}");
        assert_eq!(given.outlier_scores(), fitted.outlier_scores(), "{seed}");
    }
}

#[test]
fn noise_is_assigned_along_the_tree_and_the_result_can_be_saved() {
    let assigned = clusters(&two_groups(), Selection { assign_noise: true, ..Selection::default() });
    assert_eq!(assigned.labels(), [0, 0, 0, 1, 1, 1, 1, -1]);
    let model = Model::Clustering(assigned.clone());
    let Ok(Model::Clustering(loaded)) = Model::from_record(model.to_record(), &Monitor::default()) else {
        panic!("it must load as a clustering")
    };
    assert_eq!((loaded.labels(), loaded.probabilities()), (assigned.labels(), assigned.probabilities()));
}

#[test]
fn masses_count_as_rows() {
    let tree = SpanningTree::from_edges(4, [(0, 1, 1.0), (1, 2, 9.0), (2, 3, 1.0)]).unwrap();
    let hierarchy = Hierarchy::from_tree(tree, Some(&[2.0, 2.0, 3.0, 3.0]), 4).unwrap();
    assert_eq!(clusters(&hierarchy, Selection::default()).labels(), [1, 1, 0, 0]);
}

#[test]
fn own_scores_and_nodes_give_a_clustering() {
    let (hierarchy, monitor) = (two_groups(), &Monitor::default());
    let tree = hierarchy.condensed();
    let nodes = select(tree, &Scores::zero(tree), &Selection::default(), &Monitor::default()).unwrap();
    let nodes = Vec::from_iter(nodes.into_iter().map(|node| node as usize));
    let own = hierarchy.clusters_of_nodes(&nodes, false, monitor).unwrap();
    assert_eq!(own.labels(), clusters(&hierarchy, Selection::default()).labels());
    let nested = hierarchy.clusters_of_nodes(&[0, tree.root()], false, monitor).unwrap_err();
    assert!(nested.to_string().contains("within another"), "{nested}");
}

#[test]
fn bad_edges_and_questions_about_rows_are_refused() {
    let refusal = |edge| SpanningTree::from_edges(2, [edge]).unwrap_err().to_string();
    assert_eq!(refusal((0, 2, 1.0)), "edges must join items below 2, got (0, 2)");
    assert_eq!(refusal((0, 1, f64::NAN)), "edges must have weights of at least 0, but (0, 1) has NaN");
    let tree = SpanningTree::from_edges(2, []).unwrap();
    assert!(Hierarchy::from_tree(tree, Some(&[1.0, 0.0]), 2).unwrap_err().to_string().starts_with("masses"));
    let clustering = clusters(&two_groups(), Selection::default());
    let error = clustering.predict(&Data::dense(&[0.0][..], 1).unwrap(), &Monitor::default()).unwrap_err();
    assert!(error.to_string().contains("from a spanning tree alone"), "{error}");
}
