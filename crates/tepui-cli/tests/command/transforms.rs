//! `--project`, `--smooth` and `--method ssdpc`.

use crate::{Folder, LINE, column_of, in_disc, per_blob};

/// Two stripes of 30 rows, closer to each other than their rows are. Their ends are labelled.
fn stripes() -> Folder {
    let row = |index: usize| {
        let (stripe, step) = (index / 30, index % 30);
        let label = if step % 29 == 0 { ["ash", "elm"][stripe] } else { "" };
        format!("{:.4},{},{label}\n", stripe as f64 + 0.01 * in_disc(step % 29, 30).0, 10 * step)
    };
    Folder::with("x,y,kind\n".to_owned() + &(0..60).map(row).collect::<String>())
}

#[test]
fn the_projection_separates_stripes_and_is_saved() {
    let folder = stripes();
    folder.write("pairs.csv", "0,29,must\n30,59,must\n0,30,cannot\n");
    folder.write("new.csv", "x,y\n0,5000\n1,-5000\n");
    for (fit, column) in [
        ("cluster --method ssdpc --n-clusters 2 --labels kind", "cluster"),
        ("cluster --method ssdpc --n-clusters 2 --constraints pairs.csv", "cluster"),
        ("cluster --method dbscan --project --constraints pairs.csv", "cluster"),
        ("classify --project --labels kind", "predicted"),
    ] {
        let run = folder.run(&format!("{fit} in.csv --save model.tepui"));
        let fitted = run.says(&["Projected to 1 dimension"]).column(column);
        let stripes = per_blob(&fitted);
        assert_ne!(stripes[0], stripes[1], "{fit}");
        assert_eq!(folder.run("predict model.tepui new.csv").column(column), stripes, "{fit}");
    }
    folder.run("sweep in.csv --project --labels kind --min-samples 3,4 --min-cluster-size 20 -o out.csv");
    let swept = column_of(&folder.read("out.csv"), "cluster");
    assert_ne!(per_blob(&swept)[0], per_blob(&swept)[1]);
}

#[test]
fn much_noise_in_many_dimensions_points_to_smoothing() {
    let cell = |at: usize| format!("{:.4}", ((at * at) as f64).sin());
    let row = |row: usize| (20 * row..20 * row + 20).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let (folder, fit) =
        (Folder::with((0..200).map(row).collect::<String>()), "cluster in.csv --method dbscan");
    folder.run(fit).says(&["try --smooth"]);
    for options in ["--smooth --eps 1e-9", "--metric manhattan", "--columns 1-3 --eps 1e-9"] {
        assert!(!folder.run(&format!("{fit} {options}")).summary.contains("--smooth"), "{options}");
    }
    folder
        .run("cluster in.csv --smooth --n-components 2 --metric cosine")
        .says(&["--metric cosine --smooth"]);
    folder.run(&format!("{fit} --smooth --n-components 2")).says(&["2 dimensions, euclidean"]);
}

#[test]
fn what_a_transformer_lacks_is_named() {
    let folder = Folder::with(LINE);
    folder.write("pairs.csv", "0,1,must\n");
    for (options, message) in [
        ("--project", "needs labels or pairs"),
        ("--method ssdpc", "needs labels or pairs"),
        ("--project --constraints pairs.csv", "pairs.csv: the projection needs cannot-link pairs"),
        ("--method optics --smooth --metric manhattan", "euclidean or cosine, not manhattan"),
        ("--smooth --n-components 33", "--n-components must be at most 32"),
        ("--n-components 2", "needs --project or --smooth"),
    ] {
        folder.refuses(&format!("cluster in.csv {options}"), &[message]);
    }
}

/// 360 rows of 40 columns. Row `i` is in narrow group `i % 6`, and broad group `i % 2`.
fn embeddings() -> String {
    let cell = |row: usize, column: usize| {
        let shift = 5.0 * f64::from(column == row % 2) + 4.0 * f64::from(column == 2 + row % 6);
        format!("{:.4}", shift + (((40 * row + column).pow(2) + 1) as f64).sin())
    };
    (0..360).map(|row| Vec::from_iter((0..40).map(|column| cell(row, column))).join(",") + "\n").collect()
}

#[test]
fn wide_rows_get_topics_in_layers_with_no_options() {
    let folder = Folder::with(embeddings());
    let run = folder.run("cluster in.csv --layers --save model");
    run.says(&["--metric cosine --smooth", "Clusters  6", "6, 2 clusters, from fine to coarse"]);
    assert_eq!(folder.run("cluster in.csv --layers --metric cosine --smooth").stdout, run.stdout);
    assert_eq!(folder.run("predict model in.csv --layers").without_novelty(), run.stdout);
    let names = Vec::from_iter(run.stdout.lines().next().unwrap().split(','));
    let coarsest = run.column(names.iter().rfind(|name| name.starts_with("layer_")).unwrap());
    assert!(coarsest[0] != coarsest[1] && (0..360).all(|row| coarsest[row] == coarsest[row % 2]));
    folder.write("again.csv", &run.stdout);
    folder.run("cluster again.csv").says(&["40 features"]);
}

#[test]
fn what_is_given_for_wide_rows_keeps_its_meaning() {
    let folder = Folder::with(embeddings());
    for options in ["--no-smooth", "--min-samples 5", "--cluster-selection-epsilon 0.1", "--method optics"] {
        let run = folder.run(&format!("cluster in.csv {options}"));
        assert!(!run.says(&["40 features, euclidean"]).summary.contains("Smoothed"), "{options}");
    }
    folder.run("cluster in.csv --metric euclidean").says(&["--metric euclidean --smooth"]);
    let run = folder.run("cluster in.csv --min-cluster-size 100");
    let clusters = run.says(&["Smoothed"]).column("cluster");
    let size = |label| clusters.iter().filter(|&other| other == label).count();
    assert!(clusters.iter().all(|label| (100..360).contains(&size(label))));
}
