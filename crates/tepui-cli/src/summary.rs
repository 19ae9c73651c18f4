//! What a command has to say besides its rows: lines for people, and the same facts as JSON.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::HumanCount;
use serde_json::{Map, Value};
use tepui_describe::Description;

/// The most entries of any list that people are shown. The JSON has them all.
pub const SHOWN: usize = 10;

#[derive(Default)]
pub struct Summary {
    lines: Vec<(&'static str, String)>,
    facts: Map<String, Value>,
    notes: Vec<String>,
    warnings: Vec<String>,
    /// A few words on each of the first clusters, for their lines.
    pub briefs: Vec<String>,
    /// All that sets the clusters apart, if it was asked for.
    pub description: Option<Description>,
    /// The same for a report, by only the columns that it may hold, and their names.
    pub reported: Option<(Description, Vec<String>)>,
}

impl Summary {
    /// A line for people. An empty heading continues the line above.
    pub fn line(&mut self, heading: &'static str, text: impl Display) {
        self.lines.push((heading, text.to_string()));
    }

    /// Takes back the lines under a heading.
    pub fn forget(&mut self, heading: &str) {
        self.lines.retain(|line| line.0 != heading);
    }

    /// Replaces a word in the lines under a heading.
    pub fn amend(&mut self, heading: &str, old: &str, new: &str) {
        self.lines
            .iter_mut()
            .filter(|line| line.0 == heading)
            .for_each(|line| line.1 = line.1.replace(old, new));
    }

    /// A field of the JSON.
    pub fn fact(&mut self, name: &str, value: impl Into<Value>) {
        self.facts.insert(name.to_owned(), value.into());
    }

    /// Something that was assumed, or that may help.
    pub fn note(&mut self, text: impl Display) {
        self.notes.push(text.to_string());
    }

    /// Says so if the graph's neighbours are approximate.
    pub fn search(&mut self, graph: &tepui::DensityGraph) {
        if let Some(recall) = graph.neighbor_recall() {
            let percent = 100.0 * recall;
            self.line(
                "Search",
                format!("approximate; it found {percent:.0}% of a sample's nearest neighbours"),
            );
            self.fact("neighbor_recall", recall);
        }
    }

    /// Something that was asked for and did not happen.
    pub fn warn(&mut self, text: impl Display) {
        self.warnings.push(text.to_string());
    }

    pub fn to_json(&self, elapsed: Duration) -> Map<String, Value> {
        let mut json = self.facts.clone();
        json.insert("notes".into(), self.notes.clone().into());
        json.insert("warnings".into(), self.warnings.clone().into());
        json.insert("seconds".into(), elapsed.as_secs_f64().into());
        json
    }

    pub fn print(&self, elapsed: Duration) {
        _ = io::stderr().write_all(self.text(elapsed).as_bytes());
    }

    pub fn text(&self, elapsed: Duration) -> String {
        let time = format!("{:.*} s", if elapsed.as_secs() < 1 { 3 } else { 1 }, elapsed.as_secs_f64());
        let lines = (self.lines.iter().map(|(heading, text)| (*heading, text)))
            .chain([("Time", &time)])
            .chain(self.notes.iter().map(|note| ("Note", note)))
            .chain(self.warnings.iter().map(|warning| ("Warning", warning)));
        // Names and labels come from the file, and may hold line ends or terminal codes.
        lines
            .map(|(heading, text)| format!("{heading:<10}{}\n", text.replace(char::is_control, " ")))
            .collect()
    }
}

/// As in `1 row` and `1,200 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", HumanCount(count as u64))
}

/// As in `12 rows (3.4%)`.
pub fn share_of_rows(count: usize, all: usize) -> String {
    format!("{} ({:.1}%)", counted(count, "row"), 100.0 * count as f64 / all as f64)
}

/// The first `most` items, and how many more there are.
pub fn listed(items: impl IntoIterator<Item: Display, IntoIter: ExactSizeIterator>, most: usize) -> String {
    let items = items.into_iter();
    let rest = items.len().saturating_sub(most);
    let shown = items.take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if rest == 0 { shown } else { format!("{shown} and {} more", HumanCount(rest as u64)) }
}
