//! Real tables.

use std::path::Path;

use crate::Folder;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn the_example_parts_the_inner_membrane_from_the_cytoplasm() {
    let folder = Folder::with(std::fs::read(format!("{REPOSITORY}/examples/ecoli.csv")).unwrap());
    let run = folder.run("cluster in.csv");
    let rows: Vec<_> = run.column("site").into_iter().zip(run.column("cluster")).collect();
    let count = |site: &str, cluster: &str| {
        rows.iter().filter(|row| row.0.starts_with(site) && row.1 == cluster).count()
    };
    assert!(count("cp", "0") > 100 && count("im", "1") > 70 && count("cp", "1") + count("im", "0") < 10);

    let run = folder.run("classify in.csv --labels known_site");
    let right = run.column("site").iter().zip(run.column("predicted")).filter(|row| *row.0 == row.1).count();
    assert!(right > 250, "{right} of 336");
}

#[test]
fn files_as_published_work_or_name_the_option_that_settles_them() {
    let Ok(files) = Path::new(REPOSITORY).join("../shared/data/as-published").read_dir() else {
        return eprintln!("skipped: there is no ../shared beside the repository");
    };
    for file in files.map(|entry| entry.unwrap().path()) {
        let output = Folder::with("").command("cluster").arg(&file).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        let is_refusal =
            output.status.code() == Some(1) && message.lines().count() == 1 && message.contains(" --");
        assert!(output.status.success() || is_refusal, "{}: {message}", file.display());
    }
}
