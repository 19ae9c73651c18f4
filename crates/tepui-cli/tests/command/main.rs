//! The command through its binary. One test program, since each takes seconds to link.

mod bubbles;
mod classify;
mod cluster;
mod explore;
mod files;
mod geometry;
mod guidance;
mod labels;
mod layering;
mod models;
mod new_rows;
mod outliers;
mod peaks;
#[cfg(unix)]
mod process;
mod published;
mod refusals;
mod stream;
#[cfg(target_os = "linux")]
mod stress;
mod transforms;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Two groups of four, and a row between them.
const LINE: &str = "name,x\na,0\nb,1\nc,2\nd,3\ne,8\nf,13\ng,14\nh,15\ni,16\n";
const LINE_CLUSTERS: [&str; 9] = ["0", "0", "0", "0", "-1", "1", "1", "1", "1"];
const SIZES: &str = "--min-samples 3 --min-cluster-size 3";

/// The `index`-th of any number of points that fill a disc of radius 1, denser towards its centre.
fn in_disc(index: usize, count: usize) -> (f64, f64) {
    let (radius, angle) = ((index as f64 + 0.5) / count as f64, 2.399963 * index as f64);
    (radius * angle.cos(), radius * angle.sin())
}

/// 30 rows around each centre on the x axis, with the first row of each labelled.
fn blobs(centres: &[(f64, &str)]) -> String {
    let row = |index: usize| {
        let ((x, y), (centre, label)) = (in_disc(index % 30, 30), centres[index / 30]);
        format!("{:.4},{y:.4},{}\n", centre + x, if index.is_multiple_of(30) { label } else { "" })
    };
    "x,y,kind\n".to_owned() + &(0..30 * centres.len()).map(row).collect::<String>()
}

/// The value that each run of 30 rows has throughout.
#[track_caller]
fn per_blob(column: &[String]) -> Vec<&str> {
    assert!(column.chunks(30).all(|blob| blob.iter().all(|cell| *cell == blob[0])), "{column:?}");
    column.chunks(30).map(|blob| blob[0].as_str()).collect()
}

fn column_of(csv: &str, name: &str) -> Vec<String> {
    let mut lines = csv.lines().map(|line| line.split(','));
    let column =
        lines.next().unwrap().position(|cell| cell == name).unwrap_or_else(|| panic!("no {name}: {csv}"));
    lines.map(|mut cells| cells.nth(column).unwrap().to_owned()).collect()
}

/// A scratch folder to run in, with a table called `in.csv`.
struct Folder(TempDir);

impl Folder {
    fn with(table: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("in.csv", table);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tepui"));
        command.args(args.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn run(&self, args: &str) -> Success {
        Success::of(self.command(args).output().unwrap())
    }

    /// Asserts that the command fails with one line that has all these parts, and no other output.
    #[track_caller]
    fn refuses(&self, args: &str, parts: &[&str]) {
        let Output { status, stdout, stderr } = self.command(args).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "{args}: {status}: {message}");
        assert!(
            message.lines().count() == 1 && parts.iter().all(|part| message.contains(part)),
            "{args}: {message}"
        );
    }
}

struct Success {
    stdout: String,
    summary: String,
}

impl Success {
    #[track_caller]
    fn of(output: Output) -> Self {
        let [stdout, summary] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{summary}");
        Self { stdout, summary }
    }

    fn column(&self, name: &str) -> Vec<String> {
        column_of(&self.stdout, name)
    }

    /// The clusters, numbered by their first rows, since any order is right among those of equal size.
    fn clusters(&self) -> Vec<String> {
        let mut numbers = HashMap::from([("-1".to_owned(), -1)]);
        let number = |label: String| {
            if label.is_empty() {
                return label;
            }
            let next = numbers.len() as i32 - 1;
            numbers.entry(label).or_insert(next).to_string()
        };
        self.column("cluster").into_iter().map(number).collect()
    }

    /// What `predict` wrote, without the last column, which the fit lacks.
    #[track_caller]
    fn without_novelty(&self) -> String {
        assert!(self.stdout.lines().next().unwrap().ends_with(",novelty"));
        self.stdout.lines().map(|line| line.rsplit_once(',').unwrap().0.to_owned() + "\n").collect()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn says(&self, parts: &[&str]) -> &Self {
        assert!(parts.iter().all(|part| self.summary.contains(part)), "{}", self.summary);
        self
    }
}
