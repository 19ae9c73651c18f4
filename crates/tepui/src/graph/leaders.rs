//! Diffusion of many labels at once, in which each item keeps only its two strongest.

/// An item's two strongest (label, value) pairs. Keeping no more makes the cost independent of the number of labels.
pub(crate) type Leaders = [(i32, f64); 2];
pub(crate) const NOBODY: (i32, f64) = (-1, 0.0);

/// One step of diffusion: the two strongest labels in the weighted mean over the given arcs. `totals` is scratch space.
#[inline]
pub(crate) fn leaders_among(
    arcs: impl Iterator<Item = (u32, f64)>,
    leaders: &[Leaders],
    totals: &mut Vec<(i32, f64)>,
) -> Leaders {
    totals.clear();
    let mut degree = 0.0;
    for (other, weight) in arcs {
        degree += weight;
        for &(label, value) in leaders[other as usize].iter().filter(|leader| leader.0 != -1) {
            match totals.iter_mut().find(|total| total.0 == label) {
                Some(total) => total.1 += weight * value,
                None => totals.push((label, weight * value)),
            }
        }
    }
    let mut best = [NOBODY; 2];
    let beats = |a: (i32, f64), b: (i32, f64)| a.1 > b.1 || (a.1 == b.1 && a.0 < b.0);
    for total in totals.iter().map(|&(label, total)| (label, total / degree)) {
        if beats(total, best[0]) {
            best = [total, best[0]];
        } else if beats(total, best[1]) {
            best[1] = total;
        }
    }
    best
}
