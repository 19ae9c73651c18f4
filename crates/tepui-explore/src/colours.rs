//! Colours that stay with their rows as settings change.
//!
//! Cluster numbers follow size, so they change all the time. A colour is instead tied to an *anchor*, a row
//! deep in the cluster that first got it. A cluster takes the colour of the oldest anchor that it holds: after
//! a split the larger part keeps its colour, and going back to a setting brings its colours back.

use crate::spots::squared;

/// The length of the page's palette.
pub const COLOURS: usize = 9;
/// Smaller clusters than the largest so many get any colour, since keeping them apart takes quadratic time.
const CAREFUL: usize = 400;

/// A group of rows to colour.
#[derive(Clone, Copy)]
pub struct Patch {
    pub anchor: usize,
    /// Where it is in the picture.
    pub spot: [f32; 2],
}

/// Each anchor's row and colour, oldest first.
#[derive(Default)]
pub struct Colours(Vec<(usize, u8)>);

impl Colours {
    /// A colour for each cluster. `patches` run from the largest down, and `labels` give each row's.
    pub fn assign(&mut self, labels: &[i32], patches: &[Patch]) -> Vec<u8> {
        let mut colours = vec![None; patches.len()];
        for &(row, colour) in &self.0 {
            if let Some(slot) = colours.get_mut(labels[row] as usize) {
                slot.get_or_insert(colour);
            }
        }
        for (label, patch) in patches.iter().enumerate().take(CAREFUL) {
            if colours[label].is_none() {
                let colour = farthest(patch, patches.iter().zip(&colours));
                self.0.push((patch.anchor, *colours[label].insert(colour)));
            }
        }
        use_all(&mut colours[..patches.len().min(3 * COLOURS)], patches);
        let any = |patch: &Patch| (patch.anchor % COLOURS) as u8;
        colours.iter().zip(patches).map(|(colour, patch)| colour.unwrap_or_else(|| any(patch))).collect()
    }
}

/// Anchors from other settings may give neighbours one colour while another is unused. The smaller of the
/// nearest such pair then takes that one, for this setting only.
fn use_all(colours: &mut [Option<u8>], patches: &[Patch]) {
    while let Some(unused) = (0..COLOURS as u8).find(|&colour| !colours.contains(&Some(colour))) {
        let pairs = (0..colours.len()).flat_map(|smaller| (0..smaller).map(move |larger| (smaller, larger)));
        let apart = |&(a, b): &(usize, usize)| squared(patches[a].spot, patches[b].spot).to_bits();
        let Some((smaller, _)) = pairs.filter(|&(a, b)| colours[a] == colours[b]).min_by_key(apart) else {
            return;
        };
        colours[smaller] = Some(unused);
    }
}

/// The colour that is least present around a patch; the first unused one, if there is any.
pub fn farthest<'a>(patch: &Patch, others: impl Iterator<Item = (&'a Patch, &'a Option<u8>)>) -> u8 {
    let mut presence = [0.0_f32; COLOURS];
    for (other, colour) in others.take(CAREFUL).filter_map(|(other, colour)| Some((other, (*colour)?))) {
        presence[usize::from(colour)] += 1.0 / squared(other.spot, patch.spot).max(1e-12);
    }
    (0..COLOURS).min_by(|&a, &b| presence[a].total_cmp(&presence[b])).unwrap_or(0) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patches(anchors: &[usize]) -> Vec<Patch> {
        anchors.iter().map(|&anchor| Patch { anchor, spot: [anchor as f32, 0.0] }).collect()
    }

    #[test]
    fn colours_follow_rows_through_a_split_a_merge_and_a_renumbering() {
        let mut colours = Colours::default();
        assert_eq!(colours.assign(&[0, 0, 0, 0, 1, 1], &patches(&[0, 4])), [0, 1]);
        let split = colours.assign(&[1, 1, 2, 2, 0, 0], &patches(&[5, 1, 3]));
        assert_eq!(split, [1, 0, 2]);
        assert_eq!(colours.assign(&[0, 0, 0, 0, 0, 0], &patches(&[3])), [0]);
        assert_eq!(colours.assign(&[1, 1, 2, 2, 0, 0], &patches(&[5, 1, 3])), split);
    }

    #[test]
    fn two_clusters_never_share_a_colour_while_one_is_unused() {
        let mut colours = Colours(vec![(0, 4), (1, 4), (2, 0)]);
        assert_eq!(colours.assign(&[0, 1, 2], &patches(&[0, 1, 2])), [4, 1, 0]);
    }

    #[test]
    fn neighbours_differ_when_there_are_more_clusters_than_colours() {
        let rows = Vec::from_iter(0..40);
        let colours = Colours::default().assign(&Vec::from_iter(0..40), &patches(&rows));
        assert!(colours.windows(4).all(|run| !run[1..].contains(&run[0])), "{colours:?}");
    }
}
