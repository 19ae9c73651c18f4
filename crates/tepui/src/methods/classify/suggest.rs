//! The items most worth labelling next: where much mass is uncertain and no label is near.

use super::table::{ClassTable, top_two};
use crate::graph::{Affinity, Smoother, Space, Steps, WIDE};
use crate::parallel::tabulate;
use crate::{Monitor, Result};

/// How far a label's benefit is taken to reach.
const BENEFIT: (f64, Steps) = (0.2, Steps::Exactly(6));
/// A region counts as half covered at this share of the average cover. On the tuning sets, 0.03 to 0.3 do nearly alike.
const HALF_COVERED: f32 = 0.1;

/// Picks up to `count` items one after the other, each time treating the earlier picks as labelled.
/// `beliefs` is the current classification, if there are two classes to be unsure between.
pub(crate) fn suggest(
    space: &Space,
    graph: &Affinity,
    labelled: &[u32],
    beliefs: Option<&ClassTable>,
    count: usize,
    monitor: &Monitor,
) -> Result<Vec<u32>> {
    let n = space.len();
    let smoother = Smoother::<f32>::new(graph);
    let degree = |item: usize| smoother.degrees[item].max(1e-6);
    let (volume, heaviest) =
        ((0..n).map(degree).sum::<f64>(), space.masses().iter().copied().fold(0.0, f64::max));
    // Scaled so that one label adds an average of 1 over all items.
    let cover_of = |items: &[u32]| {
        let mut sources = vec![[0.0]; n];
        items
            .iter()
            .for_each(|&item| sources[item as usize] = [(WIDE.0 * volume / degree(item as usize)) as f32]);
        smoother.solve(&sources, WIDE.0, WIDE.1, monitor)
    };
    let need = tabulate(n, |item| {
        let (first, second) = beliefs.map_or((0.0, 0.0), |table| top_two(table.row(item), 0.0));
        (space.masses()[item] / heaviest) as f32 * (1.05 - first + second)
    });
    // A well-connected item passes its label on further.
    let influence = tabulate(n, |item| libm::pow(degree(item), 0.1) as f32);
    let (mut taken, mut cover, mut picks) = (vec![false; n], cover_of(labelled)?, Vec::new());
    labelled.iter().for_each(|&item| taken[item as usize] = true);
    monitor.begin("choosing rows", count)?;
    while picks.len() < count {
        let half = HALF_COVERED * (labelled.len() + picks.len() + 1) as f32;
        let wants = tabulate(n, |item| [need[item] / (1.0 + cover[item][0] / half)]);
        let gains = smoother.solve(&wants, BENEFIT.0, BENEFIT.1, monitor)?;
        let gain = |item: usize| gains[item][0] * influence[item];
        let Some(pick) =
            (0..n).rev().filter(|&item| !taken[item]).max_by(|&a, &b| gain(a).total_cmp(&gain(b)))
        else {
            break;
        };
        taken[pick] = true;
        picks.push(pick as u32);
        cover.iter_mut().zip(cover_of(&[pick as u32])?).for_each(|(cover, [more])| cover[0] += more);
        monitor.advance(1)?;
    }
    Ok(picks)
}
