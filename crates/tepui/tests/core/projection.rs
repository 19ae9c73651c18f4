//! The constraint projection against the eigenvectors of a matrix summed pair by pair.

use faer::{Mat, Side};
use rand::prelude::*;
use tepui::methods::peaks::Centres;
use tepui::{ConstraintProjection, Constraints, DensityPeaks, Guidance, Metric, Model, Monitor, Ssdpc};

use crate::generate::{Kind, Table, few_labels, pick, rng};
use crate::{assert_close, canonical, naive};

fn project(table: &Table, guidance: Guidance, n_components: Option<usize>) -> tepui::Result<Table> {
    let projection = Model::Projection(
        ConstraintProjection { n_components, ..Default::default() }.fit(&table.data(), guidance)?,
    );
    let Model::Projection(loaded) = Model::from_record(projection.to_record(), &Monitor::default())? else {
        panic!("another kind")
    };
    let projected = loaded.transform(&table.data(), &Monitor::default())?;
    Ok(Table { values: projected.values, dim: projected.n_columns })
}

fn naive_projection(table: &Table, labels: &[i32], n_components: Option<usize>) -> Table {
    let mut sums = [Mat::<f64>::zeros(table.dim, table.dim), Mat::zeros(table.dim, table.dim)];
    for (a, b) in (0..table.len())
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .filter(|&(a, b)| labels[a].min(labels[b]) >= 0)
    {
        let gap = |axis: usize| table.row(a)[axis] - table.row(b)[axis];
        sums[usize::from(labels[a] == labels[b])] +=
            Mat::from_fn(table.dim, table.dim, |i, j| gap(i) * gap(j));
    }
    let [apart, together] =
        sums.each_ref().map(|sum| (0..table.dim).map(|axis| sum[(axis, axis)]).sum::<f64>());
    let eigen = (&sums[0] - &sums[1] * (apart / together)).self_adjoint_eigen(Side::Lower).unwrap();
    let largest = eigen.S()[0].abs().max(eigen.S()[table.dim - 1].abs());
    let kept = (0..table.dim).rev().filter(|&at| eigen.S()[at] >= -1e-10 * largest);
    let kept: Vec<usize> = kept.take(n_components.unwrap_or(table.dim)).collect();
    let along =
        |row: usize, at: usize| table.row(row).iter().zip(eigen.U().col(at).iter()).map(|(x, u)| x * u).sum();
    Table {
        values: (0..table.len()).flat_map(|row| kept.iter().map(move |&at| along(row, at))).collect(),
        dim: kept.len(),
    }
}

#[test]
fn projections_keep_the_distances_of_the_naive_one() {
    for seed in 0..24 {
        let rng = &mut rng(seed);
        let table = Table::new(Kind::Blobs, 60, pick(rng, &[2, 6, 50]), rng);
        let (mut labels, n_components) = (few_labels(&table, 0.25, rng), (seed % 3 == 0).then_some(1));
        labels[..3].copy_from_slice(&[0, 0, 1]);
        let expected = naive_projection(&table, &labels, n_components);

        // A chain through each class, and one pair between each two, imply all the pairs that the labels do.
        let of_class = |class: i32| (0..60).filter(|&row| labels[row] == class).collect::<Vec<usize>>();
        let classes: Vec<Vec<usize>> = (0..4).map(of_class).filter(|rows| !rows.is_empty()).collect();
        let must_link =
            classes.iter().flat_map(|rows| rows.windows(2).map(|pair| (pair[0], pair[1]))).collect();
        let cannot_link = (0..classes.len())
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| (classes[a][0], classes[b][0]))
            .collect();
        let pairs = Constraints { must_link, cannot_link };
        for guidance in [Guidance::labels(&labels), Guidance { labels: None, constraints: Some(&pairs) }] {
            let found = project(&table, guidance, n_components).unwrap();
            assert_eq!(found.dim, expected.dim, "seed {seed}");
            let [found, expected] =
                [&found, &expected].map(|table| naive::distances(table, Metric::Euclidean).concat());
            assert_close(&found, &expected, 1e-6, &format!("seed {seed}"));
        }

        let mut order = Vec::from_iter(0..60);
        order.shuffle(rng);
        let shuffled = project(
            &table.select(&order),
            Guidance::labels(&Vec::from_iter(order.iter().map(|&row| labels[row]))),
            None,
        );
        assert_eq!(
            shuffled.unwrap().values,
            project(&table, Guidance::labels(&labels), None).unwrap().select(&order).values
        );
    }
}

#[test]
fn one_kind_of_pair_and_contradictions_are_named() {
    let table = Table::new(Kind::Blobs, 10, 3, &mut rng(0));
    let error = |must_link: &[(usize, usize)], cannot_link: &[(usize, usize)]| {
        let pairs = Constraints { must_link: must_link.to_vec(), cannot_link: cannot_link.to_vec() };
        project(&table, Guidance { labels: None, constraints: Some(&pairs) }, None).unwrap_err().to_string()
    };
    assert!(error(&[(0, 1)], &[]).contains("needs cannot-link pairs"));
    assert!(error(&[], &[(0, 1)]).contains("needs must-link pairs"));
    assert!(error(&[(0, 1), (1, 2)], &[(2, 0)]).contains("pair (2, 0) contradicts"));
}

#[test]
fn ssdpc_sees_through_a_loud_column() {
    let mut table = Table::new(Kind::Uniform, 200, 2, &mut rng(1));
    let classes = Vec::from_iter((0..200).map(|row| row % 2));
    // Both classes take the same values in the loud column, so it says nothing about them.
    for pair in table.values.chunks_exact_mut(4) {
        pair.copy_from_slice(&[0.2 * pair[0], 60.0 * pair[1], 0.2 * pair[2] + 8.0, 60.0 * pair[1]]);
    }
    let labels =
        Vec::from_iter(classes.iter().enumerate().map(|(row, &class)| if row < 120 { class } else { -1 }));
    let peaks = DensityPeaks { centres: Centres::Count(2), ..DensityPeaks::default() };
    let guided = Ssdpc { peaks, n_components: None }
        .fit(&table.data(), Guidance::labels(&labels), &Monitor::default())
        .unwrap()
        .1;
    assert_eq!(canonical(&guided.labels()), classes);
    assert_ne!(
        canonical(&peaks.fit(&table.data(), Guidance::default(), &Monitor::default()).unwrap().labels()),
        classes
    );
}

#[test]
fn unsorted_sparse_rows_are_refused_as_they_are_by_a_fit() {
    let (values, labels) = ([0.0, 1.0, 0.5, 1.5, 4.0, 2.0, 5.0, 1.0], [0, 0, 1, 1]);
    let rows = |columns| tepui::Data::sparse(&[0, 2, 4, 6, 8], columns, &values[..], 2).unwrap();
    let (sorted, repeated) = (rows(&[0, 1, 0, 1, 0, 1, 0, 1]), rows(&[0, 1, 1, 1, 0, 1, 0, 1]));
    let fit = |data| ConstraintProjection::default().fit(data, Guidance::labels(&labels));
    let transformed = fit(&sorted).unwrap().transform(&repeated, &tepui::Monitor::default());
    for error in [fit(&repeated).unwrap_err(), transformed.unwrap_err()] {
        assert!(error.to_string().contains("row 1 of the sparse matrix"), "{error}");
    }
}
