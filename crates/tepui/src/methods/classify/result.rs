//! A class and a confidence for every row, fitted or new.

use super::audit::LabelAudit;
use super::auto::Pooled;
use super::blend::BLEND_NEIGHBOURS;
use super::table::{ClassTable, doubt, sum_to_one};
use crate::clustering::Clustering;
use crate::data::{ClassCounts, Data, Labels, NONE, Points};
use crate::graph::{Affinity, DensityGraph, Nearest, PLAIN_STEEPNESS, Queries};
use crate::graph::{FOREIGN, Novelty, Placement, UNUSUAL};
use crate::hierarchy::Hierarchy;
use crate::parallel::{indices_where, tabulate};
use crate::{Monitor, Result, memory};

/// A new row is trusted in full up to this many times its nearest item's own neighbourhood.
const FAMILIAR: f64 = 2.0;

/// How a new row gets its distribution.
#[derive(Debug, Clone)]
pub(crate) enum Rule {
    /// The weighted mean of its nearest items'.
    Neighbours,
    /// The same on the graph alone, and then pooled with the models of the features.
    Pooled(Box<Pooled>),
    /// That of the item where it joins the tree.
    Tree(Hierarchy),
    /// The same, but only if it joins one of the groups.
    Groups,
}

/// The classes of the fitted rows. A row that no label reaches gets -1, or a confidence near chance.
#[derive(Debug, Clone)]
pub struct Classification {
    pub(crate) graph: DensityGraph,
    pub(crate) classes: Vec<i32>,
    /// The given (row, class index) pairs. A labelled row keeps its label even where equal rows disagree.
    pub(crate) given: Vec<(u32, u32)>,
    pub(crate) table: ClassTable,
    pub(crate) guests: ClassTable,
    pub(crate) rule: Rule,
    pub(crate) groups: Option<Clustering>,
}

/// The classes of new rows.
#[derive(Debug, Clone, PartialEq)]
pub struct ClassPrediction {
    /// The class of each row, or -1.
    pub labels: Vec<i32>,
    /// See [`Classification::confidences`].
    pub confidences: Vec<f32>,
    /// Rows by [classes](Classification::classes). An unknown row's distribution is uniform.
    pub distributions: Vec<f32>,
    /// How unlike all the fitted rows each row is, from 0 to 1; NaN for a row with a missing value.
    pub novelty: Vec<f64>,
}

/// A row's distribution: borrowed, or all on one given class.
#[derive(Clone, Copy)]
enum Belief<'a> {
    Spread(&'a [f32]),
    Given(u32),
}

impl Belief<'_> {
    /// The index and the share of the likeliest class; -1 and 0 if there is none.
    fn top(self) -> (i32, f32) {
        match self {
            Self::Given(class) => (class as i32, 1.0),
            Self::Spread(row) => {
                let class = ClassTable::likeliest(row);
                (class, row.get(class as usize).copied().unwrap_or(0.0))
            }
        }
    }
}

impl Classification {
    pub(crate) fn new(
        graph: &DensityGraph,
        labels: &Labels,
        counts: ClassCounts,
        table: ClassTable,
        rule: Rule,
        groups: Option<Clustering>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (classes, rows) = (counts.classes, graph.rows());
        let index = |row: usize| Some((row as u32, classes.binary_search(&labels[row]).ok()? as u32));
        let given = (0..labels.len())
            .filter(|&row| labels[row] >= 0 && rows.item_of_row[row] != NONE)
            .filter_map(index)
            .collect();
        let guests = ClassTable::zeros(0, classes.len())?;
        let mut classification = Self { graph: graph.clone(), classes, given, table, guests, rule, groups };
        let ids: Vec<u32> = (0..rows.guests.len() as u32).collect();
        let novelty = graph.novelty_of_guests(monitor)?;
        classification.guests =
            classification.extend_to_familiar(&rows.guest_points, &ids, &novelty, None, monitor)?.0;
        Ok(classification)
    }

    /// The graph that this came from.
    pub fn graph(&self) -> &DensityGraph {
        &self.graph
    }

    /// The known classes, ascending. They are the columns of a distribution.
    pub fn classes(&self) -> &[i32] {
        &self.classes
    }

    /// The groups, for the methods that find any: SSDBSCAN++ and HISSCLU.
    pub fn groups(&self) -> Option<&Clustering> {
        self.groups.as_ref()
    }

