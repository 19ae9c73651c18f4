//! HDBSCAN* straight from its definitions: a full matrix of rows, and a recursion from the top.

use tepui::Metric;

use crate::generate::Table;

pub type Matrix = Vec<Vec<f64>>;

pub fn distance(metric: Metric, a: &[f64], b: &[f64]) -> f64 {
    let pairs = || a.iter().zip(b);
    let gaps = || pairs().map(|(x, y)| (x - y).abs());
    let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
    let centred =
        |row: &[f64]| row.iter().map(|x| x - row.iter().sum::<f64>() / row.len() as f64).collect::<Vec<_>>();
    match metric {
        _ if a == b => 0.0,
        Metric::Euclidean => gaps().map(|gap| gap * gap).sum::<f64>().sqrt(),
        Metric::Manhattan => gaps().sum(),
        Metric::Chebyshev => gaps().fold(0.0, f64::max),
        Metric::Minkowski(p) => gaps().map(|gap| gap.powf(p)).sum::<f64>().powf(1.0 / p),
        Metric::Cosine => 1.0 - dot(a, b) / (dot(a, a) * dot(b, b)).sqrt(),
        Metric::Correlation => distance(Metric::Cosine, &centred(a), &centred(b)),
        Metric::Haversine => {
            let haversine = |axis: usize| ((a[axis] - b[axis]).abs() / 2.0).sin().powi(2);
            2.0 * (haversine(0) + a[0].cos() * b[0].cos() * haversine(1)).sqrt().asin()
        }
        Metric::SpaceTime => {
            let last = a.len() - 1;
            distance(Metric::Euclidean, &a[..last], &b[..last]).max((a[last] - b[last]).abs())
        }
        Metric::Hamming => gaps().filter(|&gap| gap > 0.0).count() as f64 / a.len() as f64,
        Metric::Jaccard => gaps().sum::<f64>() / pairs().filter(|(x, y)| *x + *y > 0.0).count() as f64,
        other => {
            unreachable!("{other:?} is given, or is compared with SciPy in the tests of the Python package")
        }
    }
}

pub fn distances(table: &Table, metric: Metric) -> Matrix {
    let rows = 0..table.len();
    rows.clone()
        .map(|a| rows.clone().map(|b| distance(metric, table.row(a), table.row(b))).collect())
        .collect()
}

pub fn cores(distances: &Matrix, min_samples: usize) -> Vec<f64> {
    let core = |row: &Vec<f64>| {
        let mut sorted = row.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get(min_samples - 1).copied().unwrap_or(f64::INFINITY)
    };
    distances.iter().map(core).collect()
}

pub fn all_points_cores(distances: &Matrix, dim: usize) -> Vec<f64> {
    let core = |((own, row), nearest): ((usize, &Vec<f64>), f64)| {
        let others = row.iter().enumerate().filter(|other| other.0 != own);
        let mean =
            others.map(|other| (nearest / other.1).powi(dim as i32)).sum::<f64>() / (row.len() - 1) as f64;
        if nearest == 0.0 { 0.0 } else { nearest * mean.powf(-1.0 / dim as f64) }
    };
    distances.iter().enumerate().zip(cores(distances, 2)).map(core).collect()
}

/// Prim's algorithm, preferring the shorter of two edges of one weight. They come back lightest first.
pub fn spanning_tree(distances: &Matrix, cores: &[f64]) -> Vec<(usize, usize, f64)> {
    let mut waiting: Vec<(usize, usize, f64)> = (1..cores.len()).map(|row| (0, row, f64::INFINITY)).collect();
    let (mut edges, mut newest) = (Vec::new(), 0);
    while !waiting.is_empty() {
        for edge in &mut waiting {
            let weight = distances[newest][edge.1].max(cores[newest]).max(cores[edge.1]);
            if (weight, distances[newest][edge.1]) < (edge.2, distances[edge.0][edge.1]) {
                *edge = (newest, edge.1, weight);
            }
        }
        let key = |&at: &usize| (waiting[at].2.to_bits(), distances[waiting[at].0][waiting[at].1].to_bits());
        let next = (0..waiting.len()).min_by_key(key).unwrap();
        edges.push(waiting.swap_remove(next));
        newest = edges[edges.len() - 1].1;
    }
    edges.sort_by(|a, b| a.2.total_cmp(&b.2));
    edges
}

