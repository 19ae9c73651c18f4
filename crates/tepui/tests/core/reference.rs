//! The results of the first paper's own program. Three folders are in the repository; the two on UCI data
//! are used where `../shared` has them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tepui::graph::CoreDistance;
use tepui::methods::classify::{Method, Weighting};
use tepui::metrics::{adjusted_rand_index, macro_f};
use tepui::select::Criterion;
use tepui::{Classifier, DensityGraph, GraphParams, Guidance, Hissclu, Metric, Monitor, Selection, Ssdbscan};

use crate::generate::Table;
use crate::{assert_close, assert_close_scores, canonical, naive};

struct Folder {
    name: &'static str,
    path: PathBuf,
    table: Table,
    truth: Vec<i32>,
    metric: Metric,
}

fn folders() -> Vec<Folder> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let open = |name: &'static str| {
        let places = [root.join("tests/reference"), root.join("../../../shared/reference-outputs")];
        let Some(path) = places.map(|place| place.join(name)).into_iter().find(|path| path.exists()) else {
            eprintln!("skipping {name}: it is only in ../shared, which is absent");
            return None;
        };
        let text = std::fs::read_to_string(path.join("data.csv")).unwrap();
        let rows: Vec<Vec<f64>> =
            text.lines().map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
        let dim = rows[0].len() - 1;
        let table = Table { values: rows.iter().flat_map(|row| &row[..dim]).copied().collect(), dim };
        let metric = if name == "cosine5" { Metric::Cosine } else { Metric::Euclidean };
        Some(Folder {
            name,
            path,
            table,
            truth: rows.iter().map(|row| row[dim] as i32 - 1).collect(),
            metric,
        })
    };
    ["blobs", "moons", "cosine5", "seeds", "wine"].into_iter().filter_map(open).collect()
}

impl Folder {
    fn columns(&self, file: &str) -> HashMap<String, Vec<f64>> {
        let text = std::fs::read_to_string(self.path.join(format!("{file}.csv"))).unwrap();
        let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
        let column =
            |at: usize| (rows[0][at].into(), rows[1..].iter().map(|row| row[at].parse().unwrap()).collect());
        (0..rows[0].len()).map(column).collect()
    }

    /// A column of classes or clusters, with -1 for the files' 0.
    fn labels(&self, file: &str, column: &str) -> Vec<i32> {
        self.columns(file)[column].iter().map(|&label| label as i32 - 1).collect()
    }

