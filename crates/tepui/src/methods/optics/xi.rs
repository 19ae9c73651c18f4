//! Clusters between the steep slopes of a reachability plot (Ankerst et al. 1999, section 4.3).
//!
//! Where the paper and scikit-learn differ, this follows scikit-learn: a downward step is steep if the next height is at
//! most `1 - xi` of its own, and the end of a cluster is trimmed by its predecessors (Schubert and Gertz 2018).

use std::ops::RangeInclusive;

use crate::hierarchy::Ordering;

/// The parameters of the extraction.
pub(super) struct Xi {
    /// The least share by which a steep step changes the height.
    pub steepness: f64,
    /// A slope may hold so many steps in a row that are not steep.
    pub patience: usize,
    pub min_cluster_size: usize,
    pub predecessor_correction: bool,
}

/// A downward slope that may still open a cluster.
struct Descent {
    places: RangeInclusive<usize>,
    /// The greatest height since its foot.
    highest_since: f64,
}

impl Xi {
    /// The clusters, as places in the ordering. Each comes before those that hold it.
    pub fn clusters(&self, plot: &Ordering) -> Vec<RangeInclusive<usize>> {
        let n = plot.rows.len();
        // The plot ends in an infinite height, which closes the last cluster.
        let heights = plot.rows.iter().map(|&row| plot.reachability[row as usize]).chain([f64::INFINITY]);
        let (heights, kept) = (Vec::from_iter(heights), 1.0 - self.steepness);
        let mut place_of = vec![0; n];
        plot.rows.iter().enumerate().for_each(|(place, &row)| place_of[row as usize] = place);
        let reached_from = |place: usize| place_of.get(plot.predecessors[plot.rows[place] as usize] as usize);
        // It is NaN between two infinite heights or two of 0, and such a step is level.
        let ratio = |place: usize| heights[place] / heights[place + 1];
        let (falls_steeply, rises_steeply) = (|at| ratio(at) >= 1.0 / kept, |at| ratio(at) <= kept);

        let (mut descents, mut clusters) = (Vec::<Descent>::new(), Vec::new());
        let (mut place, mut highest) = (0, 0.0_f64);
        while place < n {
            highest = highest.max(heights[place]);
            if !falls_steeply(place) && !rises_steeply(place) {
                place += 1;
                continue;
            }
            descents.retain_mut(|descent| {
                descent.highest_since = descent.highest_since.max(highest);
                highest.is_finite() && highest <= heights[*descent.places.start()] * kept
            });
            let slope = if falls_steeply(place) {
                let slope = self.slope(place..n, falls_steeply, |at| ratio(at) < 1.0);
                descents.push(Descent { places: slope.clone(), highest_since: 0.0 });
                slope
            } else {
                let slope = self.slope(place..n, rises_steeply, |at| ratio(at) > 1.0);
                let valleys = descents.iter().rev().filter_map(|descent| {
                    let (first, mut last) = valley(&heights, descent, &slope, kept)?;
                    // A last row that was reached from outside the cluster belongs to the slope of the next.
                    while self.predecessor_correction
                        && first < last
                        && heights[first] <= heights[last]
                        && !reached_from(last).is_some_and(|from| (first..last).contains(from))
                        && last >= *slope.start()
                    {
                        last -= 1;
                    }
                    (last >= *slope.start() && last + 1 - first >= self.min_cluster_size)
                        .then_some(first..=last)
                });
                clusters.extend(valleys);
                slope
            };
            (place, highest) = (slope.end() + 1, 0.0);
        }
        clusters
    }

    /// The slope that starts with a steep step at the first of `places`. It ends at its last steep step before one that
    /// `turns` the other way.
    fn slope(
        &self,
        places: std::ops::Range<usize>,
        is_steep: impl Fn(usize) -> bool,
        turns: impl Fn(usize) -> bool,
    ) -> RangeInclusive<usize> {
        let mut last = places.start;
        for place in places.clone() {
            if is_steep(place) {
                last = place;
            } else if turns(place) || place - last > self.patience {
                break;
            }
        }
        places.start..=last
    }
}

/// The first and last place of the valley between two slopes, with the higher rim cut down to the lower one. `None` if
/// something between them is nearly as high as the far rim.
fn valley(
    heights: &[f64],
    descent: &Descent,
    ascent: &RangeInclusive<usize>,
    kept: f64,
) -> Option<(usize, usize)> {
    let (mut first, mut last) = (*descent.places.start(), *ascent.end());
    let (near_rim, far_rim) = (heights[first], heights[last + 1]);
    if far_rim * kept < descent.highest_since {
        return None;
    }
    if near_rim * kept >= far_rim {
        first = (first..*descent.places.end())
            .find(|at| heights[at + 1] <= far_rim)
            .unwrap_or(*descent.places.end());
    } else if far_rim * kept >= near_rim {
        last = (ascent.start() + 1..=last).rfind(|at| heights[at - 1] <= near_rim).unwrap_or(*ascent.start());
    }
    Some((first, last))
}
