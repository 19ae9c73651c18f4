//! The complete graph of bubbles, straight from the definitions. Masses must be whole.

use tepui::methods::bubbles::{BubbleDistance, Summary};

struct Bubbles<'a> {
    means: Vec<&'a [f64]>,
    masses: Vec<f64>,
    extents: Vec<f64>,
    dim: f64,
}

impl Bubbles<'_> {
    fn apart(&self, i: usize, j: usize) -> f64 {
        self.means[i].iter().zip(self.means[j]).map(|(x, y)| (x - y) * (x - y)).sum::<f64>().sqrt()
    }

    fn nn(&self, i: usize, k: f64) -> f64 {
        (k / self.masses[i]).min(1.0).powf(1.0 / self.dim) * self.extents[i]
    }

    fn variance(&self, i: usize) -> f64 {
        self.extents[i].powi(2) * (1.0 - 1.0 / self.masses[i]) / (2.0 * self.dim)
    }

    fn equation_1(&self, i: usize, j: usize) -> f64 {
        match self.apart(i, j) - (self.extents[i] + self.extents[j]) {
            gap if gap >= 0.0 => gap + self.nn(i, 1.0) + self.nn(j, 1.0),
            _ => self.nn(i, 1.0).max(self.nn(j, 1.0)),
        }
    }

    fn paper_core(&self, i: usize, min_samples: usize) -> f64 {
        let mut others =
            Vec::from_iter((0..self.masses.len()).filter(|&j| j != i).map(|j| (self.apart(i, j), j)));
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        let equation_2 = |k: f64| {
            let mut left = k - self.masses[i];
            if left <= 0.0 {
                return self.nn(i, k);
            }
            for &(apart, j) in &others {
                if left <= self.masses[j] {
                    return apart - self.extents[j] + self.nn(j, left);
                }
                left -= self.masses[j];
            }
            f64::INFINITY
        };
        (1..=min_samples).map(|k| equation_2(k as f64)).fold(0.0, f64::max)
    }

    fn cloud_distance(&self, i: usize, j: usize, cores: &[f64]) -> f64 {
        let radius = |i: usize| self.masses[i].ln().sqrt().min(2.0) * self.variance(i).sqrt();
        let gap = (self.apart(i, j) - radius(i) - radius(j)).max(0.0);
        let nearest = (gap * gap + (self.nn(i, 1.0).powi(2) + self.nn(j, 1.0).powi(2)) / 2.0).sqrt();
        let outside = |i: usize| (cores[i] - self.extents[i]).max(0.0);
        let balanced = (self.apart(i, j) + cores[i] + cores[j]) / 3.0;
        nearest.max(balanced.min(cores[i].max(cores[j]) + outside(i) + outside(j)))
    }

    fn cloud_core(&self, i: usize, min_samples: usize) -> f64 {
        let wanted = min_samples as f64;
        if wanted <= self.masses[i] {
            return self.nn(i, wanted);
        }
        let spread = |j: usize| {
            let variance = self.variance(i) + self.variance(j);
            (
                (self.apart(i, j).powi(2) + (self.dim - 1.0) * variance).sqrt(),
                (3.0 * variance).sqrt(),
                self.masses[j],
            )
        };
        let spreads = Vec::from_iter((0..self.masses.len()).map(spread));
        let enough = |radius: f64| {
            let rows = |&(middle, half, mass): &(f64, f64, f64)| match radius - middle {
                beyond if beyond >= half => mass,
                beyond => (mass * (beyond + half) / (2.0 * half)).max(0.0),
            };
            spreads.iter().map(rows).sum::<f64>() >= wanted
        };
        let (mut low, mut high) = (0, f64::INFINITY.to_bits());
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            *if enough(f64::from_bits(middle)) { &mut high } else { &mut low } = middle;
        }
        f64::from_bits(high).max(self.extents[i])
    }
}

/// The weights of the minimum tree, ascending, by Prim's algorithm.
pub fn complete_tree(summary: &Summary, rule: BubbleDistance, min_samples: usize) -> Vec<f64> {
    let (n, dim, is_paper) = (summary.len(), summary.n_columns(), rule == BubbleDistance::Paper);
    let means = summary.means().chunks(dim).collect();
    let bubbles = Bubbles { means, masses: summary.masses(), extents: summary.extents(), dim: dim as f64 };
    let core = if is_paper { Bubbles::paper_core } else { Bubbles::cloud_core };
    let cores: Vec<f64> = (0..n).map(|i| core(&bubbles, i, min_samples)).collect();
    let distance =
        |i, j| if is_paper { bubbles.equation_1(i, j) } else { bubbles.cloud_distance(i, j, &cores) };
    let (mut outside, mut last, mut weights) =
        (Vec::from_iter((1..n).map(|i| (i, f64::INFINITY))), 0, Vec::new());
    while !outside.is_empty() {
        for (i, reach) in &mut outside {
            *reach = reach.min(distance(last, *i).max(cores[last]).max(cores[*i]));
        }
        let nearest = (0..outside.len()).min_by(|&a, &b| outside[a].1.total_cmp(&outside[b].1)).unwrap();
        let weight;
        (last, weight) = outside.swap_remove(nearest);
        weights.push(weight);
    }
    weights.sort_by(f64::total_cmp);
    weights
}
