//! A fit by blocks against the fit of one process, bit for bit.

use rand::prelude::*;
use tepui::blocks::{Packet, Plan, Workers, clusters, partition_shape};
use tepui::select::SelectionMethod;
use tepui::{Data, Guidance, Hdbscan, Metric, Monitor, Result, Selection};

use crate::generate::{ALL, Kind, Table, pick, rng};

fn all(packets: &[Packet]) -> Vec<&[u64]> {
    packets.iter().map(Vec::as_slice).collect()
}

/// Runs the tasks one after the other. Also returns the number of edges that the pairs of blocks found.
fn tree_by_blocks(hdbscan: &Hdbscan, parts: &[Data], block_size: usize) -> Result<(Packet, usize)> {
    let monitor = &Monitor::default();
    let shapes: Vec<Packet> = parts.iter().map(|part| partition_shape(part, hdbscan.metric)).collect();
    let workers = Workers { block_size: Some(block_size), ..Workers::default() };
    let plan = Plan::from_packet(&Plan::new(hdbscan, workers, &all(&shapes))?.to_packet())?;
    let pieces = (0..parts.len()).map(|at| plan.split(at, &parts[at])).collect::<Result<Vec<_>>>()?;
    let (mut blocks, mut members) = (Vec::new(), Vec::new());
    for index in 0..plan.n_blocks() {
        let pieces: Vec<&[u64]> = pieces.iter().map(|pieces| &pieces[index][..]).collect();
        let [block, rows] = plan.assemble(index, &pieces, monitor)?;
        blocks.push(block);
        members.push(rows);
    }
    let census = &plan.census(&all(&members))?;
    let alone: Vec<Vec<usize>> = (0..blocks.len()).map(|a| vec![a]).collect();
    let pairs: Vec<Vec<usize>> = (0..blocks.len()).flat_map(|b| (0..b).map(move |a| vec![a, b])).collect();
    fn some<'a>(packets: &'a [Packet], group: &[usize]) -> Vec<&'a [u64]> {
        group.iter().map(|&at| &packets[at][..]).collect()
    }

    let mut lists = vec![Vec::new(); blocks.len()];
    for group in alone.iter().chain(&pairs) {
        for (&at, found) in group.iter().zip(plan.neighbours(census, &some(&blocks, group), monitor)?) {
            lists[at] = if group.len() == 1 { found } else { plan.merge_lists(&[&found, &lists[at]])? };
        }
    }
    let cores = lists.iter().map(|lists| plan.cores(census, lists)).collect::<Result<Vec<_>>>()?;
    let listed = lists.iter().map(|lists| plan.listed_forest(lists, &all(&cores)));
    let (mut forest, mut n_found) = (plan.merge_forests(&all(&listed.collect::<Result<Vec<_>>>()?))?, 0);
    for groups in [alone, pairs] {
        let bounds = &plan.bounds(census, &forest)?;
        n_found = 0;
        for group in &groups {
            let found =
                plan.shortcuts(census, bounds, &some(&blocks, group), &some(&cores, group), monitor)?;
            n_found += found.len() / 3;
            forest = plan.merge_forests(&[&found, &forest])?;
        }
    }
    let lists = if plan.keeps_lists() { all(&lists) } else { Vec::new() };
    Ok((plan.tree(census, &forest, &all(&cores), &lists, &[])?, n_found))
}

fn partitions<'a>(table: &'a Table, rng: &mut SmallRng) -> Vec<Data<'a>> {
    let rows = rng.random_range(table.len().div_ceil(5)..=table.len());
    table.values.chunks(rows * table.dim).map(|values| Data::dense(values, table.dim).unwrap()).collect()
}

#[track_caller]
fn assert_same(tree: &[u64], hdbscan: &Hdbscan, data: &Data, context: &str) {
    let monitor = &Monitor::default();
    let found = clusters(tree, hdbscan, monitor).unwrap();
    let expected = hdbscan.fit(data, Guidance::default(), monitor).unwrap();
    let hierarchy = expected.hierarchy();
    let bits = |values: Vec<f64>| values.into_iter().map(f64::to_bits).collect::<Vec<_>>();
    assert_eq!(bits(found.hierarchy().core_distances()), bits(hierarchy.core_distances()), "{context}");
    assert_eq!(found.hierarchy().spanning_tree(), hierarchy.spanning_tree(), "{context}");
    assert_eq!(found.labels(), expected.labels(), "{context}");
    assert_eq!(found.probabilities(), expected.probabilities(), "{context}");
    assert_eq!(bits(found.hierarchy().outlier_scores()), bits(hierarchy.outlier_scores()), "{context}");
    assert_eq!(found.hierarchy().graph().missing_rows(), hierarchy.graph().missing_rows(), "{context}");
}

fn sized(min_samples: usize, metric: Metric) -> Hdbscan {
    Hdbscan { min_samples: Some(min_samples.into()), metric, ..Hdbscan::default() }
}

