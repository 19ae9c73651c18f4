//! Streams: batches, fading, lasting numbers, merging and checkpoints.

use rand::prelude::*;
use tepui::metrics::adjusted_rand_index;
use tepui::{BubbleHdbscan, Data, Guidance, Metric, Model, Monitor, Stream};

use crate::bubbles::estimator;
use crate::generate::{Table, rng};

/// Rows in turn around the given places on a line.
fn rows(places: &[f64], n: usize, rng: &mut SmallRng) -> Table {
    let mut bell = || (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f64>();
    Table { values: (0..n).flat_map(|row| [places[row % places.len()] + bell(), bell()]).collect(), dim: 2 }
}

fn feed(stream: &mut Stream, table: &Table, batch: usize) {
    for values in table.values.chunks(2 * batch) {
        stream.push(&Data::dense(values, 2).unwrap(), None, &Monitor::default()).unwrap();
    }
    stream.update(&Monitor::default()).unwrap();
}

fn numbers_at(stream: &Stream, places: &[f64]) -> Vec<i32> {
    let values = Vec::from_iter(places.iter().flat_map(|&place| [place, 0.0]));
    stream.predict(&Data::dense(&values[..], 2).unwrap(), &Monitor::default()).unwrap().labels
}

fn fading() -> Stream {
    Stream::new(&BubbleHdbscan { half_life: Some(2000.0), ..estimator(100, 200) }).unwrap()
}

fn is_same(a: &Stream, b: &Stream) -> bool {
    Model::Stream(a.clone()).to_record() == Model::Stream(b.clone()).to_record()
}

#[test]
fn batches_agree_with_one_fit_however_they_are_cut() {
    let (monitor, params) = (&Monitor::default(), estimator(200, 1000));
    let table = rows(&[0.0, 8.0, 30.0, 60.0], 30_000, &mut rng(0));
    let [small, large] = [37, 11_000].map(|batch| {
        let mut stream = Stream::new(&params).unwrap();
        feed(&mut stream, &table, batch);
        stream
    });
    assert!(is_same(&small, &large));
    assert_eq!((small.n_rows(), small.summary(monitor).unwrap().mass()), (30_000, 30_000.0));
    let whole = params.fit(&table.data(), Guidance::default(), monitor).unwrap().labels();
    assert!(
        adjusted_rand_index(&whole, &small.predict(&table.data(), monitor).unwrap().labels).unwrap() > 0.99
    );
}

#[test]
fn a_new_cluster_is_found_an_old_one_fades_and_numbers_last() {
    let (rng, mut stream, places) = (&mut rng(1), fading(), [0.0, 20.0, 40.0]);
    feed(&mut stream, &rows(&[0.0, 0.0, 20.0], 6000, rng), 500);
    assert_eq!(numbers_at(&stream, &places), [0, 1, -1]);
    for step in 0..8 {
        feed(&mut stream, &rows(&[20.0, 40.0, 40.0], 3000, rng), 500);
        let found = numbers_at(&stream, &places);
        assert!(
            found[1..] == [1, 2] && (step > 0 || found[0] == 0) && (step < 3 || found[0] == -1),
            "{found:?}"
        );
        assert!(stream.summary(&Monitor::default()).unwrap().len() <= 100);
    }
    let steady = 1.0 / (1.0 - 0.5f64.powf(1.0 / 2000.0));
    assert!((stream.summary(&Monitor::default()).unwrap().mass() / steady - 1.0).abs() < 1e-3);
    feed(&mut stream, &rows(&places, 3000, rng), 500);
    assert_eq!(numbers_at(&stream, &places), [0, 1, 2]);
}

#[test]
fn a_checkpoint_resumes_exactly() {
    let (rng, mut stream) = (&mut rng(2), fading());
    for (places, n) in [([0.0, 20.0], 100), ([0.0, 20.0], 5000), ([40.0, 20.0], 19_000), ([0.0, 60.0], 3000)]
    {
        let saved = Model::Stream(stream.clone());
        let Model::Stream(mut resumed) = Model::from_record(saved.to_record(), &Monitor::default()).unwrap()
        else {
            panic!("a stream was saved");
        };
        let table = rows(&places, n, rng);
        [&mut stream, &mut resumed].into_iter().for_each(|stream| feed(stream, &table, 700));
        assert!(is_same(&stream, &resumed) && stream.params() == resumed.params());
    }
}

#[test]
fn a_refused_or_cancelled_batch_changes_nothing() {
    let (rng, mut stream, cancelled) = (&mut rng(3), fading(), Monitor::default());
    feed(&mut stream, &rows(&[0.0, 20.0], 5000, rng), 5000);
    let (before, mut table) = (stream.clone(), rows(&[0.0], 9000, rng));
    cancelled.cancel();
    assert!(stream.push(&table.data(), None, &cancelled).is_err());
    table.values[2 * 8999] = f64::INFINITY;
    let mut refusal = |data: Data| stream.push(&data, None, &Monitor::default()).unwrap_err().to_string();
    assert_eq!(refusal(table.data()), "row 8999 of the batch has a missing or infinite value");
    let wide = Data::dense(&[1.0; 3][..], 3).unwrap();
    assert_eq!(refusal(wide), "the batch has 3 columns, but the earlier rows have 2");
    assert!(is_same(&stream, &before));
}

#[test]
fn merged_streams_hold_the_clusters_of_both() {
    let (rng, monitor) = (&mut rng(4), &Monitor::default());
    let [mut left, right] = [[0.0, 0.0, 20.0], [20.0, 40.0, 40.0]].map(|places| {
        let mut stream = Stream::new(&estimator(80, 500)).unwrap();
        feed(&mut stream, &rows(&places, 6000, rng), 1000);
        stream
    });
    left.merge(&right, monitor).unwrap();
    left.update(monitor).unwrap();
    assert_eq!((left.n_rows(), numbers_at(&left, &[0.0, 20.0, 40.0])), (12_000, vec![0, 1, 2]));
    assert_eq!(left.summary(monitor).unwrap().len(), 80);
}

#[test]
fn a_stream_under_the_minkowski_power_two_can_be_saved() {
    let mut params = estimator(100, 200);
    let euclidean = Stream::new(&params).unwrap();
    params.hdbscan.metric = Metric::Minkowski(2.0);
    assert!(is_same(&Stream::new(&params).unwrap(), &euclidean));
}
