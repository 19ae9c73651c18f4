//! Where to draw the condensed tree: each cluster hangs from its parent, and narrows as its rows leave.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::condensed::CondensedTree;
use super::result::Hierarchy;
use crate::Result;
use crate::data::NONE;
use crate::error::require;
use crate::params::parameters;

/// How much of the tree to lay out, and to what scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct IcicleParams {
    /// The most tips. The smallest branches are left out, first those within selected clusters.
    pub max_leaves: usize,
    /// The most steps in one outline.
    pub steps: usize,
    /// The space between neighbours, as a share of the mean room of a tip.
    pub gap: f64,
    /// Whether widths follow the logarithm of the mass, and not the mass.
    pub log_size: bool,
}

parameters!(IcicleParams { max_leaves, steps, gap, log_size });

impl Default for IcicleParams {
    fn default() -> Self {
        Self { max_leaves: 64, steps: 48, gap: 0.6, log_size: false }
    }
}

/// A cluster's size from one level down to the next step's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// One over the radius.
    pub lambda: f64,
    /// The mass that is left.
    pub mass: f64,
    /// As a share of the whole picture's width.
    pub width: f64,
}

/// A cluster, down to its next split that is drawn. A branch that is left out leaves it as noise does.
#[derive(Debug, Clone, PartialEq)]
pub struct Icicle {
    /// The node of the condensed tree at its top.
    pub node: usize,
    /// The place in the list of the icicle that it hangs from, which is before its own.
    pub parent: Option<usize>,
    /// The label of the selected cluster that it is, or lies within.
    pub cluster: Option<usize>,
    /// From 0 to 1.
    pub centre: f64,
    /// From its birth to its end. The last step only marks the end.
    pub outline: Vec<Step>,
    /// Whether a branch of it was left out.
    pub folded: bool,
}

/// `selected` holds (label, node). The root comes first, and no two icicles overlap.
fn icicles(
    tree: &CondensedTree,
    masses: &[f64],
    selected: impl Iterator<Item = (usize, usize)>,
    params: &IcicleParams,
) -> Vec<Icicle> {
    let mut cluster_of = vec![None; tree.nodes.len()];
    selected.for_each(|(label, node)| cluster_of[node] = Some(label));
    for node in (0..tree.root()).rev() {
        cluster_of[node] = cluster_of[node].or(cluster_of[tree.nodes[node].parent as usize]);
    }
    let drawn = drawn_nodes(tree, &cluster_of, params.max_leaves);
    let mut n_drawn_children = vec![0; drawn.len()];
    (0..tree.root())
        .for_each(|node| n_drawn_children[tree.nodes[node].parent as usize] += u32::from(drawn[node]));

    let (mut icicles, mut ends) = (Vec::<Icicle>::new(), Vec::new());
    let (mut icicle_of, mut losses) = (vec![NONE; drawn.len()], Vec::new());
    for (node, this) in tree.nodes.iter().enumerate().rev() {
        let above = this.parent as usize;
        let parent = icicle_of.get(above).filter(|&&at| at != NONE).map(|&at| at as usize);
        match parent {
            None if !drawn[node] => {}
            Some(at) if !drawn[node] => {
                icicles[at].folded = true;
                losses.push((at as u32, lambda(this.birth), this.mass));
            }
            Some(at) if n_drawn_children[above] == 1 && cluster_of[node] == cluster_of[above] => {
                (icicle_of[node], ends[at]) = (at as u32, lambda(this.death));
            }
            _ => {
                icicle_of[node] = icicles.len() as u32;
                let (cluster, outline) = (cluster_of[node], Vec::new());
                icicles.push(Icicle { node, parent, cluster, centre: 0.0, outline, folded: false });
                ends.push(lambda(this.death));
            }
        }
    }
    let exits = tree.exits.iter().zip(masses).filter(|(exit, _)| drawn[exit.node as usize]);
    losses.extend(exits.map(|(exit, &mass)| (icicle_of[exit.node as usize], lambda(exit.radius), mass)));
    losses.par_sort_unstable_by_key(|&(at, lambda, mass)| (at, lambda.to_bits(), mass.to_bits()));

    let mut rest = &losses[..];
    for (at, icicle) in icicles.iter_mut().enumerate() {
        let own = rest.split_off(..rest.partition_point(|loss| loss.0 as usize == at)).unwrap_or_default();
        let top = &tree.nodes[icicle.node];
        icicle.outline = outline(lambda(top.birth), ends[at], top.mass, own, params);
    }
    arrange(&mut icicles, params.gap);
    icicles
}

