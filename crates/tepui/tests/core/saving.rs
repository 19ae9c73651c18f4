//! Records give back the same model, and a damaged one is refused or harmless.

use tepui::record::{Field, Record};
use tepui::{
    BubbleHdbscan, Classifier, Data, Guidance, Hdbscan, Hissclu, Metric, Model, Monitor, OutlierDetector,
    Selection, Ssdbscan, Stream,
};

use crate::generate::{METRICS, Table, few_labels, rng};
use crate::naive;

/// Everything that a model can say about `data`.
fn answers(model: &Model, data: &Data) -> tepui::Result<String> {
    let monitor = &Monitor::default();
    Ok(match model {
        Model::Clustering(own) => format!(
            "{:?}",
            (
                (own.labels(), own.probabilities(), own.clusters(), own.exemplars(), own.medoids(monitor)?),
                (own.predict(data, monitor)?, own.membership(None, monitor)?, own.centroids().ok()),
                own.hierarchy().graph().hierarchy(2, 3, monitor)?.linkage(),
            )
        ),
        Model::Classification(own) => {
            format!("{:?}", (own.labels(), own.distributions()?, own.predict(data, monitor)?))
        }
        Model::Stream(own) => {
            let mut stream = own.clone();
            stream.update(monitor)?;
            format!("{:?}", (own.predict(data, monitor)?, stream.predict(data, monitor)?))
        }
        Model::Outliers(own) => {
            format!(
                "{:?}",
                (own.scores(data, monitor)?, own.threshold(), own.reasons(data, &[0, 5], monitor).ok())
            )
        }
        _ => model.kind().into(),
    })
}

fn models(seed: u64, metric: Metric) -> (Table, Vec<Model>) {
    let (rng, monitor) = (&mut rng(seed), &Monitor::default());
    let mut table =
        Table::for_metric(if metric == Metric::Precomputed { Metric::Euclidean } else { metric }, 50, rng);
    match metric {
        Metric::Precomputed => {
            table = Table { values: naive::distances(&table, Metric::Euclidean).concat(), dim: 50 }
        }
        _ => table.values[5 * table.dim] = f64::NAN,
    }
    let (labels, weights) =
        (few_labels(&table, 0.2, rng), Vec::from_iter((1..=50).map(|row| f64::from(row % 4))));
    let data = table.data().weighted(&weights).unwrap();
    let selection = Selection { assign_noise: seed.is_multiple_of(2), ..Selection::default() };
    let mut models = vec![
        Model::Clustering(
            Hdbscan { metric, selection, ..Hdbscan::default() }
                .fit(&data, Guidance::labels(&labels), monitor)
                .unwrap(),
        ),
        Model::Classification(
            Classifier { metric, ..Classifier::default() }.fit(&data, &labels, monitor).unwrap(),
        ),
        Model::Classification(
            Ssdbscan { metric, ..Ssdbscan::default() }.fit(&data, &labels, monitor).unwrap(),
        ),
        Model::Classification(Hissclu { metric, ..Hissclu::default() }.fit(&data, &labels, monitor).unwrap()),
        Model::Outliers(
            OutlierDetector { metric, ..OutlierDetector::default() }.fit(&data, monitor).unwrap(),
        ),
    ];
    if matches!(metric, Metric::Euclidean | Metric::Cosine) {
        let hdbscan = Hdbscan { metric, selection, ..Hdbscan::default() };
        let params =
            BubbleHdbscan { hdbscan, n_bubbles: 12, half_life: Some(80.0), ..BubbleHdbscan::default() };
        let clustering = params.fit(&data, Guidance::labels(&labels), monitor).unwrap();
        let mut stream = Stream::of(&params, clustering.clone()).unwrap();
        stream.push_usable(&data, Some(&labels), monitor).unwrap();
        models.extend([Model::Clustering(clustering), Model::Stream(stream)]);
    }
    (table, models)
}

#[test]
fn a_loaded_model_gives_the_same_answers() {
    for (seed, metric) in (0..33).zip(METRICS.into_iter().chain([Metric::Precomputed]).cycle()) {
        let (table, models) = models(seed, metric);
        for model in models {
            let loaded = Model::from_record(model.to_record(), &Monitor::default()).unwrap();
            assert_eq!(
                answers(&loaded, &table.data()).unwrap(),
                answers(&model, &table.data()).unwrap(),
                "seed {seed}"
            );
        }
    }
}

/// The field cut short, and with its first or last value replaced by a wild one.
fn damages<'a>(field: &Field<'a>) -> Vec<Field<'a>> {
    fn each<T: Copy>(values: &[T], wild: [T; 3]) -> Vec<Vec<T>> {
        let Some(last) = values.len().checked_sub(1) else { return vec![wild.to_vec()] };
        let with = |at: usize, value| [&values[..at], &[value], &values[at + 1..]].concat();
        wild.iter()
            .flat_map(|&value| [with(0, value), with(last, value)])
            .chain([values[..last].to_vec()])
            .collect()
    }
    match field {
        Field::F32(values) => {
            each(values, [f32::NAN, -1.0, 1e38]).into_iter().map(|v| Field::F32(v.into())).collect()
        }
        Field::F64(values) => {
            each(values, [f64::NAN, -1.0, 1e300]).into_iter().map(|v| Field::F64(v.into())).collect()
        }
        Field::I32(values) => {
            each(values, [-7, 0, i32::MAX]).into_iter().map(|v| Field::I32(v.into())).collect()
        }
        Field::U32(values) => {
            each(values, [0, 45, u32::MAX]).into_iter().map(|v| Field::U32(v.into())).collect()
        }
        Field::U64(values) => {
            each(values, [0, 45, u64::MAX]).into_iter().map(|v| Field::U64(v.into())).collect()
        }
        Field::Text(_) => ["", "jaccard", "tree", "graph"].map(|word| Field::Text(word.into())).to_vec(),
    }
}

#[test]
fn a_damaged_record_never_causes_a_panic() {
    let (mut refused, mut tried) = (0, 0);
    for (seed, metric) in [(2, Metric::Euclidean), (4, Metric::Jaccard), (6, Metric::Precomputed)] {
        let (table, models) = models(seed, metric);
        for record in models.iter().map(Model::to_record) {
            for (name, field) in &record.0 {
                for damaged in damages(field) {
                    let mut fields = record.0.clone();
                    fields.insert(name.clone(), damaged);
                    let loaded = Model::from_record(Record(fields), &Monitor::default());
                    refused += usize::from(loaded.and_then(|model| answers(&model, &table.data())).is_err());
                    tried += 1;
                }
            }
        }
    }
    assert!(2 * refused > tried, "only {refused} of {tried} were refused");
}