    /// The class of each fitted row, or -1.
    pub fn labels(&self) -> Vec<i32> {
        self.labels_of(&self.beliefs())
    }

    /// The share of that class in each fitted row's distribution; 0 for an unknown row. The default method multiplies it by
    /// the chance that the row's class has a label at all, which makes it the chance of being right.
    pub fn confidences(&self) -> Vec<f32> {
        confidences_of(&self.beliefs())
    }

    /// Fitted rows by classes. An unknown row's distribution is uniform.
    pub fn distributions(&self) -> Result<Vec<f32>> {
        self.distributions_of(&self.beliefs())
    }

    /// Rates the given labels, as [`DensityGraph::audit`] does. The method that classified the rows plays no part.
    pub fn audit(&self, monitor: &Monitor) -> Result<LabelAudit> {
        let mut labels = vec![-1; self.graph.n_rows()];
        self.given.iter().for_each(|&(row, class)| labels[row as usize] = self.classes[class as usize]);
        self.graph.audit(&labels, monitor)
    }

    /// Classifies new rows. A row equal to a fitted one takes that row's distribution.
    ///
    /// A [foreign](FOREIGN) row is unknown. So is an [unusual](UNUSUAL) one, unless its class is clear: the limit on
    /// novelty rises from the one to the other with the row's confidence.
    pub fn predict(&self, data: &Data, monitor: &Monitor) -> Result<ClassPrediction> {
        let (points, usable) = self.graph.space()?.read(data)?;
        let ids = indices_where(usable.len(), |row| usable[row]);
        let novelty = self.graph.novelty_of(data, monitor)?;
        let (table, found) = self.extend_to_familiar(&points, &ids, &novelty, data.max_novelty, monitor)?;
        let (mut beliefs, mut novelty) =
            (vec![Belief::Spread(&[]); usable.len()], vec![f64::NAN; usable.len()]);
        ids.iter().zip(found).for_each(|(&row, found)| novelty[row as usize] = found);
        ids.iter().enumerate().for_each(|(at, &row)| beliefs[row as usize] = Belief::Spread(table.row(at)));
        let (labels, confidences) = (self.labels_of(&beliefs), confidences_of(&beliefs));
        Ok(ClassPrediction { labels, confidences, distributions: self.distributions_of(&beliefs)?, novelty })
    }