/// As in the table of the tree, rows that are all equal leave at 1.
fn lambda(radius: f64) -> f64 {
    if radius > 0.0 { 1.0 / radius } else { 1.0 }
}

/// Which nodes are drawn. A node's heaviest child continues its branch, and every other child starts a new one, which
/// counts towards `max_leaves`.
fn drawn_nodes(tree: &CondensedTree, cluster_of: &[Option<usize>], max_leaves: usize) -> Vec<bool> {
    let mut branches = Vec::new();
    for (parent, mut children) in tree.children().into_iter().enumerate() {
        children.sort_by_key(|&child| Reverse(tree.nodes[child as usize].mass.to_bits()));
        let key = |&child: &u32| {
            let mass = tree.nodes[child as usize].mass;
            (cluster_of[parent].is_some(), Reverse(mass.to_bits()), Reverse(child))
        };
        branches.extend(children.iter().skip(1).map(key));
    }
    branches.sort_unstable();
    let mut drawn = vec![true; tree.nodes.len()];
    branches.iter().skip(max_leaves - 1).for_each(|&(.., Reverse(node))| drawn[node as usize] = false);
    (0..tree.root()).rev().for_each(|node| drawn[node] &= drawn[tree.nodes[node].parent as usize]);
    drawn
}

/// Takes a step whenever the width has fallen by its share of the first.
fn outline(
    birth: f64,
    end: f64,
    mut mass: f64,
    losses: &[(u32, f64, f64)],
    params: &IcicleParams,
) -> Vec<Step> {
    let step = |lambda, mass: f64| Step {
        lambda,
        mass,
        width: if params.log_size { libm::log1p(mass) } else { mass },
    };
    let mut steps = vec![step(birth, mass)];
    let least_fall = steps[0].width / params.steps as f64;
    for level in losses.chunk_by(|a, b| a.1 == b.1).take_while(|level| level[0].1 < end) {
        mass = (mass - level.iter().map(|loss| loss.2).sum::<f64>()).max(0.0);
        let next = step(level[0].1, mass);
        if steps[steps.len() - 1].width - next.width > least_fall {
            steps.push(next);
        }
    }
    steps.push(step(end, mass));
    steps
}

/// Gives each icicle room for itself and for all below it, the widest child first.
fn arrange(icicles: &mut [Icicle], gap: f64) {
    // The room of each icicle, and that of its children side by side.
    let rooms = |gap: f64| {
        let mut rooms = vec![(0.0, 0.0); icicles.len()];
        for (at, icicle) in icicles.iter().enumerate().rev() {
            rooms[at].0 = (icicle.outline[0].width + gap).max(rooms[at].1);
            if let Some(parent) = icicle.parent {
                rooms[parent].1 += rooms[at].0;
            }
        }
        rooms
    };
    let tight = rooms(0.0);
    let rooms = rooms(gap * tight[0].0 / tight.iter().filter(|room| room.1 == 0.0).count() as f64);
    let mut order: Vec<usize> = (0..icicles.len()).collect();
    order.sort_by_key(|&at| (icicles[at].parent, Reverse(icicles[at].outline[0].mass.to_bits())));
    let (whole, mut next_left) = (rooms[0].0, vec![0.0; icicles.len()]);
    for at in order {
        let mut centre = rooms[at].0 / 2.0;
        if let Some(parent) = icicles[at].parent {
            centre += next_left[parent];
            next_left[parent] += rooms[at].0;
        }
        next_left[at] = centre - rooms[at].1 / 2.0;
        icicles[at].centre = centre / whole;
        icicles[at].outline.iter_mut().for_each(|step| step.width /= whole);
    }
}

impl Hierarchy {
    /// Lays out the condensed tree. The root comes first, and no two icicles overlap.
    pub fn icicles(&self, params: &IcicleParams) -> Result<Vec<Icicle>> {
        self.icicles_marking(std::iter::empty(), params)
    }

    /// The same with some nodes marked. `selected` gives the label and the node of each.
    pub(crate) fn icicles_marking(
        &self,
        selected: impl Iterator<Item = (usize, usize)>,
        params: &IcicleParams,
    ) -> Result<Vec<Icicle>> {
        let &IcicleParams { max_leaves, steps, gap, .. } = params;
        require!(max_leaves >= 1, "max_leaves", "must be at least 1, got {max_leaves}");
        require!(steps >= 1, "steps", "must be at least 1, got {steps}");
        require!((0.0..=1e6).contains(&gap), "gap", "must be from 0 to 1000000, got {gap}");
        Ok(icicles(self.condensed(), self.graph().masses(), selected, params))
    }
}
