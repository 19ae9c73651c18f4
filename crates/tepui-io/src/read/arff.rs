//! Weka's ARFF: declarations, and then comma-separated rows.

use crate::notation::is_any_of;
use crate::text::{Dialect, Layout, Origin, Source};
use crate::{Error, ReadOptions, Result, Separator, Table, names};

/// Published files have prose above `@relation` that is not always marked as a comment.
pub(super) fn is_arff(text: &str) -> bool {
    let mut top = text.lines().take(1000);
    ["@relation", "@attribute"].iter().all(|keyword| top.any(|line| after_keyword(line, keyword).is_some()))
}

pub(super) fn read(text: String, options: &ReadOptions) -> Result<Table> {
    let (mut names, mut categories) = (Vec::new(), Vec::new());
    let mut lines = text.split_inclusive('\n');
    let mut start = 0;
    loop {
        let line = lines.next().ok_or_else(|| Error::malformed("ARFF")("it has no @data line"))?;
        start += line.len();
        if let Some(declaration) = after_keyword(line, "@attribute") {
            let (name, kind) = name_and_kind(declaration);
            if kind.starts_with('{') {
                categories.push(names.len());
            }
            names.push(name);
        } else if after_keyword(line, "@data").is_some() {
            break;
        }
    }
    if lines
        .find(|line| !line.trim().is_empty() && !line.starts_with('%'))
        .is_some_and(|row| row.starts_with('{'))
    {
        return Err(Error::Unsupported {
            what: "sparse ARFF".to_owned(),
            fix: "save it as dense ARFF or CSV",
        });
    }

    let names = names::distinct(names);
    let data = &text[start..];
    let quote = data.bytes().find(|byte| matches!(byte, b'\'' | b'"')).unwrap_or(b'\'');
    let by_content = if data.contains(',') { Separator::Byte(b',') } else { Separator::Whitespace };
    let dialect = Dialect { separator: options.separator.unwrap_or(by_content), quote, escape: Some(b'\\') };
    let source = Source::new(text, dialect, Origin::Arff);
    Layout::declared(names, categories, &source, options).whole(source, start)
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    is_any_of(word, &[keyword]).then(|| rest.trim())
}

fn name_and_kind(declaration: &str) -> (&str, &str) {
    let quoted = ['\'', '"'].into_iter().find_map(|quote| declaration.strip_prefix(quote)?.split_once(quote));
    let (name, kind) = quoted.unwrap_or_else(|| {
        declaration.split_at(declaration.find([' ', '\t', '{']).unwrap_or(declaration.len()))
    });
    (name, kind.trim())
}
