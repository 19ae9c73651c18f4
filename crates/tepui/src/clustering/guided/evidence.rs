//! The log-odds that two sets of items are better as one cluster, from the graph between them and the labels and pairs on them.
//!
//! Pairs are taken to be drawn at random, so a link counts for or against by how much likelier it is in one case than in
//! the other, and links that are expected but absent count too. The weights were fitted to the tuning sets that
//! `docs/labels.md` names, with all guidance right and with a tenth of it wrong, and with losses counted above gains.

use std::collections::BTreeMap;

use crate::select::Known;

/// A cluster's *leak* is its conductance: the share of its edge weight that leads to other clusters. One below this is
/// negligible.
const NO_LEAK: f64 = 0.004;
/// Two clusters that together leak less than this hold hardly any of each other's rows.
const SMALL_LEAK: f64 = 0.015;
/// Two clusters with this share of their edges between them are as likely as not to be one class.
const EVEN_CONTACT: f64 = 0.03;
/// The log-odds against a split grow by this times the logarithm of its conductance over that of its whole cluster.
const SPLIT_SLOPE: f64 = 2.2;
/// A large piece is cut off cleanly more often by chance, and at more cost. So the odds against a split grow with this power
/// of the smaller piece's cells, and are even at about twenty.
const SIZE_SLOPE: f64 = 1.6;
const EVEN_CELLS: f64 = 20.0;
/// The log-odds of a must-link, and of a label that agrees or disagrees, between typical items.
const MUST_LINK: f64 = 1.8;
const SAME_LABEL: f64 = 1.4;
const OTHER_LABEL: f64 = 2.0;
/// What a label that agrees adds to that, between clusters that hardly leak.
const CLEAN_LABEL: f64 = 0.7;
/// The log-odds that a join loses for each must-link that would be expected between its sides if they were one class.
/// It runs from the first value, where the rows are in many small clusters, to the second, where they are in one.
const EXPECTED_LINK: [f64; 2] = [0.35, 1.45];
/// The share of labels and pairs that may be wrong, once they are many.
const WRONG: f64 = 0.1;
/// A handful of labels or pairs are chosen with care. At this many, half of the usual mistakes are expected.
const HANDFUL: f64 = 9.0;
/// The log-odds added for joining clusters that hardly leak, while labels and pairs are so few that they are trusted.
const CARE: f64 = 1.5;
/// A wrong join of large clusters costs most, so it must overcome this times its share of all the pairs in clusters.
const RISK: f64 = 7.0;
/// A true cannot-link within a cluster may only name a stray row of another class, and so be no reason to split. The
/// share of such links is `STRAY + STRAY_BY_LEAK * leak`.
const STRAY: f64 = 0.001;
const STRAY_BY_LEAK: f64 = 3.0;

/// A piece of a cluster, or several that were merged.
#[derive(Clone, Default)]
pub(super) struct Region {
    /// The clusters that it comes from. The first is that of its larger side at each merge.
    origins: Vec<u32>,
    pub cells: f64,
    pub mass: f64,
    /// The weight of its cells' edges.
    pub volume: f64,
    /// The largest share of edges that leave any cluster that it comes from.
    pub leak: f64,
    /// The weight of its labels, by class.
    pub labels: BTreeMap<u32, f64>,
}

impl Region {
    /// An empty piece of a cluster.
    pub fn of(cluster: u32) -> Self {
        Self { origins: vec![cluster], ..Self::default() }
    }

    pub fn origin(&self) -> u32 {
        self.origins[0]
    }

    pub fn shares_an_origin(&self, other: &Self) -> bool {
        self.origins.iter().any(|origin| other.origins.contains(origin))
    }

    pub fn absorb(&mut self, mut other: Self) {
        if other.volume > self.volume {
            std::mem::swap(self, &mut other);
        }
        other.origins.retain(|origin| !self.origins.contains(origin));
        self.origins.extend(other.origins);
        self.cells += other.cells;
        self.mass += other.mass;
        self.volume += other.volume;
        self.leak = self.leak.max(other.leak);
        other.labels.into_iter().for_each(|(class, weight)| *self.labels.entry(class).or_default() += weight);
    }
}

/// What lies between two regions.
#[derive(Clone, Copy, Default)]
pub(super) struct Bond {
    /// The weight of the edges.
    pub cut: f64,
    pub must_links: f64,
    pub cannot_links: f64,
}

impl Bond {
    pub fn add(&mut self, other: Self) {
        self.cut += other.cut;
        self.must_links += other.must_links;
        self.cannot_links += other.cannot_links;
    }

    /// The share of the smaller region's edges that lead to the other.
    pub fn contact(self, a: &Region, b: &Region) -> f64 {
        self.cut / a.volume.min(b.volume).max(f64::MIN_POSITIVE)
    }

