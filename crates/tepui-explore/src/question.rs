//! What the page can ask, and the type of each answer. `explorer/src/protocol.ts` is generated from this.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use tepui::Monitor;
use ts_rs::{Config, TS, TypeVisitor};

use crate::columns::Column;
use crate::edits::Edit;
use crate::export::{Reproducer, Subject};
use crate::packet::{U8s, U32s, packet};
use crate::view::{Clustered, PeakSettings, Settings, View};
use crate::views::{
    Clusters, DecisionGraph, Doubts, Guesses, Labels, Names, Outliers, Overview, Partition, Reachability,
    Sweep,
};
use crate::{Explorer, Result, lock};

/// Each line is a question with its details, the type of its answer, and the answer.
macro_rules! questions {
    (|$explorer:ident, $reproducer:ident, $monitor:ident| $(
        $(#[$doc:meta])* $name:ident($details:pat_param in $asked:ty) -> $answer:ty = $body:expr;
    )+) => {
        #[derive(Deserialize)]
        #[serde(tag = "ask")]
        #[expect(non_camel_case_types, reason = "they are spelled as the page asks them")]
        pub enum Question { $($name($asked),)+ }

        /// What each question takes, and what it gives.
        #[derive(TS)]
        #[expect(dead_code, reason = "only its type is used")]
        struct Questions { $($(#[$doc])* $name: ($asked, $answer),)+ }

        impl Question {
            pub fn answer(
                self,
                $explorer: &Explorer,
                $reproducer: &Reproducer,
                $monitor: &Monitor,
            ) -> Result<Vec<u8>> {
                match self {
                    $(Self::$name($details) => {
                        let answer: $answer = $body;
                        Ok(packet(&answer))
                    })+
                }
            }
        }
    };
}

questions! { |explorer, reproducer, monitor|
    overview(_ in Nothing) -> Overview = explorer.overview();
    remember(view in View) -> () = explorer.remember(view)?;
    select(asked in Selected) -> () = explorer.select(&asked.bits)?;

    known(_ in Nothing) -> Labels = explorer.labels_view();
    /// The number of edits so far, by which a page learns of those made in another.
    revision(_ in Nothing) -> usize = lock(&explorer.labelling).revision;
    edit(edit in Edit) -> Labels = explorer.edit(&edit)?;
    classes(_ in Nothing) -> Guesses = explorer.guesses(monitor)?;
    doubts(_ in Nothing) -> Doubts = explorer.doubts(monitor)?;
    suggestion(asked in Passed) -> usize = explorer.suggestion(&asked.passed, monitor)?;

    clusters(settings in Settings) -> Clusters = {
        let clusters = explorer.clusters_view(settings, monitor)?;
        lock(&explorer.view).settings = settings;
        clusters
    };
    layer(asked in LayerOf) -> Partition = explorer.layer_view(asked.settings, asked.layer, monitor)?;
    peaks(settings in PeakSettings) -> DecisionGraph = explorer.decision_view(&explorer.peaks(&settings, monitor)?)?;
    names(clustered in Clustered) -> Names = explorer.names_view(&clustered, monitor)?;
    reachability(settings in Settings) -> Reachability = explorer.reachability_view(settings, monitor)?;
    sweep(settings in Settings) -> Sweep = explorer.sweep_view(&explorer.sweep(settings, monitor)?);

    /// The cells of each row, in the order of the headings.
    cells(asked in SomeRows) -> Vec<Vec<String>> = explorer.sheet.cells(&asked.rows)?;
    column(asked in OneColumn) -> Column = explorer.sheet.column(asked.column)?;
    /// The rows that hold all the words, ascending.
    search(asked in Words) -> U32s = U32s(explorer.sheet.search(&asked.words, monitor)?);
    neighbours(asked in OneRow) -> Vec<u32> = explorer.neighbours(asked.row, monitor)?;
    outliers(_ in Nothing) -> Outliers = explorer.outliers(monitor)?;

    command(subject in Subject) -> String = reproducer(&explorer.recipe(&subject)?);
    /// The bytes of a CSV file.
    table(subject in Subject) -> U8s = U8s(explorer.export(&subject, monitor)?);
}

#[derive(Deserialize, TS)]
pub struct Nothing {}

#[derive(Deserialize, TS)]
pub struct Selected {
    /// In base64, a bit for each row, the lowest first.
    bits: String,
}

#[derive(Deserialize, TS)]
pub struct Passed {
    /// The suggestions that the user did not take.
    passed: Vec<usize>,
}

#[derive(Deserialize, TS)]
pub struct LayerOf {
    #[serde(flatten)]
    settings: Settings,
    layer: isize,
}

#[derive(Deserialize, TS)]
pub struct SomeRows {
    rows: Vec<usize>,
}

#[derive(Deserialize, TS)]
pub struct OneRow {
    row: usize,
}

#[derive(Deserialize, TS)]
pub struct OneColumn {
    column: usize,
}

#[derive(Deserialize, TS)]
pub struct Words {
    words: Vec<String>,
}

/// The questions and answers as TypeScript.
#[doc(hidden)]
pub fn typescript() -> String {
    let mut found = Declarations::default();
    found.visit::<Questions>();
    let head =
        "// Generated from `question.rs` by `UPDATE_PROTOCOL=1 cargo test --workspace --test protocol`.\n";
    found.by_name.into_values().fold(head.to_owned(), |all, one| all + "\n" + &one + "\n")
}

#[derive(Default)]
struct Declarations {
    seen: HashSet<TypeId>,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        // Only the types that derive it have a path, and so a declaration.
        if T::output_path().is_some() {
            let config = Config::new();
            let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&config));
            let lines = Vec::from_iter(declaration.lines().map(str::trim_end));
            self.by_name.insert(T::ident(&config), lines.join("\n"));
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}
