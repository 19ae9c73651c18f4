//! `tepui stream`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;
use tepui::Monitor;
use tepui_io::ModelFile;

use crate::bubbles::{discs, per_disc};
use crate::{Folder, Success, column_of};

const HEADER: &str = "x,y,kind\n";
const STREAM: &str = "stream --bubbles 100 --min-samples 10 --min-cluster-size 100";

#[test]
fn a_cluster_keeps_its_number_while_others_come_and_fade() {
    let folder = Folder::with([HEADER, &discs(&[0.0, 20.0], 3000), &discs(&[40.0, 20.0], 6000)].concat());
    let run = folder.run(&format!("{STREAM} in.csv --half-life 500 --save model"));
    let clusters = run.says(&["approximate", "Clusters  2"]).column("cluster");
    let (early, late) = (per_disc(&clusters[1000..3000], 2), per_disc(&clusters[6000..], 2));
    assert!(early[1] == late[1] && late[0] == "2" && early[0] != early[1], "{early:?} {late:?}");
    folder.write("new.csv", "y,x\n0,0\n0,20\n0,40\n");
    assert_eq!(folder.run("predict model new.csv").column("cluster"), ["-1", late[1], "2"]);
}

#[test]
fn a_file_is_resumed_where_the_checkpoint_left_it() {
    let rows = HEADER.to_owned() + &discs(&[0.0, 20.0], 6000);
    let folder = Folder::with(&rows);
    let command = format!("{STREAM} --half-life 1000 --labels kind --scale");
    let unbroken = folder.run(&format!("{command} in.csv --save unbroken")).stdout;

    let mut lines: Vec<_> = rows.lines().collect();
    lines[4500] = "1,oops,";
    folder.write("bad.csv", lines.join("\n"));
    folder.refuses(&format!("{command} bad.csv --save model -o out.csv"), &["line 4501", "oops"]);
    // The sizes and the half-life are in the checkpoint.
    let resumed = folder.run("stream in.csv --labels kind --save model");
    resumed.says(&["after 4,000 rows", "the first 4,000 rows"]);
    assert!(resumed.stdout.lines().skip(4001).eq(unbroken.lines().skip(4001)));
    assert_eq!(resumed.stdout.lines().count(), 6001);
    assert!(std::fs::read(folder.path("model")).unwrap() == std::fs::read(folder.path("unbroken")).unwrap());

    folder.write("more.csv", HEADER.to_owned() + &discs(&[20.0, 0.0], 7000));
    folder.run("stream more.csv --save model").says(&["after 6,000 rows", "taken as new", "for 13,000 rows"]);
}

#[test]
fn an_option_changes_only_its_own_setting_in_the_checkpoint() {
    let folder = Folder::with("");
    let settings_after = |rows: usize, options: &str| {
        folder.write("in.csv", HEADER.to_owned() + &discs(&[0.0, 20.0], rows));
        folder.run(&format!("{STREAM} in.csv --save model {options}"));
        let params = ModelFile::load(&folder.path("model"), &Monitor::default()).unwrap().info.params;
        let names = ["cluster_selection_method", "n_clusters", "assign_noise", "bubble_distance", "guided"];
        json!(names.map(|name| &params[name]))
    };
    settings_after(400, "--cluster-selection-method leaf --bubble-distance paper --labels kind");
    assert_eq!(settings_after(401, "--assign-noise"), json!(["leaf", null, true, "paper", true]));
    assert_eq!(
        settings_after(402, "--cluster-selection-method eom"),
        json!(["eom", null, true, "paper", true])
    );
    assert_eq!(settings_after(403, "--n-clusters 2"), json!(["eom", 2, true, "paper", true]));
    assert_eq!(
        settings_after(404, "--cluster-selection-method leaf"),
        json!(["leaf", null, true, "paper", true])
    );
}

#[test]
fn new_settings_apply_to_rows_that_were_learned_before() {
    let folder = Folder::with(HEADER.to_owned() + &discs(&[0.0, 20.0], 600));
    folder.run(&format!("{STREAM} in.csv --save model")).says(&["Clusters  2"]);
    let again = folder.run("stream in.csv --save model --min-cluster-size 400 --bubbles 50");
    again.says(&["only labelled", "50 bubbles for 600 rows", "Clusters  0"]);
    assert_eq!(folder.run("predict model in.csv").without_novelty(), again.stdout);
}

#[test]
fn what_cannot_be_resumed_is_left_alone() {
    let folder = Folder::with(HEADER.to_owned() + &discs(&[0.0, 20.0], 400));
    folder.run("cluster in.csv --save exact");
    folder.run(&format!("{STREAM} in.csv --save model"));
    folder.write("narrow.csv", "1.5\n2.5\n");
    folder.write("notes", "mine");
    let before = std::fs::read(folder.path("model")).unwrap();
    folder.refuses("stream in.csv --save exact", &["not the checkpoint of a stream"]);
    folder.refuses("stream in.csv --save notes", &["not a tepui model"]);
    folder.refuses("stream narrow.csv --save model", &["needs a column \"x\""]);
    folder.refuses("stream in.csv --save model --metric cosine", &["--metric cannot become cosine"]);
    assert!(std::fs::read(folder.path("model")).unwrap() == before && folder.read("notes") == "mine");
}

