//! The rows of each cluster.

/// The rows of each cluster in ascending order, and then those of none.
pub(crate) struct Members {
    rows: Vec<u32>,
    /// Where each cluster's rows start, where the noise starts, and where that ends.
    starts: Vec<usize>,
}

impl Members {
    pub fn of(labels: &[i32]) -> Self {
        let count = labels.iter().max().map_or(0, |&last| last.max(-1) + 1) as usize;
        let slot = |label: i32| usize::try_from(label).unwrap_or(count);
        let mut starts = vec![0; count + 2];
        labels.iter().for_each(|&label| starts[slot(label) + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let (mut next, mut rows) = (starts.clone(), vec![0; labels.len()]);
        for (row, &label) in (0..).zip(labels) {
            rows[next[slot(label)]] = row;
            next[slot(label)] += 1;
        }
        Self { rows, starts }
    }

    /// The number of clusters.
    pub fn len(&self) -> usize {
        self.starts.len() - 2
    }

    /// The rows of a cluster, or at [`len`](Self::len) those of none.
    pub fn rows(&self, cluster: usize) -> &[u32] {
        &self.rows[self.starts[cluster]..self.starts[cluster + 1]]
    }
}
