//! The matrix `H_C - s H_M` of the constraint projection, without listing pairs.
//!
//! H_M and H_C are the sums of `(x - y)(x - y)'` over the must-link and the cannot-link pairs, and s is the
//! ratio of their traces. Must-links are transitive, so they form groups, and a cannot-link holds between two
//! whole groups. Both sums then follow from each group's size, mean and scatter.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::data::{Constraints, Labels};
use crate::error::refuse;
use crate::union_find::UnionFind;

/// The matrix as a sum of `weight * z z'`.
#[cfg_attr(not(feature = "linalg"), allow(dead_code))]
pub(crate) struct ScatterTerms {
    pub vectors: Vec<Vec<f64>>,
    pub weights: Vec<f64>,
}

struct Group {
    /// Each row, and its weight.
    rows: Vec<(Vec<f64>, f64)>,
    mass: f64,
    mean: Vec<f64>,
    labelled: bool,
    /// One of its row numbers.
    root: u32,
}

fn by_content(a: &[f64], b: &[f64]) -> std::cmp::Ordering {
    a.iter()
        .zip(b)
        .map(|(x, y)| x.total_cmp(y))
        .find(|order| order.is_ne())
        .unwrap_or(std::cmp::Ordering::Equal)
}

fn mean_of<'a>(rows: impl Iterator<Item = (&'a Vec<f64>, f64)> + Clone) -> (Vec<f64>, f64) {
    let mass: f64 = rows.clone().map(|row| row.1).sum();
    // Summed around the first row, so that an offset costs no precision.
    let origin = rows.clone().next().map(|row| row.0.clone()).unwrap_or_default();
    let mut shift = vec![0.0; origin.len()];
    for (row, weight) in rows {
        shift
            .iter_mut()
            .zip(row.iter().zip(&origin))
            .for_each(|(shift, (x, origin))| *shift += (x - origin) * weight / mass);
    }
    (origin.iter().zip(shift).map(|(origin, shift)| origin + shift).collect(), mass)
}

/// `read` gives a row and its weight, unless it takes no part. Sums run in order of content.
pub(crate) fn scatter_terms(
    n_rows: usize,
    labels: Option<&Labels>,
    pairs: &Constraints,
    read: impl Fn(usize) -> Option<(Vec<f64>, f64)>,
) -> Result<ScatterTerms> {
    let labelled = || (0..).zip(labels.unwrap_or_default()).filter(|row| *row.1 >= 0);
    let (mut sets, mut first_of_class) = (UnionFind::new(n_rows), BTreeMap::new());
    labelled().for_each(|(row, class)| _ = sets.unite(row, *first_of_class.entry(class).or_insert(row)));
    pairs.must_link.iter().for_each(|&(a, b)| _ = sets.unite(a as u32, b as u32));
    let ends = pairs.must_link.iter().chain(&pairs.cannot_link).flat_map(|&(a, b)| [a as u32, b as u32]);
    let mut members = BTreeMap::<u32, Vec<_>>::new();
    for row in ends.chain(labelled().map(|row| row.0)).collect::<BTreeSet<u32>>() {
        read(row as usize).into_iter().for_each(|read| members.entry(sets.find(row)).or_default().push(read));
    }
    let class_roots: BTreeSet<u32> = first_of_class.values().map(|&row| sets.find(row)).collect();
    let group = |(root, mut rows): (u32, Vec<(Vec<f64>, f64)>)| {
        rows.sort_by(|a, b| by_content(&a.0, &b.0).then(a.1.total_cmp(&b.1)));
        let (mean, mass) = mean_of(rows.iter().map(|row| (&row.0, row.1)));
        Group { rows, mass, mean, labelled: class_roots.contains(&root), root }
    };
    let mut groups: Vec<Group> = members.into_iter().map(group).collect();
    groups.sort_by(|a, b| by_content(&a.mean, &b.mean));
    let place_of: BTreeMap<u32, usize> =
        groups.iter().enumerate().map(|(place, group)| (group.root, place)).collect();
    let mut links = BTreeSet::new();
    for &(a, b) in &pairs.cannot_link {
        let [Some(&g), Some(&h)] = [a, b].map(|row| place_of.get(&sets.find(row as u32))) else { continue };
        if g == h {
            refuse!(pairs: "the cannot-link pair ({a}, {b}) joins rows that are labelled with one class");
        }
        links.extend((!(groups[g].labelled && groups[h].labelled)).then_some((g.min(h), g.max(h))));
    }
    combine(&groups, &links)
}

/// Between two groups, the pairs add up to `n_h S_g + n_g S_h + n_g n_h (m_g - m_h)(m_g - m_h)'`, and within
/// one to `n_g S_g`. All classes are kept apart from each other, which their common mean sums up.
fn combine(groups: &[Group], links: &BTreeSet<(usize, usize)>) -> Result<ScatterTerms> {
    let minus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<f64>>();
    let classes = groups.iter().filter(|group| group.labelled);
    let (centre, labelled_mass) = mean_of(classes.clone().map(|group| (&group.mean, group.mass)));
    let mut opposed: Vec<f64> =
        groups.iter().map(|group| if group.labelled { labelled_mass - group.mass } else { 0.0 }).collect();
    // Each vector, with its weight in H_C and in H_M.
    let mut terms: Vec<(Vec<f64>, f64, f64)> = Vec::new();
    if classes.clone().count() > 1 {
        terms.extend(classes.map(|group| (minus(&group.mean, &centre), labelled_mass * group.mass, 0.0)));
    }
    for &(g, h) in links {
        terms.push((minus(&groups[g].mean, &groups[h].mean), groups[g].mass * groups[h].mass, 0.0));
        (opposed[g], opposed[h]) = (opposed[g] + groups[h].mass, opposed[h] + groups[g].mass);
    }
    if terms.is_empty() {
        refuse!(pairs:
            "the projection needs cannot-link pairs as well as must-link ones, or labels of two classes, but has none"
        );
    }
    for (group, opposed) in groups.iter().zip(opposed).filter(|group| group.0.rows.len() > 1) {
        terms.extend(
            group
                .rows
                .iter()
                .map(|(row, weight)| (minus(row, &group.mean), weight * opposed, weight * group.mass)),
        );
    }
    let squared = |vector: &[f64]| vector.iter().map(|x| x * x).sum::<f64>();
    let (apart, together) =
        terms.iter().fold((0.0, 0.0), |sums, (z, c, m)| (sums.0 + c * squared(z), sums.1 + m * squared(z)));
    if together == 0.0 {
        refuse!(pairs:
            "the projection needs must-link pairs as well as cannot-link ones, or two different rows of one class, but has none"
        );
    }
    if apart == 0.0 {
        refuse!(pairs: "the projection needs a cannot-link pair of different rows, but all of them are equal");
    }
    if !(apart + together).is_finite() {
        refuse!("the rows are too large to be squared; rescale them");
    }
    let (vectors, weights) = terms.into_iter().map(|(z, c, m)| (z, c / apart - m / together)).unzip();
    Ok(ScatterTerms { vectors, weights })
}
