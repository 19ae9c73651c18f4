//! The default classifier: the graph's [blend](super::blend), pooled with models of the features by as much as held-out
//! labels show to help, and calibrated on those labels.

use super::blend::{BLEND_NEIGHBOURS, Blender, blend};
use super::columns::is_embedding;
use super::discriminant::{ClassMeans, Covariance, Discriminant};
use super::folds::{FOLDS, Folds};
use super::forest::Forest;
use super::pool::{
    ENOUGH_TO_CHOOSE, FOR_EMBEDDINGS, HeldOut, Pool, Weights, choose_sharpness, choose_weights,
};
use super::table::{ClassTable, doubt};
use super::unlabelled::UnlabelledClasses;
use crate::data::{ClassCounts, NONE, Points};
use crate::graph::{DensityGraph, Space};
use crate::parallel::{indices_where, spread};
use crate::{Monitor, Result};

/// The weights for rows other than embeddings, until labels show otherwise.
const GRAPH_ALONE: Weights = [1.0, 0.0, 0.0];
/// Beyond twice this many items, labels are held out on a graph of a sample, so that its cost does not grow.
const TRIAL_ITEMS: usize = 12_000;
/// Up to this many items, a fold takes only milliseconds.
const CHEAP_ITEMS: usize = 5_000;
/// The most labels in that sample, beside the first two of each class.
const TRIAL_LABELS: usize = 4_000;

/// What new rows are classified from: the mean of their nearest items' shares on the graph, and then the pool.
#[derive(Debug, Clone)]
pub(crate) struct Pooled {
    pub(super) graph_shares: ClassTable,
    /// For each item, the chance that its class has a label.
    pub(super) known: Vec<f32>,
    pub(super) pool: Pool,
}

/// What the held-out labels showed.
struct Trial {
    held_out: Vec<HeldOut>,
    unlabelled_classes: UnlabelledClasses,
    forest: Option<Forest>,
}

impl Pooled {
    pub fn new(graph: &DensityGraph, counts: &ClassCounts, monitor: &Monitor) -> Result<Self> {
        let (space, n_labels) = (graph.space()?, counts.by_item().count());
        let blender = Blender::of_graph(graph, counts, monitor)?;
        let blend = blend(&blender, counts, monitor)?;
        let means = ClassMeans::new(space, counts, &blend.table);
        let covariance = means.as_ref().and_then(|means| Covariance::new(space, means, n_labels));
        // A sample of a given neighbour graph would fall apart.
        let trial = if space.len() <= 2 * TRIAL_ITEMS || matches!(*space.points, Points::Graph(_)) {
            Trial::new(&blender, counts, covariance.as_ref(), monitor)?
        } else {
            let (sample, counts) = sample(space, counts);
            Trial::new(
                &Blender::of_space(sample, &counts, &monitor.quiet())?,
                &counts,
                covariance.as_ref(),
                monitor,
            )?
        };
        let weights =
            choose_weights(&trial.held_out, if is_embedding(space) { FOR_EMBEDDINGS } else { GRAPH_ALONE });
        let sharpness =
            choose_sharpness(&trial.held_out, weights, n_labels as f64 / counts.classes.len() as f64);
        let means = means.filter(|_| weights[1] > 0.0);
        let discriminant = means.and_then(|means| Discriminant::new(space, &means, covariance.as_ref()));
        let forest = trial.forest.filter(|_| weights[2] > 0.0);
        let mut known = trial.unlabelled_classes.known(&blend.cover, &unlabelled(space, counts));
        counts.entries.iter().for_each(|entry| known[entry.0 as usize] = 1.0);
        let mut graph_shares = blend.table;
        if trial.held_out.is_empty() {
            // Nothing has tested these chances, so they only make the shares less sure.
            graph_shares.update(|item, shares| doubt(shares, known[item]));
            known.fill(1.0);
        }
        Ok(Self { graph_shares, known, pool: Pool { weights, sharpness, discriminant, forest } })
    }

    /// The items' own distributions.
    pub fn table(&self, space: &Space, counts: &ClassCounts) -> Result<ClassTable> {
        let mut table = ClassTable::zeros(space.len(), self.graph_shares.width)?;
        let class_of = counts.majority_of_each(space.len());
        table.update(|item, shares| {
            if class_of[item] == NONE {
                shares.copy_from_slice(self.graph_shares.row(item));
                self.pool.apply(&space.points, item, shares, self.known[item]);
            }
        });
        table.pin(counts);
        Ok(table)
    }
}

impl Trial {
    fn new(
        blender: &Blender,
        counts: &ClassCounts,
        covariance: Option<&Covariance>,
        monitor: &Monitor,
    ) -> Result<Self> {
        // Each fold costs as much as the classification itself, so on many items at most three are hidden.
        let is_costly =
            blender.space.len() > CHEAP_ITEMS && 2 * 3 * counts.entries.len() < FOLDS * ENOUGH_TO_CHOOSE;
        let folds =
            Folds::new(&blender.space, counts, if is_costly { 3 } else { FOLDS }).with_forest(monitor)?;
        let unlabelled = unlabelled(&blender.space, counts);
        let (mut held_out, mut unlabelled_classes) =
            (Vec::new(), UnlabelledClasses::prior(&blender.graph, counts));
        monitor.begin("holding out labels", folds.folds.len())?;
        for fold in &folds.folds {
            if 2 * held_out.len() < ENOUGH_TO_CHOOSE {
                let kept = folds.without(fold);
                let blend = blend(blender, &kept, &monitor.quiet())?;
                let means = ClassMeans::new(&blender.space, &kept, &blend.table);
                let more = folds.opinions(fold, means, covariance, |item| blend.table.row(item).to_vec());
                unlabelled_classes.observe(
                    &blend,
                    &Vec::from_iter(more.iter().map(|one| one.item)),
                    &unlabelled,
                );
                held_out.extend(more);
            }
            monitor.advance(1)?;
        }
        Ok(Self { held_out, unlabelled_classes, forest: folds.forest })
    }
}

fn unlabelled(space: &Space, counts: &ClassCounts) -> Vec<u32> {
    let mut is_labelled = vec![false; space.len()];
    counts.entries.iter().for_each(|entry| is_labelled[entry.0 as usize] = true);
    indices_where(space.len(), |item| !is_labelled[item])
}

/// The space of a sample of the labelled and of the unlabelled items, and the labels in it.
fn sample(space: &Space, counts: &ClassCounts) -> (Space, ClassCounts) {
    let unlabelled = unlabelled(space, counts);
    let mut items: Vec<u32> = spread(unlabelled.len(), TRIAL_ITEMS).map(|at| unlabelled[at]).collect();
    items.extend(spread(counts.entries.len(), TRIAL_LABELS).map(|at| counts.entries[at].0));
    let mut seen = vec![0; counts.classes.len()];
    for &(item, class, _) in &counts.entries {
        seen[class as usize] += 1;
        items.extend((seen[class as usize] <= 2).then_some(item));
    }
    items.sort_unstable();
    items.dedup();
    let (sample, originals) = space.subset(&items, BLEND_NEIGHBOURS);
    let mut new_item = vec![NONE; space.len()];
    originals.iter().zip(0..).for_each(|(&original, item)| new_item[original as usize] = item);
    (sample, counts.renumbered(|item| Some(new_item[item as usize]).filter(|&item| item != NONE)))
}