    fn beliefs(&self) -> Vec<Belief<'_>> {
        let (of_item, of_guest) =
            (|item| Belief::Spread(self.table.row(item)), |at| Belief::Spread(self.guests.row(at)));
        let mut beliefs = self.graph.rows().spread(of_item, of_guest, Belief::Spread(&[]));
        self.given.iter().for_each(|&(row, class)| beliefs[row as usize] = Belief::Given(class));
        beliefs
    }

    fn labels_of(&self, beliefs: &[Belief]) -> Vec<i32> {
        tabulate(beliefs.len(), |row| self.classes.get(beliefs[row].top().0 as usize).copied().unwrap_or(-1))
    }

    fn distributions_of(&self, beliefs: &[Belief]) -> Result<Vec<f32>> {
        let width = self.classes.len();
        memory::reserve(4.0 * (beliefs.len() * width) as f64, "ask for the classes and confidences only")?;
        let mut table = ClassTable { width, values: vec![0.0; beliefs.len() * width] };
        table.update(|row, target| match beliefs[row] {
            Belief::Given(class) => target[class as usize] = 1.0,
            Belief::Spread(shares) if shares.iter().any(|&share| share > 0.0) => {
                // The chance of a class with no label shows in the confidence alone.
                target.copy_from_slice(shares);
                if shares.iter().sum::<f32>() < 1.0 - 1e-5 {
                    sum_to_one(target);
                }
            }
            Belief::Spread(_) => target.fill(1.0 / width as f32),
        });
        Ok(table.values)
    }

    /// Like [`extend`](Self::extend), but leaves the rows that are too novel without a distribution.
    fn extend_to_familiar(
        &self,
        points: &Points,
        ids: &[u32],
        novelty: &Novelty,
        max_novelty: Option<f64>,
        monitor: &Monitor,
    ) -> Result<(ClassTable, Vec<f64>)> {
        let (mut table, novelty) = self.extend(points, ids, novelty, monitor)?;
        table.update(|at, row| {
            let confidence = f64::from(Belief::Spread(row).top().1);
            if novelty[at] > max_novelty.unwrap_or(UNUSUAL + (FOREIGN - UNUSUAL) * confidence) {
                row.fill(0.0);
            }
        });
        Ok((table, novelty))
    }

    /// The distributions of the given rows of `points`, and their novelty.
    fn extend(
        &self,
        points: &Points,
        ids: &[u32],
        novelty: &Novelty,
        monitor: &Monitor,
    ) -> Result<(ClassTable, Vec<f64>)> {
        let (space, mut table) = (self.graph.space()?, ClassTable::zeros(ids.len(), self.classes.len())?);
        if ids.is_empty() {
            return Ok((table, Vec::new()));
        }
        let lists = self.graph.lists(BLEND_NEIGHBOURS, monitor)?;
        let trust = |item: u32, distance: f64| {
            let farthest = lists.of(item as usize).iter().take(BLEND_NEIGHBOURS).next_back();
            let usual = farthest.map_or(0.0, |&other| space.distance(item, other));
            if distance <= FAMILIAR * usual {
                1.0
            } else {
                (FAMILIAR * usual / distance).powi(2).max(1e-3) as f32
            }
        };
        let (hierarchy, groups) = match (&self.rule, &self.groups) {
            (Rule::Tree(hierarchy), _) => (hierarchy, None),
            (Rule::Groups, Some(groups)) => (&groups.hierarchy, Some(groups)),
            _ => {
                monitor.begin("placing new rows", ids.len())?;
                let start = |_| Nearest::new(BLEND_NEIGHBOURS);
                let found =
                    space.search(Queries::New(points), ids, monitor, start, |_, nearest| nearest.finish())?;
                table.update(|at, row| self.average((points, ids[at]), &found[at], row, trust));
                return Ok((table, tabulate(ids.len(), |at| novelty.of(ids[at], &found[at]))));
            }
        };
        let mut places = hierarchy.place(points, ids, novelty, monitor)?;
        // It is taken out, so that the groups do not judge it by a limit of their own.
        let novelty = places.iter_mut().map(|at| std::mem::take(&mut at.novelty)).collect();
        table.update(|at, row| {
            let host = places[at].host;
            // Equal rows with different labels are in no group, and still have a distribution.
            let is_fitted = places[at] == Placement::on(host);
            if host != NONE && (is_fitted || groups.is_none_or(|groups| groups.label(places[at]) >= 0)) {
                row.copy_from_slice(self.table.row(host as usize));
                doubt(row, trust(host, space.scale.expand(points.between(ids[at], &space.points, host))));
            }
        });
        Ok((table, novelty))
    }

    fn average(
        &self,
        (points, point): (&Points, u32),
        nearest: &[(f64, u32)],
        row: &mut [f32],
        trust: impl Fn(u32, f64) -> f32,
    ) {
        let scale = self.graph.scale();
        let mut weights: Vec<f64> =
            nearest.iter().map(|near| scale.expand(near.0)).take_while(|d| d.is_finite()).collect();
        match weights.first().copied() {
            None => {}
            Some(0.0) => row.copy_from_slice(self.table.row(nearest[0].1 as usize)),
            Some(distance) => {
                Affinity::taper(&mut weights, PLAIN_STEEPNESS);
                let pooled = if let Rule::Pooled(pooled) = &self.rule { Some(pooled) } else { None };
                let table = pooled.map_or(&self.table, |pooled| &pooled.graph_shares);
                let neighbours =
                    || nearest.iter().zip(&weights).map(|(near, &weight)| (near.1 as usize, weight as f32));
                for (item, weight) in neighbours() {
                    row.iter_mut().zip(table.row(item)).for_each(|(sum, share)| *sum += weight * share);
                }
                sum_to_one(row);
                if let Some(Pooled { known, pool, .. }) = pooled.map(Box::as_ref) {
                    let sum: f32 = neighbours().map(|(item, weight)| weight * known[item]).sum();
                    let mean = sum / neighbours().map(|neighbour| neighbour.1).sum::<f32>();
                    pool.apply(points, point as usize, row, mean.min(1.0));
                }
                doubt(row, trust(nearest[0].1, distance));
            }
        }
    }
}

fn confidences_of(beliefs: &[Belief]) -> Vec<f32> {
    tabulate(beliefs.len(), |row| beliefs[row].top().1)
}