#[test]
fn blocks_give_the_result_of_one_process() {
    use Metric::*;
    for seed in 0..160 {
        let rng = &mut rng(seed);
        let metrics =
            [Euclidean, Euclidean, Cosine, Correlation, Manhattan, Minkowski(3.0), Hamming, Jaccard];
        let (kind, metric) = (ALL[seed as usize % ALL.len()], metrics[seed as usize / ALL.len() % 8]);
        let n = pick(rng, &[1, 2, 7, 40, 150, 300]);
        let mut table = Table::new(kind, n, pick(rng, &[33, 48, 70]), rng);
        for _ in 0..n / 40 {
            let (cell, row) = (rng.random_range(0..table.values.len()), rng.random_range(0..n) * table.dim);
            table.values[cell] = pick(rng, &[f64::NAN, f64::INFINITY]);
            table.values[row..][..table.dim].fill(0.0);
        }
        let mut hdbscan = sized(pick(rng, &[1, 2, 5, 20]), metric);
        hdbscan.selection.assign_noise = rng.random();
        let context = format!("seed {seed}, {n} rows of {kind:?}, {hdbscan:?}");
        match tree_by_blocks(&hdbscan, &partitions(&table, rng), n.div_ceil(rng.random_range(1..8))) {
            Ok((tree, _)) => assert_same(&tree, &hdbscan, &table.data(), &context),
            Err(error) => {
                let alone = hdbscan.fit(&table.data(), Guidance::default(), &Monitor::default());
                assert_eq!(Some(error), alone.err(), "{context}");
            }
        }
    }
}

#[test]
fn blocks_of_many_tiles_are_exact_and_let_few_pairs_through() {
    for (kind, seed) in [Kind::Blobs, Kind::TinyClusters, Kind::HeavyTails, Kind::Binary].into_iter().zip(0..)
    {
        let (rng, hdbscan) = (&mut rng(seed), sized(4, Metric::Euclidean));
        let table = Table::new(kind, 3600, 36, rng);
        let (tree, n_found) = tree_by_blocks(&hdbscan, &partitions(&table, rng), 1200).unwrap();
        assert_same(&tree, &hdbscan, &table.data(), &format!("{kind:?}"));
        assert!(n_found < table.len(), "{kind:?}: {n_found}");
    }
}

#[test]
fn partitions_are_read_in_the_form_of_all_rows() {
    let rng = &mut rng(0);
    let bits = Table::new(Kind::Binary, 60, 40, rng).values;
    let singles: Vec<f32> = bits.iter().map(|&bit| bit as f32).collect();
    // The second partition repeats the first in another type, and alone would be binary or too small.
    let tiny: Vec<f64> = bits.iter().map(|bit| bit * 1e-130).collect();
    let large: Vec<f64> = Table::new(Kind::Grid, 60, 40, rng).values.iter().map(|x| x * 3e9).collect();
    let whole = [&bits[..], &bits, &tiny, &large].concat();
    let parts = [bits[..].into(), singles[..].into(), tiny[..].into(), large[..].into()]
        .map(|values: tepui::data::Values| Data::dense(values, 40).unwrap());
    for metric in [Metric::Euclidean, Metric::Cosine, Metric::Hamming, Metric::Minkowski(1.5)] {
        let (hdbscan, data) = (sized(3, metric), Data::dense(&whole[..], 40).unwrap());
        assert_same(&tree_by_blocks(&hdbscan, &parts, 70).unwrap().0, &hdbscan, &data, metric.name());
    }
}

#[test]
fn narrow_rows_are_fitted_whole_and_a_tree_serves_other_selections() {
    let table = Table::new(Kind::Duplicates, 400, 3, &mut rng(0));
    let (mut hdbscan, data, monitor) = (sized(5, Metric::Minkowski(3.0)), table.data(), &Monitor::default());
    hdbscan.selection.assign_noise = true;
    let plan = Plan::new(&hdbscan, Workers::default(), &[&partition_shape(&data, hdbscan.metric)]).unwrap();
    assert_eq!(plan.n_blocks(), 0);
    let tree = plan.whole(&data, monitor).unwrap();
    assert_same(&tree, &hdbscan, &data, "as planned");
    let selection = Selection { method: SelectionMethod::Leaf, ..Selection::default() };
    assert_same(&tree, &Hdbscan { min_cluster_size: 20.into(), selection, ..hdbscan }, &data, "leaves");
    let error = clusters(&tree, &sized(6, hdbscan.metric), monitor).unwrap_err();
    assert_eq!(error.to_string(), "min_samples cannot change to 6; a new fit is needed for that");
}

#[test]
fn what_does_not_fit_together_is_refused() {
    let (values, hdbscan) = (vec![1.0; 4000 * 40], Hdbscan::default());
    let [wide, wider] = [40, 80].map(|dim| Data::dense(&values[..], dim).unwrap());
    let message = |parts: &[Data], size| tree_by_blocks(&hdbscan, parts, size).unwrap_err().to_string();
    assert_eq!(message(&[], 9), "the data has no rows");
    assert_eq!(
        message(&[wide.clone(), wider], 900),
        "row 4000 has 80 columns, but the rows before it have 40"
    );
    assert!(message(&[wide], 1).starts_with("block_size must be at least 2 for 4000 rows"));
    assert!(Plan::from_packet(&[1, 2, 3]).unwrap_err().to_string().contains("same version of tepui"));
}