/// The groups of `rows` that the edges below `radius` connect.
pub fn pieces(rows: &[usize], edges: &[(usize, usize, f64)], radius: f64) -> Vec<Vec<usize>> {
    let mut group: Vec<usize> = (0..=edges.len()).collect();
    let root = |group: &[usize], mut row: usize| {
        while group[row] != row {
            row = group[row];
        }
        row
    };
    for &(a, b, _) in edges.iter().filter(|edge| edge.2 < radius) {
        let (a, b) = (root(&group, a), root(&group, b));
        group[a.max(b)] = a.min(b);
    }
    let mut pieces = std::collections::BTreeMap::<usize, Vec<usize>>::new();
    rows.iter().for_each(|&row| pieces.entry(root(&group, row)).or_default().push(row));
    pieces.into_values().collect()
}

/// Gives each pile, and the rows that join it below that radius, a core distance from the radius at which the pile has
/// gathered `min_samples` other rows.
fn with_pile_cores(cores: &[f64], edges: &[(usize, usize, f64)], min_samples: usize) -> Vec<f64> {
    let (rows, mut raised) = (Vec::from_iter(0..cores.len()), cores.to_vec());
    let is_pile = |piece: &Vec<usize>| min_samples > 1 && cores[piece[0]] == 0.0;
    for pile in pieces(&rows, edges, f64::MIN_POSITIVE).into_iter().filter(is_pile) {
        let below = |radius: f64| {
            pieces(&rows, edges, radius).into_iter().find(|piece| piece.contains(&pile[0])).unwrap()
        };
        let enough = below(f64::INFINITY).len().min(pile.len() + min_samples);
        let radius =
            edges.iter().map(|edge| edge.2).find(|radius| below(radius.next_up()).len() >= enough).unwrap();
        let core = radius * (min_samples as f64 / (pile.len() + min_samples) as f64).sqrt();
        below(core).into_iter().for_each(|row| raised[row] = raised[row].max(core));
    }
    raised
}

/// The pairs of rows that differ by one step in one rounded column. Only whole numbers are rounded in these tests.
pub fn touching(table: &Table, metric: Metric) -> Vec<(usize, usize)> {
    let by_column =
        matches!(metric, Metric::Euclidean | Metric::Manhattan | Metric::Chebyshev | Metric::Minkowski(_));
    if !by_column || table.dim > 32 || table.values.iter().any(|value| value.fract() != 0.0) {
        return Vec::new();
    }
    let step = |column: usize| {
        let levels =
            std::collections::BTreeSet::from_iter((0..table.len()).map(|row| table.row(row)[column] as i64));
        let mut gaps = Vec::from_iter(levels.iter().zip(levels.iter().skip(1)).map(|(low, high)| high - low));
        gaps.sort();
        let step = *gaps.get(gaps.len().checked_sub(1)? / 2)?;
        let equal = gaps.iter().filter(|&&gap| gap == step).count();
        (equal >= 2 && 2 * equal >= gaps.len() && (step == 1 || levels.len() > 5)).then_some(step as f64)
    };
    let steps = Vec::from_iter((0..table.dim).map(step));
    let touch = |&(a, b): &(usize, usize)| {
        let differing = Vec::from_iter((0..table.dim).filter(|&at| table.row(a)[at] != table.row(b)[at]));
        matches!(differing[..], [at] if steps[at] == Some((table.row(a)[at] - table.row(b)[at]).abs()))
    };
    (0..table.len()).flat_map(|a| (0..a).map(move |b| (a, b))).filter(touch).collect()
}

pub struct Cluster {
    pub rows: Vec<usize>,
    pub children: Vec<Cluster>,
    pub death: f64,
    pub lowest: f64,
    pub stability: f64,
}

pub struct Naive {
    pub cores: Vec<f64>,
    pub edges: Vec<(usize, usize, f64)>,
    pub radii: Vec<f64>,
    pub glosh: Vec<f64>,
    /// The tree that is condensed, in which piles have core distances.
    pub condensed_edges: Vec<(usize, usize, f64)>,
    min_cluster_size: usize,
}

impl Naive {
    pub fn euclidean(table: &Table, min_samples: usize, min_cluster_size: usize) -> (Self, Cluster) {
        let metric = Metric::Euclidean;
        Self::fit(&distances(table, metric), &touching(table, metric), min_samples, min_cluster_size)
    }

