//! Centres by k-means, and each row's nearest among them.

use fearless_simd::Simd;
use rayon::prelude::*;

use super::codes::{Panel, Receiver, ShortCodes};
use super::ranking;
use crate::data::NONE;
use crate::engine::tiles::kernels::COLUMNS;
use crate::parallel::{RUN, concat, runs, spread};
use crate::{Monitor, Result};

/// K-means takes so many rounds, on a sample of so many rows for each centre.
const ROUNDS: usize = 4;
const SAMPLED: usize = 32;
/// Many centres are grouped in turn, so many to a group, and a row looks only into so many groups.
const GROUP_SIZE: usize = 96;
const GROUPS_SEARCHED: usize = 10;
/// The nearest centre of all is mostly in one of the first few groups.
const GROUPS_SEARCHED_FOR_ONE: usize = 4;

/// Centres, laid out for a search.
pub(super) struct Centres {
    pub len: usize,
    /// The number of each group's first centre, and its codes. Centres are numbered group by group.
    groups: Vec<(u32, Panel)>,
    /// The centres of the groups, if there are several.
    coarser: Option<Box<Centres>>,
}

impl Centres {
    /// At most `count` centres for the rows.
    pub fn train(rows: &ShortCodes, count: usize, monitor: &Monitor) -> Result<Self> {
        let evenly = |rows: &ShortCodes, count: usize| {
            rows.select(&Vec::from_iter(spread(rows.len(), count).map(|row| row as u32)))
        };
        let sample = evenly(rows, SAMPLED * count);
        let mut centres = Self::new(&evenly(&sample, count), monitor)?;
        for _ in 0..ROUNDS {
            let members = Buckets::new(centres.len, (0..).zip(centres.nearest(&sample, 1, monitor)?));
            let groups = Vec::from_iter(members.iter().filter(|group| !group.is_empty()));
            centres = Self::new(&sample.means(&groups), monitor)?;
        }
        Ok(centres)
    }

    fn new(codes: &ShortCodes, monitor: &Monitor) -> Result<Self> {
        let len = codes.len();
        if len <= 3 * GROUP_SIZE * GROUPS_SEARCHED / 2 {
            let all = Panel::new(codes, &Vec::from_iter(0..len as u32));
            return Ok(Self { len, groups: vec![(0, all)], coarser: None });
        }
        let coarser = Self::train(codes, len / GROUP_SIZE, monitor)?;
        let members = Buckets::new(coarser.len, (0..).zip(coarser.nearest(codes, 1, monitor)?));
        let group = |at: usize| (members.starts[at] as u32, Panel::new(codes, members.of(at)));
        Ok(Self { len, groups: (0..coarser.len).map(group).collect(), coarser: Some(Box::new(coarser)) })
    }

    /// For each row in turn, `count` near centres, nearest first. `NONE` stands for those that were not found.
    pub fn nearest(&self, rows: &ShortCodes, count: usize, monitor: &Monitor) -> Result<Vec<u32>> {
        let in_run = |run: std::ops::Range<usize>| {
            monitor.advance(run.len())?;
            Ok(self.nearest_to(rows, &Vec::from_iter(run.map(|row| row as u32)), count))
        };
        Ok(concat(&runs(rows.len(), RUN / 2).map(in_run).collect::<Result<Vec<_>>>()?))
    }

    fn nearest_to(&self, codes: &ShortCodes, rows: &[u32], count: usize) -> Vec<u32> {
        let searched = if count == 1 { GROUPS_SEARCHED_FOR_ONE } else { GROUPS_SEARCHED.max(count / 2) };
        let groups = match &self.coarser {
            Some(coarser) => coarser.nearest_to(codes, rows, searched),
            None => vec![0; rows.len()],
        };
        let groups_of_rows = groups.chunks_exact(groups.len() / rows.len());
        let mut rankings = ranking::empty(rows.len(), count);
        // A row's own group goes first, which leaves few centres of the others within its limit.
        for ranks in [0..1, 1..groups.len() / rows.len()] {
            let visits = (0..).zip(groups_of_rows.clone());
            let visits = visits
                .flat_map(|(place, groups)| groups[ranks.clone()].iter().map(move |&group| (place, group)));
            for (places, &(first, ref panel)) in
                Buckets::new(self.groups.len(), visits).iter().zip(&self.groups)
            {
                let visitors = Vec::from_iter(places.iter().map(|&place| rows[place as usize]));
                panel.scan(codes, &visitors, &mut Visit { rankings: &mut rankings, count, places, first });
            }
        }
        let rankings = rankings.chunks_exact(ranking::stride(count));
        rankings.flat_map(|ranking| ranking::candidates(ranking).take(count)).collect()
    }
}

/// Some rows of a run, looking into one group.
struct Visit<'a> {
    rankings: &'a mut [f64],
    count: usize,
    /// Where each row is in the run.
    places: &'a [u32],
    /// The number of the group's first centre.
    first: u32,
}

impl Receiver for Visit<'_> {
    #[inline(always)]
    fn row_limit(&self, place: usize) -> f32 {
        ranking::limit(
            &self.rankings[self.places[place] as usize * ranking::stride(self.count)..],
            self.count,
        )
    }

    #[inline(always)]
    fn column_limits(&self, _: usize) -> &[f32; COLUMNS] {
        &[0.0; COLUMNS]
    }

    #[inline(always)]
    fn take(&mut self, simd: impl Simd, place: usize, column: usize, estimate: f32) {
        let (stride, key) = (ranking::stride(self.count), ranking::key(estimate, self.first + column as u32));
        let own = &mut self.rankings[self.places[place] as usize * stride..][..stride];
        if key < own[self.count] {
            ranking::insert(simd, own, key);
        }
    }
}

/// Numbers sorted into buckets, in the order in which they came.
pub(super) struct Buckets {
    pub starts: Vec<usize>,
    pub members: Vec<u32>,
}

impl Buckets {
    /// Takes pairs of a number and its bucket, and passes over those whose bucket is `NONE`.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let pairs = pairs.filter(|pair| pair.1 != NONE);
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(_, bucket)| starts[bucket as usize + 2] += 1);
        (2..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let mut members = vec![0; starts[count + 1]];
        pairs.for_each(|(member, bucket)| {
            members[starts[bucket as usize + 1]] = member;
            starts[bucket as usize + 1] += 1;
        });
        starts.pop();
        Self { starts, members }
    }

    pub fn of(&self, bucket: usize) -> &[u32] {
        &self.members[self.starts[bucket]..self.starts[bucket + 1]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.starts.len() - 1).map(|bucket| self.of(bucket))
    }
}
