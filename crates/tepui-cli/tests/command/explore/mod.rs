//! `tepui explore`, asked as its page asks it. The page itself is tested in `explorer/tests`.

mod export;
mod guard;
mod labels;
mod reading;
mod report;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use crate::{Folder, blobs};

/// Two blobs that nearly touch, and one far from them. Only the first row has a label.
fn three_blobs() -> String {
    blobs(&[(0.0, "near"), (2.3, ""), (20.0, "")])
}

fn settings(min_samples: usize, min_cluster_size: usize) -> Value {
    json!({"min_samples": min_samples, "min_cluster_size": min_cluster_size, "leaves": false, "assign_noise": false})
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// A running explorer. Dropping it kills it, as a crash would.
struct Running {
    child: Child,
    host: String,
    token: String,
}

struct Answer {
    facts: Value,
    arrays: Vec<u8>,
}

impl Running {
    /// `args` are split as a shell would.
    fn start(folder: &Folder, args: &str) -> Self {
        let mut child =
            folder.command("explore --no-browser").args(shlex::split(args).unwrap()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let Some((host, token)) = url.trim().trim_start_matches("http://").split_once("/?token=") else {
            panic!("{}", String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr));
        };
        Self { child, host: host.to_owned(), token: token.to_owned() }
    }

    /// `TOKEN` and `HOST` in `head` stand for the real ones.
    fn response(&self, head: &str, body: &[u8]) -> Vec<u8> {
        let head = head.replace("HOST", &self.host).replace("TOKEN", &self.token).replace('\n', "\r\n");
        let head = format!("{head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream.read_to_end(&mut response).unwrap();
        response
    }

    /// The status and the body of the response.
    fn request(&self, head: &str, body: &[u8]) -> (u16, Vec<u8>) {
        let mut response = self.response(head, body);
        let start = response.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
        (String::from_utf8_lossy(&response[9..12]).parse().unwrap(), response.split_off(start))
    }

    fn try_ask(&self, name: &str, details: Value) -> Result<Answer, String> {
        let question = with(details, json!({"ask": name})).to_string();
        let (status, body) = self.request("POST /ask?token=TOKEN HTTP/1.1\nHost: HOST", question.as_bytes());
        match status {
            200 => Ok(Answer::of(&body)),
            400 => Err(String::from_utf8(body).unwrap()),
            _ => panic!("{status}: {}", String::from_utf8_lossy(&body)),
        }
    }

    #[track_caller]
    fn ask(&self, name: &str, details: Value) -> Answer {
        self.try_ask(name, details).unwrap()
    }

    #[track_caller]
    fn refuses(&self, name: &str, details: Value, part: &str) {
        let message = self.try_ask(name, details).err().expect("a refusal");
        assert!(message.contains(part), "{message}");
    }

    #[track_caller]
    fn label(&self, rows: &[usize], label: &str) -> Answer {
        self.ask("edit", json!({"action": "label", "rows": rows, "label": label}))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Answer {
    fn of(packet: &[u8]) -> Self {
        let (length, rest) = packet.split_first_chunk().unwrap();
        let (head, arrays) = rest.split_at(u32::from_le_bytes(*length) as usize);
        Self { facts: serde_json::from_slice(head).unwrap(), arrays: arrays.to_vec() }
    }

    /// The bytes of the array at a JSON pointer.
    fn bytes(&self, pointer: &str) -> &[u8] {
        let [start, end] =
            [0, 1].map(|at| self.facts.pointer(pointer).unwrap()["bytes"][at].as_u64().unwrap());
        &self.arrays[start as usize..end as usize]
    }

    fn integers(&self, pointer: &str) -> Vec<i32> {
        self.bytes(pointer).as_chunks().0.iter().copied().map(i32::from_le_bytes).collect()
    }

    fn floats(&self, pointer: &str) -> Vec<f32> {
        self.bytes(pointer).as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    }

    /// Each row's cluster or class.
    fn labels(&self) -> Vec<i32> {
        self.integers("/labels")
    }

    /// The rows that have a label, with their labels.
    fn labelled(&self) -> Vec<(usize, String)> {
        let name = |class: i32| self.facts["classes"][class as usize]["name"].as_str().unwrap().to_owned();
        let known = self.labels().into_iter().enumerate().filter(|row| row.1 >= 0);
        known.map(|(row, class)| (row, name(class))).collect()
    }
}

#[test]
fn every_view_answers_on_awkward_tables() {
    let pile = "x,y\n".to_owned() + &"1.5,2.5\n".repeat(20);
    let wide = "a,b,c,w\n1.5,2,3,1\n,1,1,1\n2,2.5,3,0\n9,9,9.5,2.5\n9,8,9,1\n";
    let tables = [
        ("x\n1.5\n", ""),
        ("x,y\n1.5,2\n3,inf\n", ""),
        ("x,y\n1e100,2.5\n-1e100,3\n0,1\n", ""),
        (&pile, "--columns x,y"),
        (wide, "--weights w --columns a,b,c"),
        ("a,b,c\n0,1.5,4\n1.5,0,3\n4,3,0\n", "--metric precomputed"),
    ];
    for (table, args) in tables {
        let (folder, n_rows) = (Folder::with(table), table.lines().count() - 1);
        let running = Running::start(&folder, &format!("in.csv {args}"));
        let start = running.ask("overview", json!({})).facts["start"].clone();
        assert_eq!(running.ask("clusters", start.clone()).labels().len(), n_rows, "{table}");
        assert!(!running.ask("reachability", start.clone()).bytes("/rows").is_empty());
        assert!(!running.ask("sweep", start.clone()).bytes("/agreement").is_empty());
        let names = running.ask("names", with(start.clone(), json!({"of": "clusters"})));
        assert!(names.facts["layers"][0]["count"].is_u64());
        assert_eq!(running.ask("layer", with(start, json!({"layer": -9}))).labels().len(), n_rows);
        assert_eq!(running.ask("outliers", json!({})).floats("/scores").len(), n_rows);
        assert_eq!(running.ask("column", json!({"column": 0})).integers("/ranks").len(), n_rows);
        assert!(running.ask("neighbours", json!({"row": 0})).facts.as_array().unwrap().len() < n_rows);
        for kernel in ["gaussian", "knn"] {
            let peaks = running.ask("peaks", json!({"kernel": kernel, "min_samples": 1, "halo": true}));
            assert_eq!(peaks.labels().len(), n_rows);
        }
        let row = running.ask("suggestion", json!({"passed": []})).facts.as_u64().unwrap() as usize;
        running.label(&[row], "only");
        assert_eq!(running.ask("classes", json!({})).labels()[row], 0);
        folder.run(&format!("explore in.csv {args} --report page.html"));
    }
}

#[test]
fn bad_questions_and_options_are_refused_in_words() {
    let folder = Folder::with(three_blobs());
    let running = Running::start(&folder, "in.csv");
    running.refuses("clusters", settings(51, 5), "at most 50");
    running.refuses("clusters", settings(5, 1), "min_cluster_size must be at least 2");
    running.refuses("cells", json!({"rows": [90]}), "the rows are 0 to 89");
    running.refuses("neighbours", json!({"row": 90}), "the rows are 0 to 89");
    running.refuses("column", json!({"column": 3}), "no column 3");
    running.refuses("select", json!({"bits": "?"}), "not a selection");
    running.refuses("classes", json!({}), "no row is labelled");
    running.refuses("everything", json!({}), "not a question");

    let port = running.host.split_once(':').unwrap().1;
    folder.refuses(&format!("explore in.csv --no-browser --port {port}"), &["cannot listen on port", port]);
    folder.refuses("explore in.csv -o out.csv", &["use Export"]);
    folder.refuses("explore - --no-browser", &["--label-file"]);
    folder.refuses("explore in.csv --label-file in.csv", &["would overwrite an input"]);
    folder.refuses("explore in.csv --label-file nowhere/labels.csv", &["its folder does not exist"]);
    folder.refuses("explore in.csv --text words", &["no column \"words\""]);
    folder.refuses("explore in.csv --coordinates x", &["two columns"]);
    folder.refuses("explore in.csv --coordinates x,z", &["no column \"z\""]);
}