    fn graph(&self, core_distance: CoreDistance) -> DensityGraph {
        let params =
            GraphParams { metric: self.metric, max_min_samples: 4, core_distance, ..GraphParams::default() };
        DensityGraph::fit(&self.table.data(), &params, &Monitor::default()).unwrap()
    }
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

#[test]
fn hierarchies() {
    for folder in folders() {
        let (name, expected, monitor) = (folder.name, folder.columns("unsupervised"), &Monitor::default());
        let [tree, _] =
            [(CoreDistance::Knn, "cd"), (CoreDistance::AllPoints, "ap")].map(|(core_distance, suffix)| {
                let tree = folder.graph(core_distance).hierarchy(4, 4, monitor).unwrap();
                assert_close(&tree.core_distances(), &expected[&format!("core_{suffix}")], 1e-12, name);
                let weights: Vec<f64> = tree.spanning_tree().iter().map(|edge| edge.2).collect();
                assert_close(
                    &weights,
                    &sorted(folder.columns(&format!("mst_{suffix}"))["weight"].clone()),
                    1e-12,
                    name,
                );
                tree
            });
        assert_close_scores(&tree.outlier_scores(), &expected["glosh"], 1e-12, name);
        let nodes = |measure: fn(&tepui::hierarchy::Node) -> f64| {
            sorted(tree.condensed().nodes().iter().map(measure).collect())
        };
        let column = |column: &str| sorted(folder.columns("tree")[column].clone());
        assert_close(&nodes(|node| node.mass), &column("size"), 0.0, name);
        assert_close(&nodes(|node| node.death), &column("death"), 1e-12, name);
        // A stability is a difference of inverse radii, which loses a few digits.
        assert_close(&nodes(|node| node.stability), &column("stability"), 1e-10, name);
        let clusters = tree.clusters(&Selection::default(), Guidance::default(), monitor).unwrap();
        assert_eq!(canonical(&clusters.labels()), canonical(&folder.labels("unsupervised", "un")), "{name}");
    }
}

#[test]
fn guided_clusters() {
    // The program leaves labelled noise out of MixBC, against the paper, and that matters in these subsets.
    let differs = [
        ("blobs", 0),
        ("blobs", 3),
        ("moons", 1),
        ("moons", 8),
        ("cosine5", 0),
        ("cosine5", 1),
        ("cosine5", 2),
        ("cosine5", 8),
    ];
    let forms = [
        ("bc", Criterion::BCubed, 0.0),
        ("mixbc", Criterion::BCubed, 0.5),
        ("con", Criterion::Constraints, 0.0),
        ("mixcon", Criterion::Constraints, 0.5),
    ];
    for folder in folders() {
        let tree = folder.graph(CoreDistance::Knn).hierarchy(4, 4, &Monitor::default()).unwrap();
        for (subset, (column, criterion, stability_weight)) in
            (0..10).flat_map(|subset| forms.map(|form| (subset, form)))
        {
            let labels = folder.labels("labels", &format!("s{subset}"));
            let selection = Selection { criterion, stability_weight, ..Selection::default() };
            let found =
                tree.clusters(&selection, Guidance::labels(&labels), &Monitor::default()).unwrap().labels();
            // With one label there are no pairs, and the program divides 0 by 0.
            let expected = match (column, subset) {
                ("mixcon", 8) => folder.labels("unsupervised", "un"),
                _ => folder.labels(&format!("result_s{subset}"), column),
            };
            let same = column != "mixbc" || !differs.contains(&(folder.name, subset));
            assert_eq!(canonical(&found) == canonical(&expected), same, "{} s{subset} {column}", folder.name);
        }
    }
}

/// The program runs GFHF for each class against the rest, and a row takes the last class that claims it. The
/// crate takes one argmax, which is the same with two classes.
fn gfhf_against_the_rest(graph: &DensityGraph, labels: &[i32]) -> Vec<i32> {
    let (gfhf, mut classes) =
        (Classifier { method: Method::Gfhf, ..Classifier::default() }, vec![-1; labels.len()]);
    for class in 0..=*labels.iter().max().unwrap() {
        let binary: Vec<i32> =
            labels.iter().map(|&label| if label < 0 { -1 } else { i32::from(label == class) }).collect();
        let claims = graph.classify(&gfhf, &binary, &Monitor::default()).unwrap().labels();
        classes.iter_mut().zip(claims).filter(|row| row.1 == 1).for_each(|row| *row.0 = class);
    }
    classes
}

#[test]
fn classes() {
    for folder in folders() {
        let (graph, monitor) = (folder.graph(CoreDistance::Knn), &Monitor::default());
        for subset in 0..10 {
            let (labels, context) =
                (folder.labels("labels", &format!("s{subset}")), format!("{} s{subset}", folder.name));
            let expected = |column| folder.labels(&format!("result_s{subset}"), column);
            let pure = Ssdbscan { metric: folder.metric, ..Ssdbscan::default() }.fit(
                &folder.table.data(),
                &labels,
                monitor,
            );
            assert_eq!(pure.unwrap().labels(), expected("ssdbscanpp"), "{context}");
            let differing = |method, column| {
                let found = graph
                    .classify(&Classifier { method, ..Classifier::default() }, &labels, monitor)
                    .unwrap()
                    .labels();
                (0..labels.len())
                    .zip(found.into_iter().zip(expected(column)))
                    .filter(|row| row.1.0 != row.1.1)
                    .map(|row| row.0)
                    .collect::<Vec<_>>()
            };
            // Elsewhere, expansion depends on which of the tied trees is used.
            let pure = expected("ssdbscanpp");
            assert!(differing(Method::Expansion, "cd_none").iter().all(|&row| pure[row] == -1), "{context}");
            if subset <= 5 {
                assert_eq!(gfhf_against_the_rest(&graph, &labels), expected("gfhf"), "{context} gfhf");
                let tied: &[usize] = if folder.name == "blobs" { &[18, 21, 60, 274] } else { &[] };
                let rmgt = differing(Method::Rmgt, "rmgt");
                assert!(rmgt.iter().all(|row| tied.contains(row)), "{context} rmgt {rmgt:?}");
            }
        }
    }
}

/// The dense weighting is what the property tests hold the pruned one to.
#[test]
fn weights_of_single_rows() {
    for folder in folders().into_iter().filter(|folder| folder.metric == Metric::Euclidean) {
        let distances = naive::distances(&folder.table, folder.metric);
        for subset in ["s1", "s3"] {
            let (_, factors) =
                crate::classes::weighted(&distances, &distances, &folder.labels("labels", subset), 50.0);
            assert_close(
                &factors,
                &folder.columns(&format!("weights_{subset}"))["w_self"],
                1e-12,
                folder.name,
            );
        }
    }
}

/// The program's pair weight is asymmetric, and it picks its own tree among tied ones, so these match
/// closely but not row for row. `--nocapture` prints the figures.
#[test]
fn weighted_forms_come_close() {
    let (folders, monitor) = (folders(), &Monitor::default());
    for column in [
        "cd_none",
        "cd_wmst",
        "cd_wpwd",
        "ap_none",
        "ap_wmst",
        "ap_wpwd",
        "hissclu_class",
        "hissclu_kcluster",
    ] {
        let (mut agreeing, mut gain) = (0.0, 0.0);
        for (folder, subset) in folders.iter().flat_map(|folder| (0..10).map(move |subset| (folder, subset)))
        {
            let (labels, metric, data) =
                (folder.labels("labels", &format!("s{subset}")), folder.metric, folder.table.data());
            let expected = folder.labels(&format!("result_s{subset}"), column);
            // The program's HISSCLU does not count the row itself.
            let hissclu = |rho| {
                Hissclu { min_samples: 5, rho, metric, ..Hissclu::default() }
                    .fit(&data, &labels, monitor)
                    .unwrap()
            };
            let found = match column.split_once('_').unwrap() {
                (_, "kcluster") => hissclu(10.0).groups().unwrap().labels(),
                (_, "class") => hissclu(50.0).labels(),
                (core, weighting) => {
                    let core_distance =
                        if core == "ap" { CoreDistance::AllPoints } else { CoreDistance::Knn };
                    let weighting = weighting
                        .replace("wmst", "tree")
                        .replace("wpwd", "pairwise")
                        .parse::<Weighting>()
                        .unwrap();
                    let classifier = Classifier {
                        method: Method::Expansion,
                        core_distance,
                        weighting,
                        metric,
                        ..Classifier::default()
                    };
                    classifier.fit(&data, &labels, monitor).unwrap().labels()
                }
            };
            let score = if column == "hissclu_kcluster" { adjusted_rand_index } else { macro_f };
            agreeing += match column {
                "hissclu_kcluster" => adjusted_rand_index(&expected, &found).unwrap(),
                _ => {
                    found.iter().zip(&expected).filter(|row| row.0 == row.1).count() as f64
                        / found.len() as f64
                }
            };
            gain += score(&folder.truth, &found).unwrap() - score(&folder.truth, &expected).unwrap();
        }
        let (agreeing, gain) = (agreeing / (10 * folders.len()) as f64, gain / (10 * folders.len()) as f64);
        println!("{column}: agreement {agreeing:.3}, difference in score {gain:+.3}");
        // The k-clustering is cut at a share of the one heaviest edge, which the other pair weight moves most.
        let (least_agreement, least_gain) =
            if column == "hissclu_kcluster" { (0.55, -0.15) } else { (0.9, -0.02) };
        assert!(
            agreeing > least_agreement && gain > least_gain,
            "{column}: agreement {agreeing}, difference {gain}"
        );
    }
}