    /// Whether any label or pair parts the regions.
    pub fn is_disputed(self, a: &Region, b: &Region) -> bool {
        self.cannot_links > 0.0 || label_agreement(a, b).1 > 0.0
    }
}

/// The totals of the whole clustering and its guidance, from which the log-odds of any merge follow.
pub(super) struct Evidence {
    must_links: f64,
    cannot_links: f64,
    /// The pairs of rows within one cluster, and all pairs.
    within: f64,
    all_pairs: f64,
    /// How much of the error rate `WRONG` is assumed: near 0 for a single label or pair, and near 1 for many.
    suspicion: f64,
}

impl Evidence {
    /// `sizes` are those of the clusters.
    pub fn new(known: &Known, sizes: &[f64]) -> Self {
        let (must_links, cannot_links) = (known.must_link.len() as f64, known.cannot_link.len() as f64);
        let given = must_links + cannot_links + known.counts.by_item().count() as f64;
        let within = sizes.iter().map(|size| size * size / 2.0).sum();
        let all_pairs = sizes.iter().sum::<f64>().powi(2) / 2.0;
        Self {
            must_links,
            cannot_links,
            within,
            all_pairs,
            suspicion: 1.0 / (1.0 + (HANDFUL / given).powi(2)),
        }
    }

    /// What a label, or one end of a pair, counts for on an item of this typicality.
    pub fn weight(typicality: f32) -> f64 {
        f64::from(typicality * typicality.sqrt())
    }

    /// The log-odds that two pieces of one cluster belong together after all.
    pub fn for_undoing_split(&self, a: &Region, b: &Region, bond: Bond) -> f64 {
        let leak = a.leak.max(b.leak);
        let cut = libm::log((bond.contact(a, b) + NO_LEAK / 2.0) / (leak + NO_LEAK));
        let prior = SPLIT_SLOPE * cut + SIZE_SLOPE * libm::log(a.cells.min(b.cells).max(1.0) / EVEN_CELLS);
        // A few labels or pairs can be taken at their word, where no stray rows leak in.
        let trust = (1.0 - self.suspicion) / (1.0 + leak / NO_LEAK);
        (1.0 - trust) * prior + self.of_guidance(a, b, bond)
    }

    /// The log-odds that two clusters are one. It is minus infinity unless a must-link or a shared label ties them.
    pub fn for_joining(&self, a: &Region, b: &Region, bond: Bond) -> f64 {
        let agreeing = label_agreement(a, b).0;
        if bond.must_links == 0.0 && agreeing == 0.0 {
            return f64::NEG_INFINITY;
        }
        let cleanness = 1.0 / (1.0 + ((a.leak + b.leak) / SMALL_LEAK).powi(2));
        let (trust, pairs) = ((1.0 - self.suspicion) * cleanness, a.mass * b.mass);
        let care = trust * CARE + cleanness * CLEAN_LABEL * agreeing;
        let prior = libm::log((bond.contact(a, b) + NO_LEAK) / EVEN_CONTACT);
        // Where few clusters hold all the rows, many pairs across two of them are of one class by chance.
        let lumpiness = ((self.within + pairs) / self.all_pairs).min(1.0);
        let expected = self.must_links * pairs / (self.within + pairs);
        let absent = expected * (EXPECTED_LINK[0] + lumpiness * (EXPECTED_LINK[1] - EXPECTED_LINK[0]));
        prior + care - (1.0 - trust) * RISK * pairs / self.within - absent + self.of_guidance(a, b, bond)
    }

    fn of_guidance(&self, a: &Region, b: &Region, bond: Bond) -> f64 {
        let (pairs, (agreeing, disagreeing)) = (a.mass * b.mass, label_agreement(a, b));
        let across = (self.all_pairs - self.within).max(0.0) + pairs;
        let strays = STRAY + STRAY_BY_LEAK * a.leak.max(b.leak);
        let misleading = strays + WRONG * self.suspicion * across / self.within;
        let cannot =
            bond.cannot_links * libm::log(1.0 + 1.0 / misleading) - self.cannot_links * pairs / across;
        MUST_LINK * bond.must_links - cannot + SAME_LABEL * agreeing - OTHER_LABEL * disagreeing
    }
}

/// Matches the labels of the region that has fewer with the other's, and returns the weight that agrees and the rest.
fn label_agreement(a: &Region, b: &Region) -> (f64, f64) {
    let shared = |(class, &weight): (&u32, &f64)| b.labels.get(class).map_or(0.0, |other| other.min(weight));
    let agreeing: f64 = a.labels.iter().map(shared).sum();
    let [first, second] = [a, b].map(|region| region.labels.values().sum::<f64>());
    let rest = first.min(second) - agreeing;
    // The sums differ in their last bits.
    (agreeing, if rest > 1e-9 { rest } else { 0.0 })
}
