//! The job as JSON, and in the model file.

use serde_json::json;
use tepui::job::{Columns, Estimator, Job, Step};
use tepui::params::Params;
use tepui::{Data, Dbscan, GraphSmoothing, Guidance, Metric, Monitor};
use tepui_model::{ModelFile, ModelInfo};

use crate::strings;

#[test]
fn every_estimator_comes_back_from_json_with_changed_parameters() {
    let changed: Params = serde_json::from_value(json!({
        "metric": "minkowski", "metric_params": {"p": 3}, "min_samples": 7, "n_clusters": 4, "cutoff": "auto",
        "eps": "Infinity", "weighting": "tree", "n_components": 2, "n_bubbles": 50, "unknown to it": [1],
    }))
    .unwrap();
    for name in Estimator::NAMES {
        let estimator = Estimator::named(name, &changed).unwrap();
        assert_ne!(estimator, estimator.with_defaults(), "{name}");
        assert_eq!(estimator.metric(), Metric::Minkowski(3.0), "{name}");
        let text = serde_json::to_string(&Job::new(estimator)).unwrap();
        assert_eq!(serde_json::from_str::<Job>(&text).unwrap(), Job::new(estimator), "{text}");
        assert_eq!(ModelInfo::of(&estimator).to_estimator().unwrap(), estimator);
    }
}

#[test]
fn a_job_needs_only_what_differs_from_the_defaults() {
    let job: Job = serde_json::from_value(json!({"estimator": "DBSCAN", "params": {"eps": 2}})).unwrap();
    assert_eq!(job, Job::new(Estimator::Dbscan(Dbscan { eps: 2.0, ..Dbscan::default() })));
    let refused = serde_json::from_value::<Job>(json!({"estimator": "DBSCAN", "params": {"eps": "far"}}));
    assert!(refused.unwrap_err().to_string().contains("eps must be a number, got 'far'"));
}

#[test]
fn a_model_file_gives_its_job_again() {
    let smoothing = GraphSmoothing { n_components: 2, metric: Metric::Cosine, ..GraphSmoothing::default() };
    let job = Job {
        columns: Columns { features: strings(&["x", "y"]), ..Columns::default() },
        scale: true,
        preparing: Default::default(),
        transformers: vec![Step::Smoothing(smoothing)],
        estimator: Estimator::Dbscan(Dbscan::default()),
    };
    let (values, monitor) = (Vec::from_iter((0..80).map(|at| f64::from(at * at % 37))), &Monitor::default());
    let fitted = job.fit(&Data::dense(&values[..], 2).unwrap(), Guidance::default(), monitor).unwrap();
    let columns = Some(job.columns.features.clone());
    let info = ModelInfo { columns, scaling: fitted.scaling, ..ModelInfo::of(&job.estimator) };
    let bytes =
        ModelFile { transformers: fitted.transformers, model: fitted.model, info }.to_bytes().unwrap();
    assert_eq!(ModelFile::from_bytes(&bytes, monitor).unwrap().job().unwrap(), job);
}
