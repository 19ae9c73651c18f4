//! Gathering a class that small fixed sizes have shattered.
//!
//! The share of a class's labels that lie alone, in the noise or as the only label of a cluster, estimates the share of the
//! class that lies in noise and in clusters with no label (Good 1953). Where several do, the labels concern those rows too,
//! and the node of the condensed tree that best agrees with the labels becomes one cluster.

use super::draft::Draft;
use crate::data::NONE;
use crate::hierarchy::Hierarchy;
use crate::select::{Criterion, Known, Selection, select};
use crate::{Monitor, Result};

/// Fewer lone labels than this are no evidence, so two rows with one label never take in a third cluster.
const LEAST_LONE_LABELS: usize = 4;
/// A cluster or a branch with no label stays apart if it would have had this many, which chance explains once in 20 times.
const MISSING_LABELS: f64 = 3.0;

/// The commonest class in a selected node, the number of its labels there, and how many of those lie alone.
#[derive(Clone, Default)]
struct NodeLabels {
    class: u32,
    labels: f64,
    lone: usize,
}

pub(super) fn gather(
    draft: &mut Draft,
    hierarchy: &Hierarchy,
    known: &Known,
    selection: &Selection,
    monitor: &Monitor,
) -> Result<()> {
    let labelled = known.counts.majorities();
    let mut classes_in = vec![Vec::new(); draft.clusters.len()];
    for &(item, class) in labelled.iter().filter(|label| draft.is_member[label.0 as usize]) {
        classes_in[draft.labels[item as usize] as usize].push(class);
    }
    let is_lone = |item: u32| {
        !draft.is_member[item as usize] || classes_in[draft.labels[item as usize] as usize].len() == 1
    };
    let mut lone = vec![0; known.counts.classes.len()];
    labelled.iter().for_each(|&(item, class)| lone[class as usize] += usize::from(is_lone(item)));
    if lone.iter().all(|&count| count < LEAST_LONE_LABELS) {
        return Ok(());
    }

    let tree = hierarchy.condensed();
    let node_of = |item: u32| tree.exits[item as usize].node;
    let by_labels = Known { counts: known.counts.clone(), ..Known::default() };
    let selected =
        select(tree, &by_labels.scores(tree, node_of, Criterion::BCubed), &Selection::default(), monitor)?;
    let mut owners = vec![NONE; tree.nodes.len()];
    selected.iter().zip(0..).for_each(|(&node, owner)| owners[node as usize] = owner);
    for node in (0..tree.root()).rev() {
        owners[node] = owners[node].min(owners[tree.nodes[node].parent as usize]);
    }

    let mut owned: Vec<(u32, u32, bool)> = labelled
        .iter()
        .map(|&(item, class)| (owners[node_of(item) as usize], class, is_lone(item)))
        .collect();
    owned.sort_unstable();
    let mut tallies = vec![NodeLabels::default(); selected.len()];
    for labels in owned.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        if let Some(tally) =
            tallies.get_mut(labels[0].0 as usize).filter(|tally| labels.len() as f64 > tally.labels)
        {
            let lone = labels.iter().filter(|label| label.2).count();
            *tally = NodeLabels { class: labels[0].1, labels: labels.len() as f64, lone };
        }
    }
    let whole = |owner: u32| &tree.nodes[selected[owner as usize] as usize];
    let is_missed = |owner: u32, mass: f64| {
        mass * tallies[owner as usize].labels >= MISSING_LABELS * (whole(owner).mass - mass)
    };

    let mut has_label = vec![false; tree.nodes.len()];
    labelled.iter().for_each(|&(item, _)| has_label[node_of(item) as usize] = true);
    (0..tree.root()).for_each(|node| has_label[tree.nodes[node].parent as usize] |= has_label[node]);
    for node in (0..tree.root()).rev() {
        let (owner, parent) = (owners[node], tree.nodes[node].parent as usize);
        let is_kept = owner != NONE
            && tallies[owner as usize].lone >= LEAST_LONE_LABELS
            && selection.allows(whole(owner).mass)
            && (has_label[node] || !is_missed(owner, tree.nodes[node].mass))
            && (selected[owner as usize] as usize == node || owners[parent] != NONE);
        owners[node] = if is_kept { owner } else { NONE };
    }
    let owner_of = |item: usize| owners[node_of(item as u32) as usize];

    // A cluster is taken whole or not at all: by the owner of its densest item, if its labels allow.
    let mut densest = vec![(f64::INFINITY, NONE); draft.clusters.len()];
    for item in (0..draft.labels.len()).filter(|&item| draft.is_member[item]) {
        let best = &mut densest[draft.labels[item] as usize];
        if tree.exits[item].radius < best.0 {
            *best = (tree.exits[item].radius, owner_of(item));
        }
    }
    let taker = |cluster: usize| {
        let owner = densest[cluster].1;
        let may_take = |tally: &NodeLabels| match &classes_in[cluster][..] {
            [] => !is_missed(owner, draft.clusters[cluster].size),
            classes => classes.iter().all(|&class| class == tally.class),
        };
        if tallies.get(owner as usize).is_some_and(may_take) { owner } else { NONE }
    };
    let takers: Vec<u32> = (0..draft.clusters.len()).map(taker).collect();
    let mut gathered = vec![None; selected.len()];
    for item in 0..draft.labels.len() {
        let taker = takers.get(draft.labels[item] as usize).copied().unwrap_or(NONE);
        let joins = !draft.is_member[item] && owner_of(item) != NONE;
        let owner = if joins { owner_of(item) } else { taker };
        if let Some(label) = gathered.get_mut(owner as usize) {
            let node = whole(owner);
            draft.labels[item] = *label.get_or_insert_with(|| draft.add(node.birth.next_down(), node.death));
            draft.is_member[item] |= joins;
        }
    }
    Ok(())
}
