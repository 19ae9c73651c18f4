//! `--method peaks`.

use serde_json::json;

use crate::Folder;

const HILLS: &str = "name,x\na,0\nb,1\nc,1.5\nd,2\ne,3\nf,13\ng,14\nh,15\ni,\n";

#[test]
fn the_decision_graph_is_added() {
    let (folder, fit) = (Folder::with(HILLS), "cluster in.csv --method peaks --kernel cutoff --cutoff 1.6");
    let run = folder.run(fit);
    let numbers = |name| run.column(name)[..8].iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    assert_eq!(run.column("cluster"), ["0", "0", "0", "0", "0", "1", "1", "1", ""]);
    assert_eq!(numbers("density"), [2.0, 3.0, 4.0, 3.0, 2.0, 1.0, 2.0, 1.0]);
    assert_eq!(numbers("delta")[..6], [1.0, 0.5, 13.5, 0.5, 1.0, 1.0]);
    run.says(&["--cutoff 1.6", "line 4, line 8", "1 row with a missing", "Noise     0 rows"]);
    for (centres, expected) in
        [("--n-clusters 1", json!([2])), ("--min-delta 5", json!([2, 6])), ("--min-density 3.5", json!([2]))]
    {
        assert_eq!(folder.run(&format!("{fit} {centres} --json")).json()["centers"], expected, "{centres}");
    }
}

#[test]
fn options_without_an_effect_are_refused() {
    let folder = Folder::with(HILLS);
    for (options, message) in [
        ("--halo", "--halo belongs to --method peaks or ssdpc"),
        ("--method peaks --assign-noise", "not to peaks"),
        ("--method peaks --labels name", "not to peaks"),
        ("--method peaks --min-samples 3", "needs --kernel knn"),
        ("--method peaks --kernel knn --cutoff 1", "--cutoff does not apply to --kernel knn"),
        ("--method peaks --n-clusters 2 --min-delta 1", "cannot be used with"),
    ] {
        folder.refuses(&format!("cluster in.csv {options}"), &[message]);
    }
}

#[test]
fn new_rows_get_their_place_in_the_decision_graph() {
    let folder = Folder::with(HILLS);
    let fitted = folder.run("cluster in.csv --method peaks --kernel cutoff --cutoff 1.6 --save model");
    assert_eq!(folder.run("predict model in.csv").without_novelty(), fitted.stdout);
    folder.write("new.csv", "x\n14.5\n");
    let new = folder.run("predict model new.csv");
    let number = |name| new.column(name)[0].parse::<f64>().unwrap();
    // It is denser than its own centre, and the nearest row that is as dense is at 2.
    assert_eq!(["cluster", "density", "delta"].map(number), [1.0, 3.0, 12.5]);
}
