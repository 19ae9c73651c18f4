//! The page's types are those of the answers.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_pages_protocol_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../explorer/src/protocol.ts");
    let generated = tepui_explore::typescript();
    if env::var_os("UPDATE_PROTOCOL").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "protocol.ts is out of date; run this test with UPDATE_PROTOCOL=1");
}
