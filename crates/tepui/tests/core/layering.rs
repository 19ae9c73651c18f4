//! Each module may import only from those before it.

use std::path::{Path, PathBuf};

/// Modules of one line are of one layer.
const LAYERS: &[&[&str]] = &[
    &["error"],
    &["arithmetic", "cholesky", "memory", "parallel", "record", "simd", "union_find"],
    &["params"],
    &["data"],
    &["device"],
    &["monitor"],
    &["run", "engine"],
    &["graph"],
    &["hierarchy"],
    &["select"],
    &["clustering"],
    &["compare"],
    &["methods"],
    &["model"],
    &["job"],
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    entries.flat_map(within).filter(|path| path.extension().is_some_and(|end| end == "rs")).collect()
}

/// Each file with its module, and its code without the comments.
fn modules() -> Vec<(PathBuf, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |path: PathBuf| {
        let top = Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap()).with_extension("");
        let text = std::fs::read_to_string(&path).unwrap();
        let code = Vec::from_iter(text.lines().map(|line| line.split("//").next().unwrap())).join("\n");
        (path, top.to_str().unwrap().to_owned(), code)
    };
    sources(&root).into_iter().map(read).filter(|module| module.1 != "lib").collect()
}

/// The first name of each path that starts at the crate's root.
fn imported(code: &str) -> Vec<&str> {
    fn first_word(path: &str) -> &str {
        path.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
    }
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_word).filter(|name| !name.is_empty()).collect()
}

#[test]
fn no_module_imports_from_a_later_one() {
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    for (path, module, code) in modules() {
        let own = layer(&module).unwrap_or_else(|| panic!("{module} needs a place in LAYERS"));
        for name in imported(&code) {
            let from = match name {
                "Error" | "Result" => "error",
                "Monitor" => "monitor",
                name => name,
            };
            let theirs = layer(from).unwrap_or_else(|| panic!("{path:?} must import {name} from its module"));
            assert!(theirs <= own, "{path:?} imports from {from}, which comes after {module}");
        }
    }
}

#[test]
fn only_the_graph_knows_of_the_engines() {
    for (path, module, code) in modules() {
        let names_one = imported(&code).contains(&"engine") || code.contains("Engine::");
        assert!(!names_one || ["engine", "graph"].contains(&&*module), "{path:?} must go through graph");
    }
}
