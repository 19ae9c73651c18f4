//! The core distances of bubbles.

use super::Shapes;
use crate::neighbours::{Nearest, Queries, Space, reaches};
use crate::parallel::{indices_where, tabulate};
use crate::{Monitor, Result};

/// For each bubble, the others by the distance of their means, as many as its largest core distance needs.
#[derive(Debug)]
pub(super) struct Surroundings(Vec<Box<[u32]>>);

impl Surroundings {
    pub fn find(space: &Space, min_samples: usize, monitor: &Monitor) -> Result<Self> {
        let (masses, mut lists) = (space.masses(), vec![Box::default(); space.len()]);
        let mut short = indices_where(space.len(), |bubble| !reaches(masses[bubble], min_samples));
        let typical = min_samples as f64 * space.len() as f64 / masses.iter().sum::<f64>();
        crate::memory::reserve(
            8.0 * short.len() as f64 * typical.min(space.len() as f64),
            "use fewer bubbles or a smaller min_samples",
        )?;
        let mut width = (1.5 * typical).min(space.len() as f64) as usize + 2;
        while !short.is_empty() {
            monitor.begin("core distances", short.len())?;
            let enough = |bubble: u32, nearest: Nearest| {
                let (found, mut mass) = (nearest.finish(), masses[bubble as usize]);
                let last = found.iter().position(|near| {
                    mass += masses[near.1 as usize];
                    reaches(mass, min_samples)
                });
                let count = last.map(|last| last + 1).or((found.len() < width).then_some(found.len()))?;
                Some(found[..count].iter().map(|near| near.1).collect())
            };
            let mut found =
                space.search(Queries::Items, &short, monitor, |_| Nearest::new(width), enough)?.into_iter();
            short
                .retain(|&bubble| found.next().flatten().map(|list| lists[bubble as usize] = list).is_none());
            width = (3 * width).min(space.len());
        }
        Ok(Self(lists))
    }

    /// Reduced. Each is the largest value that the paper's equation 2 takes up to `min_samples`. That rises
    /// within each neighbour to the distance of its mean, so only the last two neighbours count.
    pub fn cores(&self, space: &Space, shapes: &Shapes, min_samples: usize) -> Vec<f64> {
        let (masses, wanted) = (space.masses(), min_samples as f64);
        tabulate(space.len(), |bubble| {
            let (own, mut mass, mut previous) = (bubble as u32, masses[bubble], bubble as u32);
            let within = shapes.within(own, wanted);
            if reaches(mass, min_samples) {
                return within;
            }
            for &other in &self.0[bubble] {
                if reaches(mass + masses[other as usize], min_samples) {
                    let last = shapes.reaching(other, space.reduced(own, other), wanted - mass);
                    return within.max(space.reduced(own, previous)).max(last);
                }
                (mass, previous) = (mass + masses[other as usize], other);
            }
            f64::INFINITY
        })
    }
}
