//! Pipes and signals.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::{Folder, LINE, LINE_CLUSTERS, SIZES, Success, in_disc};

fn disc(rows: usize) -> String {
    (0..rows).map(|row| in_disc(row, rows)).map(|(x, y)| format!("{x:.6},{y:.6}\n")).collect()
}

pub fn send(signal: &str, child: &Child) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[track_caller]
fn assert_stops_on_ctrl_c(mut child: Child) {
    // Waiting would close standard input, and so end a read by itself.
    let _open = child.stdin.take();
    send("INT", &child);
    let sent = Instant::now();
    let output = child.wait_with_output().unwrap();
    assert!(sent.elapsed() < Duration::from_secs(1), "{:?}", sent.elapsed());
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(130), "".into()));
}

#[test]
fn standard_input_is_read() {
    let folder = Folder::with("");
    let mut child = folder.command(&format!("cluster - {SIZES}")).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(LINE.as_bytes()).unwrap();
    assert_eq!(Success::of(child.wait_with_output().unwrap()).column("cluster"), LINE_CLUSTERS);
}

#[test]
fn a_redirected_input_is_not_overwritten() {
    let folder = Folder::with(LINE);
    let input = File::open(folder.path("in.csv")).unwrap();
    assert!(!folder.command("cluster - -o in.csv").stdin(input).output().unwrap().status.success());
    assert_eq!(folder.read("in.csv"), LINE);
}

#[test]
fn a_closed_pipe_is_quiet_and_costs_no_model() {
    let folder = Folder::with(disc(10_000));
    for options in ["", "--json"] {
        let mut child =
            folder.command(&format!("cluster in.csv {SIZES} --save model {options}")).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        assert_eq!(Success::of(child.wait_with_output().unwrap()).summary, "");
        std::fs::remove_file(folder.path("model")).unwrap();
    }
}

#[test]
fn ctrl_c_stops_a_fit_and_leaves_nothing() {
    let folder = Folder::with(disc(200_000));
    let child =
        folder.command("cluster in.csv --core-distance all_points -o out.csv --save model").spawn().unwrap();
    sleep(Duration::from_secs(1));
    assert_stops_on_ctrl_c(child);
    assert_eq!(folder.file_count(), 1);
}

#[test]
fn ctrl_c_stops_a_blocked_read() {
    let folder = Folder::with("");
    let mut child = folder.command("cluster -").stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the command is reading by the time that this returns.
    child.stdin.as_mut().unwrap().write_all(&[b'\n'; 1 << 20]).unwrap();
    assert_stops_on_ctrl_c(child);
}

#[test]
fn ctrl_c_during_a_write_keeps_the_old_file() {
    let folder = Folder::with("1.5,2\n".repeat(1_000_000));
    folder.write("out.csv.gz", "old");
    let mut child =
        folder.command(&format!("cluster in.csv {SIZES} --threads 1 -o out.csv.gz")).spawn().unwrap();
    let is_draft = |entry: std::fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with('.')
            && entry.metadata().is_ok_and(|file| file.len() > 0)
    };
    while !folder.path("").read_dir().unwrap().flatten().any(is_draft) {
        assert!(child.try_wait().unwrap().is_none(), "the write was over too soon");
        sleep(Duration::from_millis(1));
    }
    assert_stops_on_ctrl_c(child);
    assert_eq!((folder.read("out.csv.gz").as_str(), folder.file_count()), ("old", 2));
}
