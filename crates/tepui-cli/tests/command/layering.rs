//! The command's modules do not import one another in a circle.

use std::collections::BTreeMap;
use std::path::Path;

fn code(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

fn imports(code: &str, module: &str) -> bool {
    let is_named = |path: &str| {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next() == Some(module)
    };
    code.split("crate::").skip(1).any(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').any(is_named),
        None => is_named(rest),
    })
}

#[test]
fn no_modules_import_each_other() {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap();
    let module = |path: &Path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), code(path));
    let mut left = BTreeMap::from_iter(entries.map(|entry| module(&entry.unwrap().path())));
    while let Some(lowest) =
        left.keys().find(|&own| left.keys().all(|other| other == own || !imports(&left[own], other)))
    {
        left.remove(&lowest.clone());
    }
    assert!(left.is_empty(), "some of these are in a circle: {:?}", left.keys());
}
