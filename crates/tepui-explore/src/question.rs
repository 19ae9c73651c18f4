//! What the page can ask. `explorer/src/protocol.ts` has the same questions, and the types of their answers.

use serde::Deserialize;
use serde_json::json;
use tepui::Monitor;

use crate::explorer::Settings;
use crate::export::{Reproducer, Subject};
use crate::labelling::{Edit, check_row};
use crate::packet::Packet;
use crate::views::PeakSettings;
use crate::{Explorer, Result, lock};

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum Question {
    Overview,
    Known,
    Edit(Edit),
    Clusters(Settings),
    Reachability(Settings),
    Sweep(Settings),
    Peaks(PeakSettings),
    Classes,
    Suggestion { skipped: usize },
    Row { row: usize },
    Command(Subject),
    Table(Subject),
}

impl Question {
    pub fn answer(self, explorer: &Explorer, reproducer: &Reproducer, monitor: &Monitor) -> Result<Packet> {
        match self {
            Self::Overview => Ok(explorer.overview()),
            Self::Known => Ok(explorer.known_view()),
            Self::Edit(edit) => {
                lock(&explorer.labelling).edit(&edit)?;
                Ok(explorer.known_view())
            }
            Self::Clusters(settings) => {
                let view = explorer.clusters_view(settings, monitor)?;
                *lock(&explorer.settings) = settings;
                Ok(view)
            }
            Self::Reachability(settings) => explorer.reachability_view(settings, monitor),
            Self::Sweep(settings) => Ok(crate::views::sweep_view(&explorer.sweep(settings, monitor)?)),
            Self::Peaks(settings) => explorer.peaks_view(&settings, monitor),
            Self::Classes => explorer.classes_view(monitor),
            Self::Suggestion { skipped } => explorer.suggestion(skipped, monitor),
            Self::Row { row } => {
                check_row(row, explorer.graph.n_rows())?;
                Ok(Packet::new(json!({"cells": explorer.cards.cells([row])?.concat()})))
            }
            Self::Command(subject) => {
                let command = reproducer(&explorer.estimator(&subject)?, &explorer.known());
                Ok(Packet::new(json!({"command": command})))
            }
            Self::Table(subject) => {
                Ok(Packet::new(json!({})).array("csv", &explorer.export(&subject, monitor)?))
            }
        }
    }
}
