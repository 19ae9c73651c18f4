//! Weka's ARFF: declarations, and then comma-separated rows.

use crate::declared::Declared;
use crate::notation::is_any_of;
use crate::text::{Layout, Origin};
use crate::{Error, ReadOptions, Result, Separator, SkipReason, Table};

/// Published files have prose above `@relation` that is not always marked as a comment.
pub(super) fn is_arff(text: &str) -> bool {
    let mut top = text.lines().take(1000);
    ["@relation", "@attribute"].iter().all(|keyword| top.any(|line| after_keyword(line, keyword).is_some()))
}

pub(super) fn read(text: String, options: &ReadOptions) -> Result<Table> {
    let (mut names, mut roles) = (Vec::new(), Vec::new());
    let mut lines = text.split_inclusive('\n');
    let mut start = 0;
    loop {
        let line = lines.next().ok_or_else(|| Error::malformed("ARFF")("it has no @data line"))?;
        start += line.len();
        if let Some(declaration) = after_keyword(line, "@attribute") {
            let (name, kind) = name_and_kind(declaration);
            let is_text = ["string", "date"].iter().any(|text| after_keyword(kind, text).is_some());
            roles.push(
                kind.starts_with('{').then_some(SkipReason::Category).or(is_text.then_some(SkipReason::Text)),
            );
            names.push(name);
        } else if after_keyword(line, "@data").is_some() {
            break;
        }
    }
    let rows = lines.map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%'));
    if rows.clone().next().is_some_and(|row| row.starts_with('{')) {
        return Err(Error::Unsupported {
            what: "sparse ARFF".to_owned(),
            fix: "save it as dense ARFF or CSV",
        });
    }

    let quote = rows.clone().flat_map(str::chars).find(|letter| matches!(letter, '\'' | '"')).unwrap_or('\'');
    let has_commas = names.len() == 1 || rows.clone().any(|row| row.contains(','));
    let by_content = if has_commas { Separator::Byte(b',') } else { Separator::Whitespace };
    let declared = Declared { roles, ..Declared::by_names(names) };
    let mut source = options.source(text, Origin::Arff);
    (source.dialect.separator, source.dialect.quote) = (options.separator.unwrap_or(by_content), quote);
    Layout::declared(declared, &source, options).whole(source, start)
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
