//! `--save` and `predict`.

use serde_json::json;
use tepui::Monitor;
use tepui_io::ModelFile;

use crate::{Folder, LINE, SIZES, blobs};

#[test]
fn predicting_the_fitted_rows_repeats_the_fit() {
    let folder = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm")]));
    for (fit, column) in [
        ("cluster --scale", "cluster"),
        ("cluster --metric haversine", "cluster"),
        ("cluster --metric minkowski -p 3 --labels kind", "cluster"),
        ("cluster --method dbscan --eps 0.3", "cluster"),
        ("cluster --method ssdbscan --labels kind", "predicted"),
        ("cluster --method hissclu --labels kind", "cluster"),
        ("classify --labels kind --scale", "predicted"),
        ("cluster --method peaks --halo --n-clusters 3", "cluster"),
        ("cluster --smooth --scale --metric cosine", "glosh"),
        ("classify --labels kind --smooth", "predicted"),
    ] {
        let fitted = folder.run(&format!("{fit} in.csv --save model.tepui"));
        assert_eq!(folder.run("predict model.tepui in.csv").column(column), fitted.column(column), "{fit}");
    }
}

#[test]
fn columns_are_found_by_name_and_scaled_as_saved() {
    let folder = Folder::with(blobs(&[(0.0, "ash"), (10.0, "elm")]));
    folder.run("cluster in.csv --scale --min-samples 3 --min-cluster-size 20 --save model.tepui");
    folder.write("new.csv", "extra,y,x\n5,0,10\n6,0.1,0\n9,1e6,1e6\n3,,1\n");
    let run = folder.run("predict model.tepui new.csv");
    assert_eq!(run.says(&["1 row with a missing"]).column("cluster"), ["1", "0", "-1", ""]);

    folder.write("new.csv", "north,east\n0.1,10\n");
    folder.refuses("predict model.tepui new.csv", &["new.csv: the model needs a column \"x\"", "--columns"]);
    folder.refuses("predict model.tepui new.csv --columns east", &["has 2 features, but found 1"]);
    assert_eq!(folder.run("predict model.tepui new.csv --columns east,north").column("cluster"), ["1"]);
}

#[test]
fn the_summary_of_a_prediction_lists_the_clusters_that_got_rows() {
    let groups = (0..12).flat_map(|group| (0..20 - group).map(move |row| 1000 * group + row));
    let folder = Folder::with(String::from_iter(groups.map(|value| format!("{value}\n"))));
    folder.run("cluster in.csv --min-samples 3 --min-cluster-size 8 --save model.tepui");
    folder.write("new.csv", "11003\n11004\n2005\n");
    folder.run("predict model.tepui new.csv").says(&[" 2:  1 row,", "11: 2 rows,", "and 10 with no rows"]);
}

#[test]
fn a_model_without_names_takes_columns_in_order() {
    let folder = Folder::with("0\n1\n2\n3\n8\n13\n14\n15\n16\n");
    folder.run(&format!("cluster in.csv {SIZES} --save model.tepui"));
    for new in ["14.5\n0.5\n", "depth\n14.5\n0.5\n"] {
        folder.write("new.csv", new);
        assert_eq!(folder.run("predict model.tepui new.csv").column("cluster"), ["1", "0"]);
    }
}

#[test]
fn the_file_speaks_in_pythons_names() {
    let folder = Folder::with(blobs(&[(0.0, "10"), (10.0, "2")]));
    folder
        .run("cluster in.csv --labels kind --min-cluster-size 9 --metric minkowski -p 3 --save model.tepui");
    let info = ModelFile::load(&folder.path("model.tepui"), &Monitor::default()).unwrap().info;
    assert_eq!((info.estimator.as_str(), json!(info.columns)), ("GuidedHDBSCAN", json!(["x", "y"])));
    assert_eq!(json!(info.classes), json!([2, 10]));
    let params = ["min_cluster_size", "min_samples", "metric_params"].map(|name| &info.params[name]);
    assert_eq!(json!(params), json!([9, "auto", {"p": 3.0}]));
}

#[test]
fn unusable_models_are_named() {
    let folder = Folder::with(LINE);
    folder.run("cluster in.csv --save model.tepui");
    let mut file = ModelFile::load(&folder.path("model.tepui"), &Monitor::default()).unwrap();
    folder.write("cut.tepui", &file.to_bytes().unwrap()[..200]);
    file.model = tepui::Model::Graph(file.graph().unwrap().clone());
    file.save(&folder.path("graph.tepui")).unwrap();

    folder.refuses("predict cut.tepui in.csv", &["cut.tepui: ", "truncated"]);
    folder.refuses("predict graph.tepui in.csv", &["graph.tepui: this is a graph"]);
    folder.refuses("predict in.csv model.tepui", &["in.csv: not a tepui model"]);
}
