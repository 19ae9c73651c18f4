//! The core distances of bubbles. They never fall as `min_samples` grows.

use super::growth::Growth;
use super::shapes::{BubbleDistance, Shapes};
use crate::data::mass_suffices;
use crate::graph::{Nearest, Queries, Space};
use crate::parallel::{indices_where, tabulate};
use crate::{Monitor, Result, memory};

/// What each bubble's core distances are read from, up to the largest `min_samples`.
#[derive(Debug)]
pub(super) enum Surroundings {
    Neighbours(Vec<Box<[u32]>>),
    Growth(Vec<Growth>),
}

impl Surroundings {
    pub fn find(space: &Space, shapes: &Shapes, min_samples: usize, monitor: &Monitor) -> Result<Self> {
        let lists = neighbours(space, min_samples, monitor)?;
        Ok(match shapes.rule {
            BubbleDistance::Paper => Self::Neighbours(lists),
            BubbleDistance::Cloud => {
                Self::Growth(Growth::of_all(space, shapes, &lists, min_samples, monitor)?)
            }
        })
    }

    /// Reduced. A bubble with enough rows of its own needs no others.
    pub fn cores(&self, space: &Space, shapes: &Shapes, min_samples: usize) -> Vec<f64> {
        tabulate(space.len(), |bubble| {
            let shape = &shapes.shapes[bubble];
            shape.holding(min_samples as f64, shapes.dim).powi(2).max(match self {
                _ if mass_suffices(shape.mass, min_samples) => 0.0,
                Self::Neighbours(lists) => by_equation_2(space, shapes, bubble, &lists[bubble], min_samples),
                Self::Growth(all) => all[bubble].reaching(min_samples),
            })
        })
    }
}

/// The largest value that the paper's equation 2 takes up to `min_samples`. Within each neighbour it rises
/// to the distance of that one's mean, so only the last two neighbours count.
fn by_equation_2(space: &Space, shapes: &Shapes, bubble: usize, list: &[u32], min_samples: usize) -> f64 {
    let (own, mut mass, mut previous) = (bubble as u32, shapes.shapes[bubble].mass, bubble as u32);
    for &other in list {
        let shape = &shapes.shapes[other as usize];
        if mass_suffices(mass + shape.mass, min_samples) {
            let depth = shape.holding(min_samples as f64 - mass, shapes.dim);
            return space.reduced(own, previous).max(shape.beyond_surface(space.reduced(own, other), depth));
        }
        (mass, previous) = (mass + shape.mass, other);
    }
    f64::INFINITY
}

/// For each bubble, the others of the nearest means, until they hold `min_samples` rows with it. No list
/// is made for a bubble that holds them alone, or if all bubbles together do not.
fn neighbours(space: &Space, min_samples: usize, monitor: &Monitor) -> Result<Vec<Box<[u32]>>> {
    let (masses, mut lists) = (space.masses(), vec![Box::default(); space.len()]);
    let total: f64 = masses.iter().sum();
    let mut short = indices_where(space.len(), |at| {
        mass_suffices(total, min_samples) && !mass_suffices(masses[at], min_samples)
    });
    let typical = (min_samples as f64 / total).min(1.0) * space.len() as f64;
    memory::reserve(64.0 * short.len() as f64 * typical, "use fewer bubbles or a smaller min_samples")?;
    let mut width = (1.5 * typical) as usize + 2;
    while !short.is_empty() {
        monitor.begin("core distances", short.len())?;
        let enough = |bubble: u32, nearest: Nearest| {
            let (found, mut mass) = (nearest.finish(), masses[bubble as usize]);
            let last = found.iter().position(|near| {
                mass += masses[near.1 as usize];
                mass_suffices(mass, min_samples)
            });
            let count = last.map(|last| last + 1).or((found.len() < width).then_some(found.len()))?;
            Some(found[..count].iter().map(|near| near.1).collect())
        };
        let mut found =
            space.search(Queries::Items, &short, monitor, |_| Nearest::new(width), enough)?.into_iter();
        short.retain(|&bubble| found.next().flatten().map(|list| lists[bubble as usize] = list).is_none());
        width = (3 * width).min(space.len());
    }
    Ok(lists)
}
