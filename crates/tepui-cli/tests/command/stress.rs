//! Limits, a full disk and sudden ends. Nothing panics, hangs or damages a file.

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::Folder;
use crate::bubbles::discs;

/// The command under a shell's `ulimit`. Ignoring the signal makes a limit on size act as a full disk does.
fn limited(folder: &Folder, limit: &str, args: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {args}");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_tepui")]).current_dir(folder.path(""));
    command.env("MALLOC_ARENA_MAX", "1").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

/// Sends `start`, and then `piece` without end. The command must refuse in under 600 MB of address space.
#[track_caller]
fn assert_refuses_endless(args: &str, start: &[u8], piece: &[u8], message: &str) {
    let folder = Folder::with("");
    let mut child = limited(&folder, "-v 600000", &format!("{args} - --threads 2")).spawn().unwrap();
    let (mut pipe, block) = (child.stdin.take().unwrap(), piece.repeat((1 << 20) / piece.len() + 1));
    _ = pipe.write_all(start);
    while pipe.write_all(&block).is_ok() {}
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && said.contains(message), "{args}: {}: {said}", output.status);
}

fn npy_header(shape: &str) -> Vec<u8> {
    let text = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}\n");
    [b"\x93NUMPY\x01\x00", &[text.len() as u8, 0][..], text.as_bytes()].concat()
}

#[test]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let wide = [&b"1,".repeat(1_000_000)[..], b"1\n"].concat();
    for command in ["cluster", "stream"] {
        assert_refuses_endless(command, b"x,y\n1,2\n", b"7", "line 3 is longer than the limit of 64 MiB");
        assert_refuses_endless(command, &npy_header("(5, 1000001)"), b"0", "limit of 1000000 columns");
    }
    Folder::with(&wide).refuses("cluster in.csv", &["limit of 1000000 columns"]);
    assert_refuses_endless("cluster", &npy_header("(3000000000, 2)"), b"0", "limit of 2147483647 rows");
    assert_refuses_endless("cluster", &npy_header("(1000000000, 2)"), b"0", "--bubbles");
    assert_refuses_endless("cluster", b"", &[&[b'7'; 9999][..], b"\n"].concat(), "--bubbles");
}

#[test]
fn a_quote_that_never_closes_does_not_swallow_a_stream() {
    let (start, line) = ("1,2\n".repeat(100) + "3,\"", "7".repeat(9999) + "\n");
    assert_refuses_endless("stream", start.as_bytes(), line.as_bytes(), "line 101 opens a quote");
}

#[test]
fn a_full_disk_is_named_and_leaves_the_old_file() {
    let folder = Folder::with(discs(&[0.0, 20.0], 2000));
    for command in ["cluster", "cluster --bubbles 50", "stream --bubbles 50"] {
        for (option, name) in [("-o", "a.csv"), ("-o", "a.csv.gz"), ("-o", "a.parquet"), ("--save", "model")]
        {
            let is_new = option == "--save" && command.starts_with("stream");
            if !is_new {
                folder.write(name, "old");
            }
            let args = format!("{command} in.csv --min-samples 5 --min-cluster-size 50 {option} {name}");
            let output = limited(&folder, "-f 2", &args).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(
                said.starts_with(&format!("tepui: {name}: cannot write it: File too large")),
                "{args}: {said}"
            );
            if !is_new {
                assert_eq!(folder.read(name), "old");
                std::fs::remove_file(folder.path(name)).unwrap();
            }
            assert_eq!((output.status.code(), folder.file_count()), (Some(1), 1), "{args}");
        }
    }
}

#[test]
fn a_kill_at_any_moment_leaves_a_checkpoint_that_counts_each_row_once() {
    let folder = Folder::with(discs(&[0.0, 20.0], 6000));
    let args =
        "stream in.csv --bubbles 30 --min-samples 5 --min-cluster-size 20 --batch-size 50 --save-every 0";
    folder.run(&format!("{args} --save unbroken"));
    let saved = |name| std::fs::read(folder.path(name)).ok();
    for delay in 0..8 {
        let before = saved("model");
        let mut child =
            folder.command(&format!("{args} --save model")).stdout(Stdio::null()).spawn().unwrap();
        while saved("model") == before && child.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(1));
        }
        sleep(Duration::from_micros(700 * delay));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    folder.run(&format!("{args} --save model")).says(&["Resumed", "for 6,000 rows"]);
    assert!(saved("model") == saved("unbroken"));
}

#[test]
fn a_closed_pipe_ends_a_stream_quietly_with_its_checkpoint() {
    let folder = Folder::with(discs(&[0.0, 20.0], 2000));
    let mut child = folder.command("stream in.csv --bubbles 30 --save model").spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(crate::Success::of(child.wait_with_output().unwrap()).summary, "");
    folder.run("stream in.csv --save model").says(&["Resumed", "for 2,000 rows"]);
}