    /// `touching` has the pairs of rows that lie in neighbouring cells of a grid.
    pub fn fit(
        distances: &Matrix,
        touching: &[(usize, usize)],
        min_samples: usize,
        min_cluster_size: usize,
    ) -> (Self, Cluster) {
        let (n, cores) = (distances.len(), cores(distances, min_samples));
        let edges = spanning_tree(distances, &cores);
        let mut lengths = vec![vec![f64::INFINITY; n]; n];
        let piled = touching.iter().filter(|&&(a, b)| min_samples > 1 && cores[a] == 0.0 && cores[b] == 0.0);
        for (a, b, length) in edges.iter().copied().chain(piled.map(|&(a, b)| (a, b, 0.0))) {
            (lengths[a][b], lengths[b][a]) = (length, length);
        }
        let condensed_edges = spanning_tree(&lengths, &with_pile_cores(&cores, &edges, min_samples));
        let (radii, glosh) = (vec![0.0; n], vec![0.0; n]);
        let mut naive = Self { cores, edges, radii, glosh, condensed_edges, min_cluster_size };
        let root = naive.descend((0..n).collect(), f64::INFINITY);
        (naive, root)
    }

    fn descend(&mut self, rows: Vec<usize>, birth: f64) -> Cluster {
        let (mut alive, mut radius, mut stability, mut fallen) = (rows.clone(), birth, 0.0, Vec::new());
        let children = loop {
            let inside =
                self.condensed_edges.iter().filter(|edge| alive.contains(&edge.0) && alive.contains(&edge.1));
            let next = inside.map(|edge| edge.2).fold(0.0, f64::max);
            // With min_samples 1, equal rows end at the radius where they were left alone.
            let mut real = Vec::new();
            if next > 0.0 {
                radius = next;
                real = pieces(&alive, &self.condensed_edges, radius);
                real.retain(|piece| piece.len() >= self.min_cluster_size);
            }
            let gone: Vec<usize> =
                alive.iter().copied().filter(|row| !real.iter().any(|piece| piece.contains(row))).collect();
            let leaving = if real.len() == 1 { gone.len() } else { alive.len() };
            stability += leaving as f64 * (1.0 / radius - 1.0 / birth);
            gone.iter().for_each(|&row| self.radii[row] = radius);
            fallen.extend(gone);
            match real.len() {
                1 => alive = real.remove(0),
                _ => break real.into_iter().map(|piece| self.descend(piece, radius)).collect::<Vec<_>>(),
            }
        };
        let lowest = children.iter().map(|child| child.lowest).fold(radius, f64::min);
        for row in fallen {
            self.glosh[row] = if self.radii[row] <= lowest { 0.0 } else { 1.0 - lowest / self.radii[row] };
        }
        Cluster { rows, children, death: radius, lowest, stability }
    }

    /// Labels and strengths.
    pub fn flatten(&self, selected: &[&Cluster]) -> (Vec<i32>, Vec<f64>) {
        let (mut labels, mut strengths) = (vec![-1; self.cores.len()], vec![0.0; self.cores.len()]);
        for (label, cluster) in (0..).zip(selected) {
            for &row in &cluster.rows {
                (labels[row], strengths[row]) = (label, (cluster.death / self.radii[row]).min(1.0));
            }
        }
        (labels, strengths)
    }
}

impl Cluster {
    /// The most stable selection below this cluster.
    pub fn excess_of_mass(&self) -> Vec<&Cluster> {
        let best = |child| {
            let below = Cluster::excess_of_mass(child);
            let total: f64 = below.iter().map(|cluster| cluster.stability).sum();
            if total > child.stability * (1.0 + 1e-12) { below } else { vec![child] }
        };
        self.children.iter().flat_map(best).collect()
    }

    /// Every selection below this cluster that covers all of its leaves.
    pub fn selections(&self) -> Vec<Vec<&Cluster>> {
        let mut all = vec![Vec::new(); usize::from(!self.children.is_empty())];
        for child in &self.children {
            let options = [child.selections(), vec![vec![child]]].concat();
            all = all
                .iter()
                .flat_map(|chosen| options.iter().map(move |more| [&chosen[..], more].concat()))
                .collect();
        }
        all
    }

    pub fn leaves(&self) -> Vec<&Cluster> {
        self.children
            .iter()
            .flat_map(|child| if child.children.is_empty() { vec![child] } else { child.leaves() })
            .collect()
    }
}