#[test]
fn rows_with_missing_values_pass_through_unlabelled() {
    let folder = Folder::with([HEADER, &"NA,1,\n".repeat(300), &discs(&[0.0, 20.0], 600)].concat());
    let run = folder.run(&format!("{STREAM} in.csv --batch-size 200"));
    let clusters = run.says(&["300 rows with a missing", "for 600 rows"]).column("cluster");
    assert!(clusters[..300].iter().all(String::is_empty) && !per_disc(&clusters[800..], 2).contains(&"-1"));
}

/// Sends rows to a command, and waits until it has answered them all. The pipe stays open.
fn converse(child: &mut Child, messages: &[&str]) -> String {
    let (mut answers, mut heard) = (BufReader::new(child.stdout.as_mut().unwrap()), String::new());
    for message in messages {
        child.stdin.as_mut().unwrap().write_all(message.as_bytes()).unwrap();
        message.lines().for_each(|_| assert!(answers.read_line(&mut heard).unwrap() > 0));
    }
    heard
}

#[test]
fn a_slow_pipe_is_answered_at_once_and_a_killed_stream_resumes() {
    let (folder, rows) = (Folder::with(""), HEADER.to_owned() + &discs(&[0.0, 20.0], 600));
    let start = |args: &str| folder.command(args).stdin(Stdio::piped()).spawn().unwrap();
    let mut child = start(&format!("{STREAM} --save model --save-every 0"));
    let heard = column_of(&converse(&mut child, &[&rows, "20,0,\n", "0,0,\n"]), "cluster");
    let known = per_disc(&heard[..600], 2);
    assert_eq!(heard[600..], [known[1], known[0]]);
    child.kill().and_then(|()| child.wait()).unwrap();

    for command in ["predict model -", "stream --save model"] {
        let mut child = start(command);
        let first = HEADER.to_owned() + &"20,0,\n".repeat(if command.starts_with("stream") { 10 } else { 1 });
        let heard = column_of(&converse(&mut child, &[&first, "0,0,\n"]), "cluster");
        assert_eq!([&heard[0], &heard[heard.len() - 1]], [known[1], known[0]]);
        Success::of(child.wait_with_output().unwrap());
    }
}

/// Starts a stream on a pipe that stays open, and waits until it has learned 600 rows.
fn waiting(folder: &Folder, mut command: Command) -> (Child, ChildStdin) {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut open = child.stdin.take().unwrap();
    open.write_all((HEADER.to_owned() + &discs(&[0.0, 20.0], 600)).as_bytes()).unwrap();
    while !folder.path("model").exists() {
        assert!(child.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(10));
    }
    (child, open)
}

#[cfg(unix)]
#[test]
fn every_signal_keeps_the_rows_and_the_checkpoint() {
    use std::os::unix::process::ExitStatusExt;
    for (signal, ending) in [("INT", (Some(130), None)), ("TERM", (None, Some(15))), ("HUP", (None, Some(1)))]
    {
        let folder = Folder::with("");
        let (mut child, _open) =
            waiting(&folder, folder.command(&format!("{STREAM} -o out.csv --save model")));
        crate::process::send(signal, &child);
        let status = child.wait().unwrap();
        assert_eq!((status.code(), status.signal()), ending);
        assert_eq!((folder.read("out.csv").lines().count(), folder.file_count()), (601, 3));

        // The second checkpoint is not due, so only the signal can have it written.
        let mut child =
            folder.command("stream --save model --save-every 999").stdin(Stdio::piped()).spawn().unwrap();
        converse(&mut child, &[&(HEADER.to_owned() + &"0,0,\n".repeat(10)), "20,0,\n"]);
        let _open = child.stdin.take();
        crate::process::send(signal, &child);
        child.wait().unwrap();
        folder.write("in.csv", "x,y\n0,0\n");
        folder.run("stream in.csv --save model").says(&["after 611 rows"]);
    }
}

#[cfg(unix)]
#[test]
fn under_nohup_a_stream_outlives_its_terminal() {
    let (folder, mut command) = (Folder::with(""), Command::new("nohup"));
    command
        .arg(env!("CARGO_BIN_EXE_tepui"))
        .args(STREAM.split(' '))
        .args(["-o", "out.csv", "--save", "model"]);
    command.current_dir(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (child, mut open) = waiting(&folder, command);
    crate::process::send("HUP", &child);
    open.write_all(b"0,0,\n").unwrap();
    drop(open);
    Success::of(child.wait_with_output().unwrap()).says(&["for 601 rows"]);
}

#[test]
fn a_bad_line_in_a_pipe_keeps_the_rows_before_it() {
    let folder = Folder::with("");
    let (child, mut open) = waiting(&folder, folder.command(&format!("{STREAM} -o out.csv --save model")));
    open.write_all(b"1,oops,\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("line 602"));
    assert_eq!((folder.read("out.csv").lines().count(), folder.file_count()), (601, 3));
}

#[test]
fn a_second_stream_on_one_checkpoint_is_refused() {
    let folder = Folder::with(HEADER.to_owned() + &discs(&[0.0, 20.0], 400));
    let (child, open) = waiting(&folder, folder.command(&format!("{STREAM} -o out.csv --save model")));
    folder.refuses("stream in.csv --save ./model", &["another stream is using this checkpoint"]);
    drop(open);
    Success::of(child.wait_with_output().unwrap());
    folder.run("stream in.csv --save model").says(&["for 1,000 rows"]);
    assert_eq!(folder.file_count(), 3);
}
