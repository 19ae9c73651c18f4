//! Whom the server answers.

use super::{Running, three_blobs};
use crate::Folder;

#[test]
fn only_the_page_itself_with_its_token_is_answered() {
    let folder = Folder::with(three_blobs());
    let (running, other) = (Running::start(&folder, "in.csv"), Running::start(&folder, "in.csv"));
    assert!(running.host.starts_with("127.0.0.1:") && running.token.len() >= 32);
    let localhost = running.host.replace("127.0.0.1", "localhost");
    let stale = format!("?token={}", other.token);
    for (method, path) in [("GET", "/"), ("POST", "/ask")] {
        let status = |query: &str, headers: &str| {
            running.request(&format!("{method} {path}{query} HTTP/1.1\n{headers}"), br#"{"ask": "known"}"#).0
        };
        for headers in ["Host: HOST", "Host: HOST\nOrigin: http://HOST", &format!("Host: {localhost}")] {
            assert_eq!(status("?token=TOKEN", headers), 200, "{headers}");
        }
        for query in ["", "?token=", "?token=TOKENx", &stale] {
            assert_eq!(status(query, "Host: HOST"), 403, "{query}");
        }
        let sibling = format!("Host: HOST\nOrigin: http://{}", other.host);
        for headers in ["Host: site.invalid", "Host: HOST.invalid", "Host: HOST\nOrigin: null", &sibling] {
            assert_eq!(status("?token=TOKEN", headers), 403, "{headers}");
        }
    }
}

#[test]
fn no_page_may_frame_that_of_the_command() {
    let folder = Folder::with(three_blobs());
    let response = Running::start(&folder, "in.csv").response("GET /?token=TOKEN HTTP/1.1\nHost: HOST", b"");
    assert!(
        String::from_utf8_lossy(&response).contains("content-security-policy: frame-ancestors 'none'\r\n")
    );
}

#[test]
fn no_file_is_served_and_no_request_is_too_large() {
    let folder = Folder::with(three_blobs());
    let running = Running::start(&folder, "in.csv");
    for path in ["/in.csv", "/../in.csv", "/index.html"] {
        assert_eq!(running.request(&format!("GET {path}?token=TOKEN HTTP/1.1\nHost: HOST"), b"").0, 404);
    }
    let mut question = br#"{"ask": "known"}"#.to_vec();
    question.resize(16 << 20, b' ');
    let head = "POST /ask?token=TOKEN HTTP/1.1\nHost: HOST";
    assert_eq!(running.request(head, &question).0, 200);
    question.push(b' ');
    let (status, message) = running.request(head, &question);
    assert!(status == 413 && String::from_utf8(message).unwrap().contains("at most 16 MiB"));
}
