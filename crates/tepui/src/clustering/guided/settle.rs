//! Moving single rows, so that whatever splits and joins left unmet is met.

use std::collections::BTreeMap;

use super::draft::Draft;
use super::groups::Groups;
use crate::data::NONE;
use crate::graph::Affinity;
use crate::hierarchy::Hierarchy;
use crate::select::Selection;

/// The cluster that each group has been given.
struct Homes<'a> {
    groups: &'a Groups,
    /// For each group, those that a cannot-link parts it from.
    rivals: Vec<Vec<u32>>,
    /// `NONE` until it has one.
    of_group: Vec<u32>,
    /// For each cluster that there was at first, whether a group with a class has it.
    has_class: Vec<bool>,
}

impl<'a> Homes<'a> {
    fn new(groups: &'a Groups, n_clusters: usize) -> Self {
        let mut rivals = vec![Vec::new(); groups.len()];
        for &(a, b) in &groups.cannot_link {
            let [a, b] = [a, b].map(|item| groups.of_item[item as usize]);
            rivals[a as usize].push(b);
            rivals[b as usize].push(a);
        }
        Self { groups, rivals, of_group: vec![NONE; groups.len()], has_class: vec![false; n_clusters] }
    }

    /// Gives a group the cluster, unless it has one or a rival is there. Returns whether it has one now.
    fn offer(&mut self, group: usize, cluster: u32) -> bool {
        let has_class = self.groups.classes[group] != NONE;
        let is_taken = self.of_group[group] != NONE
            || (has_class && self.has_class[cluster as usize])
            || self.rivals[group].iter().any(|&rival| self.of_group[rival as usize] == cluster);
        if !is_taken {
            self.of_group[group] = cluster;
            if has_class {
                self.has_class[cluster as usize] = true;
            }
        }
        self.of_group[group] != NONE
    }
}

/// Each group goes to the cluster where its rows are most typical, and the strongest claim to a cluster comes first.
///
/// A row that is left over becomes noise, if only cannot-links name it and noise stays. Otherwise its group goes to a cluster
/// beside it that guidance concerns, to any cluster if their count was given, or at last to a new one.
pub(super) fn settle(
    draft: &mut Draft,
    hierarchy: &Hierarchy,
    graph: Option<&Affinity>,
    groups: &Groups,
    typicality: &[f32],
    selection: &Selection,
) {
    let mut homes = Homes::new(groups, draft.clusters.len());
    let mut is_concerned = vec![false; draft.clusters.len()];
    for (group, cluster) in claims(draft, groups, typicality) {
        homes.offer(group, cluster);
        is_concerned[cluster as usize] = true;
    }
    let mut items = vec![Vec::new(); groups.len()];
    groups.members.iter().for_each(|&(item, group)| items[group as usize].push(item as usize));
    // For each cluster, the new clusters made for rows that cannot-links drove out of it. Later such rows try those
    // first.
    let mut annexes = BTreeMap::<u32, Vec<u32>>::new();
    for (group, items) in items.iter().enumerate() {
        let (is_tie, has_class) = (groups.is_tie[group], groups.classes[group] != NONE);
        if !is_tie && !draft.is_placed(items[0]) {
            continue;
        }
        if homes.of_group[group] == NONE && (is_tie || has_class || draft.assigns_noise) {
            let mut candidates = graph.map_or_else(Vec::new, |graph| clusters_near(items, draft, graph));
            if selection.n_clusters.is_some() {
                candidates.extend(0..is_concerned.len() as u32);
                candidates.retain(|&cluster| (cluster as usize) < is_concerned.len());
            } else {
                // A class would give its name to a whole cluster that none of its rows is in.
                candidates.retain(|&cluster| !has_class && is_concerned.get(cluster as usize) == Some(&true));
            }
            let shared = (!has_class && !is_tie).then(|| annexes.entry(draft.labels[items[0]]).or_default());
            candidates.extend(shared.as_deref().into_iter().flatten());
            if !candidates.into_iter().any(|cluster| homes.offer(group, cluster)) {
                let radius = |&item: &usize| hierarchy.core_distance(item as u32);
                let radius = items.iter().map(radius).fold(f64::MAX, f64::min);
                homes.of_group[group] = draft.add(radius, radius);
                shared.into_iter().for_each(|shared| shared.push(homes.of_group[group]));
            }
        }
        for &item in items {
            if draft.labels[item] != homes.of_group[group] || !draft.is_placed(item) {
                draft.place(item, homes.of_group[group]);
            }
        }
    }
}

/// The (group, cluster) pairs in which the cluster holds rows of the group, by their total typicality, highest first.
fn claims(draft: &Draft, groups: &Groups, typicality: &[f32]) -> Vec<(usize, u32)> {
    let mut claims = BTreeMap::<_, f32>::new();
    for &(item, group) in groups.members.iter().filter(|member| draft.is_placed(member.0 as usize)) {
        *claims.entry((group as usize, draft.labels[item as usize])).or_default() +=
            typicality[item as usize];
    }
    strongest_first(claims)
}

/// The clusters within two steps of the items, by the weight of the edges that lead there.
fn clusters_near(items: &[usize], draft: &Draft, graph: &Affinity) -> Vec<u32> {
    let mut weights = BTreeMap::<_, f32>::new();
    for &(near, first) in items.iter().flat_map(|&item| graph.of(item)) {
        for &(other, second) in graph.of(near as usize) {
            *weights.entry(draft.labels[other as usize]).or_default() += (first * second) as f32;
        }
    }
    strongest_first(weights)
}

fn strongest_first<T>(weights: BTreeMap<T, f32>) -> Vec<T> {
    let mut weights = Vec::from_iter(weights);
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    weights.into_iter().map(|entry| entry.0).collect()
}
